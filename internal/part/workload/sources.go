package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/plan"
)

const annotationSources = "coder.com/secrets-hash"

// Track rolls the pods when a Secret changes that someone else is sure to make, so they don't wait for it.
func (w *Workload) Track(annotation string, use env.Use) {
	w.tracked[use] = true
	digest, missing := w.digest([]env.Use{use})
	w.stamp(annotation, digest, len(missing) == 0)
}

// trackSources holds the pods while something that they read is missing, and rolls them when it changes.
func (w *Workload) trackSources(pod *corev1.PodSpec) {
	uses := slices.DeleteFunc(usesOf(pod), func(u env.Use) bool { return w.tracked[u] })
	digest, missing := w.digest(uses)
	if len(missing) > 0 {
		w.Hold(Missing(v1alpha1.TypeWorkloadReady, plan.Some(missing)))
	}
	if len(uses) > 0 {
		w.stamp(annotationSources, digest, len(missing) == 0)
	}
}

// stamp sets a digest on the pods. If it is unknown or unwanted the last one stays, so nothing rolls.
func (w *Workload) stamp(annotation, digest string, known bool) {
	if !known || !ptr.Deref(w.spec.RestartOnSecretChange, true) {
		digest = w.PodAnnotation(annotation)
	}
	if digest != "" {
		w.PodAnnotations[annotation] = digest
	}
}

// digest hashes the entries that are used, and none of the metadata.
func (w *Workload) digest(uses []env.Use) (digest string, missing []string) {
	h := sha256.New()
	// Salted, so that equal secrets in two places don't show as such.
	fmt.Fprintf(h, "%s/%s", w.Namespace, w.DeploymentName)
	seen := make(map[env.Use]bool, len(uses))
	for _, use := range uses {
		if seen[use] {
			continue
		}
		seen[use] = true
		data := use.Read(w.Observed)
		if data == nil && !use.Optional {
			missing = append(missing, use.String())
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			fmt.Fprintf(h, "\n%s/%s/%d/%s", use.Name, key, len(data[key]), data[key])
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:10]), missing
}

// usesOf lists what a pod reads once, at its start. Mounted ConfigMaps are left out: they can be
// large, and the kubelet keeps them fresh.
func usesOf(pod *corev1.PodSpec) []env.Use {
	var uses []env.Use
	subPaths := map[string][]string{}
	for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, e := range c.Env {
			if use, ok := env.UseOf(e); ok {
				uses = append(uses, use)
			}
		}
		for _, from := range c.EnvFrom {
			uses = append(uses, env.UseOfSource(from))
		}
		for _, m := range c.VolumeMounts {
			subPaths[m.Name] = append(subPaths[m.Name], m.SubPath)
		}
	}
	for _, v := range pod.Volumes {
		uses = append(uses, usesOfVolume(v, subPaths[v.Name])...)
	}
	return uses
}

func usesOfVolume(v corev1.Volume, subPaths []string) []env.Use {
	var uses []env.Use
	add := func(secret string, items []corev1.KeyToPath, optional *bool, fallback []string) {
		keys := fallback
		if len(items) > 0 {
			keys = nil
			for _, item := range items {
				keys = append(keys, item.Key)
			}
		}
		for _, key := range keys {
			uses = append(uses, env.Use{Name: secret, Key: key, Optional: ptr.Deref(optional, false)})
		}
	}
	allKeys := []string{""}
	if len(subPaths) == 0 {
		subPaths = allKeys
	}

	if s := v.Secret; s != nil {
		add(s.SecretName, s.Items, s.Optional, subPaths)
	}
	if v.Projected != nil {
		for _, source := range v.Projected.Sources {
			if s := source.Secret; s != nil {
				add(s.Name, s.Items, s.Optional, allKeys)
			}
		}
	}
	return uses
}
