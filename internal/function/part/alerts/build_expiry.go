package alerts

import (
	"fmt"
	"slices"
	"time"

	"github.com/coderplane/coderplane/internal/function/part/exposure"
)

// certificateRules carry what the function has seen, since no metric tells of a user's own Secret. Prometheus has the
// clock.
func certificateRules(s Spec) (rules []rule) {
	var ends []time.Time
	for _, c := range s.Certificates {
		for _, text := range c.Expiries {
			if at, err := time.Parse(time.RFC3339, text); err == nil {
				ends = append(ends, at)
			}
		}
	}
	if len(ends) > 0 {
		end := slices.MinFunc(ends, time.Time.Compare)
		rules = append(rules, s.alert("CoderCertificateExpiring", warning, "5m",
			fmt.Sprintf(msgCertificate, end.Format(time.RFC3339)), cureCertificate,
			fmt.Sprintf("vector(%d) - time() < 14 * 86400", end.Unix())))
	}
	// A Certificate that has expired isn't ready, and then has no expiry here.
	if slices.ContainsFunc(s.Certificates, func(c exposure.Certificate) bool { return c.Fault != nil }) {
		rules = append(rules, s.alert("CoderCertificateUnusable", critical, "30m", msgUnusable, cureUnusable, "vector(1)"))
	}
	return rules
}

func licenseRules(s Spec) []rule {
	if !s.Licensed {
		return nil
	}
	return []rule{s.alert("CoderLicenseExpiring", warning, "5m", msgLicense, cureLicense, fmt.Sprintf(
		"max(coderplane_license_expiry_timestamp_seconds{license_namespace=%q, license_name=%q}) - time() < 30 * 86400",
		s.Workload.Composite.Namespace, s.Workload.Name))}
}
