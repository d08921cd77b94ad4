package alerts

// Warnings name the scraping that is off, and so the alerts that are left out.
func Warnings(s Spec) (warnings []string) {
	if !s.on() {
		// Turning metrics off is a choice, which a default for alerts must not nag about.
		if s.wanted() && s.Workload.Metrics.Enabled == nil {
			return []string{msgNoMetrics}
		}
		return nil
	}
	if s.Workload.MonitoredService() == "" {
		warnings = append(warnings, msgPodsUnscraped)
	}
	if s.Database != nil && s.Database.Backup != nil && !s.scrapesDatabase() {
		warnings = append(warnings, msgDatabaseUnscraped)
	}
	return warnings
}
