package env

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// UsesOfPod lists what a pod reads once, at its start: the sources of its variables, and the Secrets in its volumes.
// Mounted ConfigMaps are left out, since the kubelet keeps them fresh. The order goes into the hash that restarts
// pods, so it must not change.
func UsesOfPod(pod corev1.PodSpec) []Use {
	var uses []Use
	subPaths := map[string][]string{}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		uses = append(uses, UsesOf(container)...)
		for _, mount := range container.VolumeMounts {
			subPaths[mount.Name] = append(subPaths[mount.Name], mount.SubPath)
		}
	}
	for _, volume := range pod.Volumes {
		if secret := volume.Secret; secret != nil {
			keys := keysOf(secret.Items, subPaths[volume.Name])
			uses = append(uses, usesOfKeys(Source{Name: secret.SecretName}, keys, secret.Optional)...)
		}
		for _, projection := range projectionsOf(volume) {
			if secret := projection.Secret; secret != nil {
				uses = append(uses, usesOfKeys(Source{Name: secret.Name}, keysOf(secret.Items, nil), secret.Optional)...)
			}
		}
	}
	return uses
}

// MountedConfigMaps lists the ConfigMaps in some volumes without which a pod can't start.
func MountedConfigMaps(volumes []corev1.Volume) []Use {
	var uses []Use
	for _, volume := range volumes {
		if configMap := volume.ConfigMap; configMap != nil {
			source := Source{ConfigMap: true, Name: configMap.Name}
			uses = append(uses, usesOfKeys(source, keysOf(configMap.Items, nil), configMap.Optional)...)
		}
		for _, projection := range projectionsOf(volume) {
			if configMap := projection.ConfigMap; configMap != nil {
				source := Source{ConfigMap: true, Name: configMap.Name}
				uses = append(uses, usesOfKeys(source, keysOf(configMap.Items, nil), configMap.Optional)...)
			}
		}
	}
	return slices.DeleteFunc(uses, func(use Use) bool { return use.Optional })
}

func projectionsOf(volume corev1.Volume) []corev1.VolumeProjection {
	return ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources
}

// keysOf returns the keys that a volume shows: those of its items, or else those that are mounted by a subPath.
// An empty key stands for all.
func keysOf(items []corev1.KeyToPath, subPaths []string) []string {
	var keys []string
	for _, item := range items {
		keys = append(keys, item.Key)
	}
	switch {
	case len(keys) > 0:
		return keys
	case len(subPaths) > 0:
		return subPaths
	}
	return []string{""}
}

func usesOfKeys(source Source, keys []string, optional *bool) []Use {
	uses := make([]Use, len(keys))
	for i, key := range keys {
		uses[i] = Use{Source: source, Key: key, Optional: ptr.Deref(optional, false)}
	}
	return uses
}
