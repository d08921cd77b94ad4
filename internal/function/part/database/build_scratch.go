package database

import (
	"cmp"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// checkContainer names the container that runs the checkScript.
const checkContainer = "psql"

// exitNoData is the check's exit code for a database that answers, but wrongly.
const exitNoData = 42

// checkScript waits for the restore: psql exits with 2 while it can't connect. A recovery makes the database if the
// backup lacks it, so the query fails unless Coder's tables are there, no migration is half done, and a person has an
// account.
var checkScript = fmt.Sprintf(`until psql --no-psqlrc --command '
  SELECT 1 / count(*), (SELECT count(*) FROM templates), (SELECT count(*) FROM workspace_builds)
  FROM users, schema_migrations WHERE NOT (dirty OR is_system OR deleted)'
do
  [ $? = 2 ] || exit %d
  sleep 2
done`, exitNoData)

// scratch returns the objects that verify a backup. None is retained, and Ready waits for none.
func scratch(s Spec, d *Scratch) []plan.Desired {
	name := s.scratchName(d.ID)
	cluster, job := plan.Desired{Key: keyScratchCluster + d.ID}, plan.Desired{Key: keyScratchJob + d.ID}
	if !d.HasCluster {
		cluster.Object, cluster.Unawaited = restoredCluster(s, d, name), true
	}
	if !d.HasJob {
		job.Object, job.Unawaited = checkJob(s, d, name), true
	}
	if !s.Isolated {
		return []plan.Desired{cluster, job}
	}
	policy := networkPolicy(s, name, labelled(batchv1.JobNameLabel, name))
	return []plan.Desired{cluster, job, {Key: keyScratchPolicy + d.ID, Object: policy, Unawaited: true}}
}

// scratchCluster returns a single instance that runs like those of a model. The caller says where it gets its data.
func scratchCluster(s Spec, name string, model cnpg.ClusterSpec, image string) *cnpg.Cluster {
	volume := func(theirs cnpg.Storage) cnpg.Storage {
		class := ptr.Deref(theirs.PVCTemplate, corev1.PersistentVolumeClaimSpec{}).StorageClassName
		return cnpg.Storage{Size: theirs.Requested(), StorageClass: cmp.Or(theirs.StorageClass, ptr.Deref(class, ""))}
	}
	c := &cnpg.Cluster{TypeMeta: cnpg.Clusters.TypeMeta, ObjectMeta: s.meta(name), Spec: cnpg.ClusterSpec{
		Instances: 1, ImageName: image, Storage: volume(model.Storage), Resources: model.Resources,
		EnablePDB: new(false), SmartShutdownTimeout: 5,
		Affinity: model.Affinity, PostgresUID: model.PostgresUID,
		// A cloud role is bound to the name of the ServiceAccount, which also has the pull secrets.
		ServiceAccountName: serviceAccount(s, model), InheritedMetadata: model.InheritedMetadata,
	}}
	c.Spec.Affinity.PodAffinity, c.Spec.Affinity.PodAntiAffinity = nil, nil // It may share a node with any instance.
	if wal := model.WALStorage; wal != nil {
		c.Spec.WALStorage = new(volume(*wal))
	}
	return c
}

// restoredCluster has no archiver, so it never writes to the store.
func restoredCluster(s Spec, d *Scratch, name string) *cnpg.Cluster {
	c := scratchCluster(s, name, d.Model, d.Image)
	origin := sameNames(d.Model.Bootstrap)
	c.Spec.Bootstrap = &cnpg.Bootstrap{Recovery: origin}
	if d.Backup.Spec.Method != methodPlugin {
		origin.Backup = &cnpg.Reference{Name: d.Backup.Name}
		return c
	}
	origin.Source = sourceName
	origin.RecoveryTarget = &cnpg.RecoveryTarget{BackupID: d.Backup.Status.BackupID, TargetImmediate: true}
	c.Spec.ExternalClusters = []cnpg.ExternalCluster{{Name: sourceName, Plugin: cnpg.Barman(s.backupStore(), d.Folder)}}
	return c
}

// checkJob starts with the restore, so that its deadline is the clock of both.
func checkJob(s Spec, d *Scratch, name string) *batchv1.Job {
	secret := name + "-app"
	pod := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, TerminationGracePeriodSeconds: new(int64(1)),
		ServiceAccountName: serviceAccount(s, d.Model), AutomountServiceAccountToken: new(false),
		NodeSelector: d.Model.Affinity.NodeSelector, Tolerations: d.Model.Affinity.Tolerations,
		Containers: []corev1.Container{{
			Name: checkContainer, Image: d.Image, Command: []string{"sh", "-c", checkScript},
			Env: []corev1.EnvVar{
				env.Text("PGHOST", name+"-rw"), env.Text("PGCONNECT_TIMEOUT", "5"), env.Secret("PGDATABASE", secret, "dbname"),
				env.Secret("PGUSER", secret, "username"), env.Secret("PGPASSWORD", secret, "password"),
			},
			Resources:       sidecarResources(d.Model.Resources),
			SecurityContext: scratchSecurity(s, d.Model),
		}},
	}
	noData := &batchv1.PodFailurePolicyOnExitCodesRequirement{
		Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{exitNoData},
	}
	return &batchv1.Job{TypeMeta: jobs.TypeMeta, ObjectMeta: s.meta(name), Spec: batchv1.JobSpec{
		ActiveDeadlineSeconds: new(ptr.Deref(s.Backup.VerifyTimeoutSeconds, defaultVerifyTimeout)),
		PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
			{Action: batchv1.PodFailurePolicyActionFailJob, OnExitCodes: noData},
		}},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: s.PodLabels}, Spec: pod},
	}}
}

// scratchSecurity returns the restricted context of a container that runs PostgreSQL's image.
func scratchSecurity(s Spec, model cnpg.ClusterSpec) *corev1.SecurityContext {
	security := &corev1.SecurityContext{
		RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if s.Workload.SecurityContext == nil { // As for Coder. An image may name its user, and CloudNativePG sets the number.
		security.RunAsUser = model.PostgresUID
	}
	return security
}

func serviceAccount(s Spec, model cnpg.ClusterSpec) string {
	return cmp.Or(model.ServiceAccountName, s.name())
}
