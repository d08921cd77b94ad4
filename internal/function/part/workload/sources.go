package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/part/env"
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
	for _, use := range usesOf(pod) {
		if !use.ConfigMap {
			values = slices.AppendSeq(values, maps.Values(f.Sources.Read(use)))
		}
	}
	slices.Sort(values)
	return values
}

// usesOf lists what a pod reads once, at its start. Mounted ConfigMaps are left out, since the kubelet keeps
// them fresh.
func usesOf(pod corev1.PodSpec) (uses []env.Use) {
	subPaths := map[string][]string{}
	for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
		uses = append(uses, env.UsesOf(c)...)
		for _, m := range c.VolumeMounts {
			subPaths[m.Name] = append(subPaths[m.Name], m.SubPath)
		}
	}
	for _, v := range pod.Volumes {
		if s := v.Secret; s != nil {
			uses = append(uses, usesOfVolume(s.SecretName, s.Items, s.Optional, subPaths[v.Name])...)
		}
		for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if s := source.Secret; s != nil {
				uses = append(uses, usesOfVolume(s.Name, s.Items, s.Optional, nil)...)
			}
		}
	}
	return uses
}

// mountedConfigMaps lists those without which a pod can't start.
func mountedConfigMaps(volumes []corev1.Volume) (uses []env.Use) {
	add := func(name string, items []corev1.KeyToPath, optional *bool) {
		for _, use := range usesOfVolume(name, items, optional, nil) {
			if use.ConfigMap = true; !use.Optional {
				uses = append(uses, use)
			}
		}
	}
	for _, v := range volumes {
		if m := v.ConfigMap; m != nil {
			add(m.Name, m.Items, m.Optional)
		}
		for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if m := source.ConfigMap; m != nil {
				add(m.Name, m.Items, m.Optional)
			}
		}
	}
	return uses
}

// usesOfVolume returns those of a volume's items, else of the keys that are mounted, else of all keys.
func usesOfVolume(name string, items []corev1.KeyToPath, optional *bool, keys []string) (uses []env.Use) {
	if len(items) > 0 {
		keys = nil
		for _, item := range items {
			keys = append(keys, item.Key)
		}
	} else if len(keys) == 0 {
		keys = []string{""}
	}
	for _, key := range keys {
		uses = append(uses, env.Use{Source: env.Source{Name: name}, Key: key, Optional: ptr.Deref(optional, false)})
	}
	return uses
}
