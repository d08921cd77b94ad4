package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/env"
)

// digest hashes the entries that are used, and none of the metadata. If that is unknown or unwanted
// the last hash stays, so that nothing rolls.
func digest(s Spec, f *Facts, uses []env.Use, last string) (hash string, missing []string) {
	h := sha256.New()
	// Salted, so that equal secrets in two places don't show as such.
	fmt.Fprintf(h, "%s/%s", s.Composite.Namespace, s.Name)
	seen := make(map[env.Use]bool, len(uses))
	for _, use := range uses {
		if seen[use] {
			continue
		}
		seen[use] = true
		data := f.Sources.Read(use)
		if data == nil && !use.Optional {
			missing = append(missing, use.String())
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			fmt.Fprintf(h, "\n%s/%s/%d/%s", use.Name, key, len(data[key]), data[key])
		}
	}
	if len(missing) > 0 || !ptr.Deref(s.RestartOnSecretChange, true) {
		return last, missing
	}
	return hex.EncodeToString(h.Sum(nil)[:10]), nil
}

// SecretValues returns all that a pod reads from Secrets.
func (f *Facts) SecretValues(pod corev1.PodSpec) (values []string) {
	for _, use := range env.UsesOfPod(pod) {
		if !use.ConfigMap {
			values = slices.AppendSeq(values, maps.Values(f.Sources.Read(use)))
		}
	}
	slices.Sort(values)
	return values
}
