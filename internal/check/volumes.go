package check

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Volume reviews one of a pod. The rarer sources are left to the API server.
func (r *Review) Volume(path string, volume corev1.Volume) {
	r.ShortName(path+".name", volume.Name)
	if countSet(volume.VolumeSource) > 1 {
		r.Fault(path, "has more than one source: give each a volume of its own")
	}

	if secret := volume.Secret; secret != nil {
		r.ObjectName(path+".secret.secretName", secret.SecretName)
		r.files(path+".secret", secret.DefaultMode, secret.Items)
	}
	if configMap := volume.ConfigMap; configMap != nil {
		r.ObjectName(path+".configMap.name", configMap.Name)
		r.files(path+".configMap", configMap.DefaultMode, configMap.Items)
	}
	if projected := volume.Projected; projected != nil {
		r.mode(path+".projected.defaultMode", projected.DefaultMode)
	}
	if claim := volume.PersistentVolumeClaim; claim != nil {
		r.ObjectName(path+".persistentVolumeClaim.claimName", claim.ClaimName)
	}
	if folder := volume.EmptyDir; folder != nil {
		r.emptyDir(path+".emptyDir", folder)
	}
}

func (r *Review) emptyDir(path string, folder *corev1.EmptyDirVolumeSource) {
	if !strings.HasPrefix(string(folder.Medium), string(corev1.StorageMediumHugePages)) {
		oneOf(r, path+".medium", folder.Medium, corev1.StorageMediumDefault, corev1.StorageMediumMemory)
	}
	// A small folder may be meant, for a socket or a token, but not one that is smaller than a block.
	const block = 4096
	if size := folder.SizeLimit; size != nil && size.CmpInt64(block) < 0 {
		r.bytes(path+".sizeLimit", *size, false)
	}
}

// files reviews how the keys of a Secret or a ConfigMap become files.
func (r *Review) files(path string, defaultMode *int32, items []corev1.KeyToPath) {
	r.mode(path+".defaultMode", defaultMode)
	for i, item := range items {
		r.mode(Item(path+".items", i)+".mode", item.Mode)
		r.RelativePath(Item(path+".items", i)+".path", item.Path)
	}
}

// mode catches an octal mode that has lost its leading zero, and so is read as a decimal number.
func (r *Review) mode(path string, mode *int32) {
	const message = "%d is read as a decimal number: write a mode with its leading zero, such as 0644, or in JSON as 420"
	switch {
	case mode == nil:
	case *mode < 0 || *mode > 0o777:
		r.Fault(path, message, *mode)
	case slices.Contains([]int32{400, 440, 444}, *mode):
		r.Doubt(path, message, *mode)
	}
}

// RelativePath reviews one that must stay inside its folder.
func (r *Review) RelativePath(path, file string) {
	if strings.HasPrefix(file, "/") || slices.Contains(strings.Split(file, "/"), "..") {
		r.Fault(path, "%.64q leads out of its folder: use a path with no .. and no leading slash", file)
	}
}

// Mounts reviews those of one container.
func (r *Review) Mounts(path string, mounts []corev1.VolumeMount) {
	taken := map[string]bool{}
	for i, mount := range mounts {
		item := Item(path, i)
		if mount.MountPath == "" {
			r.Fault(item+".mountPath", "is empty: give a path in the container")
		}
		if taken[mount.MountPath] {
			r.Fault(item+".mountPath", "an earlier mount has %.64q: choose another path", mount.MountPath)
		}
		taken[mount.MountPath] = true

		r.RelativePath(item+".subPath", mount.SubPath)
		if mount.SubPath != "" && mount.SubPathExpr != "" {
			r.Fault(item, "set either subPath or subPathExpr, not both")
		}
	}
}
