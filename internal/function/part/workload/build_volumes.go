package workload

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/names"
)

// writableFolders are those that Coder must be able to write to with a read-only root, or as any user.
var writableFolders = []corev1.VolumeMount{
	{Name: "coder-tmp", MountPath: "/tmp"},
	{Name: "coder-cache", MountPath: "/home/coder/.cache"},
}

// ownVolumes returns the volumes and mounts that we add to the user's: some Secrets, the certificate authorities, and
// the writable folders.
func ownVolumes(spec Spec, secrets []Mount) (volumes []corev1.Volume, mounts []corev1.VolumeMount) {
	for _, mount := range slices.Concat(secrets, authorities(spec)) {
		name := names.Service(mount.Purpose + "-" + mount.Secret)
		mounts = append(mounts, corev1.VolumeMount{Name: name, MountPath: mount.Path, SubPath: mount.Key, ReadOnly: true})
		// Two keys of one Secret share a volume.
		if slices.ContainsFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == name }) {
			continue
		}
		source := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: mount.Secret}}
		volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
	for _, folder := range writableFolders {
		mountsThere := func(mount corev1.VolumeMount) bool { return path.Clean(mount.MountPath) == folder.MountPath }
		if slices.ContainsFunc(spec.VolumeMounts, mountsThere) {
			continue
		}
		mounts = append(mounts, folder)
		source := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
		volumes = append(volumes, corev1.Volume{Name: folder.Name, VolumeSource: source})
	}
	return volumes, mounts
}

// authorities mounts each certificate of spec.certs where Go looks for those that it trusts.
func authorities(spec Spec) []Mount {
	if spec.Certs == nil {
		return nil
	}
	var mounts []Mount
	for _, ref := range spec.Certs.Secrets {
		secret := string(ref.Name)
		key := ref.KeyOr("ca.crt")
		file := "/etc/ssl/certs/" + secret + ".crt"
		// A second key of the same Secret needs another name.
		if slices.ContainsFunc(mounts, func(mount Mount) bool { return mount.Path == file }) {
			file = "/etc/ssl/certs/" + names.Hash(secret, key) + ".crt"
		}
		mounts = append(mounts, Mount{Purpose: "ca-cert", Secret: secret, Key: key, Path: file})
	}
	return mounts
}
