package cnpg

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// Barman's client for S3 reads these variables. An ObjectStore has a field for the region too, but that takes a Secret
// and is ignored under a cloud identity.
const (
	envRegion            = "AWS_DEFAULT_REGION"
	envRequestChecksums  = "AWS_REQUEST_CHECKSUM_CALCULATION"
	envResponseChecksums = "AWS_RESPONSE_CHECKSUM_VALIDATION"
)

var checksumValues = map[v1alpha1.Checksums]string{
	v1alpha1.ChecksumsWhenRequired:  "when_required",
	v1alpha1.ChecksumsWhenSupported: "when_supported",
}

// S3Env returns the sidecar's variables for a region and a setting of checksums. Either may be empty.
func S3Env(region string, checksums v1alpha1.Checksums) []corev1.EnvVar {
	var vars []corev1.EnvVar
	if region != "" {
		vars = append(vars, corev1.EnvVar{Name: envRegion, Value: region})
	}
	if value := checksumValues[checksums]; value != "" {
		vars = append(vars, corev1.EnvVar{Name: envRequestChecksums, Value: value})
		vars = append(vars, corev1.EnvVar{Name: envResponseChecksums, Value: value})
	}
	return vars
}

// Region returns the one that the sidecar is given, or "".
func (s Sidecar) Region() string { return valueOf(s.Env, envRegion) }

// Checksums returns the setting that the sidecar is given, or "".
func (s Sidecar) Checksums() v1alpha1.Checksums {
	for checksums, value := range checksumValues {
		if valueOf(s.Env, envRequestChecksums) == value {
			return checksums
		}
	}
	return ""
}

func valueOf(vars []corev1.EnvVar, name string) string {
	for _, v := range vars {
		if v.Name == name {
			return v.Value
		}
	}
	return ""
}
