package database

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/cnpg"
)

// These are the pieces that the verification of a backup, the trial of an edit and its restart share.

// scratchCluster returns a single instance that runs like those of a model. The caller says where it gets its data.
func scratchCluster(spec Spec, name string, model cnpg.ClusterSpec, image string) *cnpg.Cluster {
	// It may share a node with any instance.
	affinity := model.Affinity
	affinity.PodAffinity = nil
	affinity.PodAntiAffinity = nil

	cluster := &cnpg.Cluster{
		TypeMeta:   cnpg.Clusters.TypeMeta,
		ObjectMeta: spec.meta(name),
		Spec: cnpg.ClusterSpec{
			Instances:            1,
			ImageName:            image,
			Storage:              volumeLike(model.Storage),
			Resources:            model.Resources,
			EnablePDB:            new(false),
			SmartShutdownTimeout: smartShutdownSeconds,
			Affinity:             affinity,
			PostgresUID:          model.PostgresUID,
			InheritedMetadata:    reported(ptr.Deref(model.InheritedMetadata, cnpg.Metadata{})),
			// A cloud role is bound to the name of the ServiceAccount, which also has the pull secrets.
			ServiceAccountName: serviceAccount(spec, model),
		},
	}
	if model.WALStorage != nil {
		cluster.Spec.WALStorage = new(volumeLike(*model.WALStorage))
	}
	return cluster
}

// volumeLike returns a volume with the size and the class of another, which may have them in its claim's template.
func volumeLike(model cnpg.Storage) cnpg.Storage {
	claim := ptr.Deref(model.PVCTemplate, corev1.PersistentVolumeClaimSpec{})
	class := cmp.Or(model.StorageClass, ptr.Deref(claim.StorageClassName, ""))
	return cnpg.Storage{Size: model.Requested(), StorageClass: class}
}

// timer returns a Job that makes no pod, and ends after some seconds. It is the clock that the function lacks.
func timer(spec Spec, name, image string, seconds int64) *batchv1.Job {
	// Admission policies judge a Job by its template, so this looks like the database's other pods.
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{
			Name:            "none",
			Image:           image,
			Resources:       sidecarResources(spec.Resources),
			SecurityContext: scratchSecurity(spec, cnpg.ClusterSpec{}),
		}},
	}
	return &batchv1.Job{
		TypeMeta:   jobs.TypeMeta,
		ObjectMeta: spec.meta(name),
		Spec: batchv1.JobSpec{
			Parallelism:           new(int32(0)),
			ActiveDeadlineSeconds: &seconds,
			Template:              corev1.PodTemplateSpec{Spec: pod},
		},
	}
}

// scratchSecurity returns the restricted context of a container that runs PostgreSQL's image.
func scratchSecurity(spec Spec, model cnpg.ClusterSpec) *corev1.SecurityContext {
	security := &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	// An image may only name its user, so this takes CloudNativePG's number. Where the user has replaced Coder's context,
	// the platform may assign the number, and so it is left out here too.
	if spec.Workload.SecurityContext == nil {
		security.RunAsUser = model.PostgresUID
	}
	return security
}

// serviceAccount returns the name of the ServiceAccount that a Cluster's instances run as.
func serviceAccount(spec Spec, model cnpg.ClusterSpec) string {
	return cmp.Or(model.ServiceAccountName, spec.name())
}

func pullSecrets(spec Spec) []corev1.LocalObjectReference {
	var secrets []corev1.LocalObjectReference
	for _, secret := range spec.ImagePullSecrets {
		secrets = append(secrets, corev1.LocalObjectReference{Name: string(secret.Name)})
	}
	return secrets
}
