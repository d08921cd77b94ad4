package alerts

import (
	"fmt"
	"slices"
	"time"

	"github.com/coderplane/coderplane/internal/function/part/exposure"
)

// certificateAlerts have what the function has seen written into their queries, since no metric tells of a user's own
// Secret. The function has no clock, so Prometheus compares that with the time.
func certificateAlerts(spec Spec) []alert {
	var all []alert
	if expiries := expiriesOf(spec.Certificates); len(expiries) > 0 {
		all = append(all, certificateExpiring(slices.MinFunc(expiries, time.Time.Compare)))
	}
	// A Certificate that has expired isn't ready, and then has a fault in place of an expiry.
	hasFault := func(certificate exposure.Certificate) bool { return certificate.Fault != nil }
	if slices.ContainsFunc(spec.Certificates, hasFault) {
		all = append(all, certificateUnusable())
	}
	return all
}

func expiriesOf(certificates []exposure.Certificate) []time.Time {
	var expiries []time.Time
	for _, certificate := range certificates {
		for _, text := range certificate.Expiries {
			if expiry, err := time.Parse(time.RFC3339, text); err == nil {
				expiries = append(expiries, expiry)
			}
		}
	}
	return expiries
}

func certificateExpiring(expiry time.Time) alert {
	return alert{
		name:     "CoderCertificateExpiring",
		severity: warning,
		query:    fmt.Sprintf("vector(%d) - time() < 14 * 86400", expiry.Unix()),
		after:    "5m",
		summary:  fmt.Sprintf(msgCertificate, expiry.Format(time.RFC3339)),
		cure:     cureCertificate,
	}
}

// certificateUnusable is composed only while it is true, so its query always has a result.
func certificateUnusable() alert {
	return alert{
		name:     "CoderCertificateUnusable",
		severity: critical,
		query:    "vector(1)",
		after:    "30m",
		summary:  msgUnusable,
		cure:     cureUnusable,
	}
}

// licenseAlerts go by a metric of the provider.
func licenseAlerts(spec Spec) []alert {
	if !spec.Licensed {
		return nil
	}
	license := fmt.Sprintf("license_namespace=%q, license_name=%q", spec.Workload.Composite.Namespace, spec.Workload.Name)
	return []alert{{
		name:     "CoderLicenseExpiring",
		severity: warning,
		query:    fmt.Sprintf("max(coderplane_license_expiry_timestamp_seconds{%s}) - time() < 30 * 86400", license),
		after:    "5m",
		summary:  msgLicense,
		cure:     cureLicense,
	}}
}
