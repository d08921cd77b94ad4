package alerts

// Warnings name the scraping that is off, and so the alerts that are left out.
func Warnings(spec Spec) []string {
	if !spec.enabled() {
		// To turn metrics off is a choice, which a default for alerts must not nag about.
		metricsForgotten := spec.wanted() && spec.Workload.Metrics.Enabled == nil
		if metricsForgotten {
			return []string{msgNoMetrics}
		}
		return nil
	}

	var warnings []string
	if spec.Workload.MonitoredService() == "" {
		warnings = append(warnings, msgPodsUnscraped)
	}
	backsUp := spec.Database != nil && spec.Database.Backup != nil
	if backsUp && !spec.scrapesDatabase() {
		warnings = append(warnings, msgDatabaseUnscraped)
	}
	return warnings
}
