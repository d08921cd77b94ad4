package database

import (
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

// buildVerification returns the objects that verify a backup. None is retained, and Ready waits for none.
func buildVerification(spec Spec, scratch *Scratch) []plan.Desired {
	name := spec.scratchName(scratch.ID)
	var all []plan.Desired

	if key := keyScratchCluster + scratch.ID; scratch.HasCluster {
		all = append(all, plan.Keep(key)...)
	} else {
		all = append(all, unawaited(key, restoredCluster(spec, scratch, name)))
	}
	if key := keyScratchJob + scratch.ID; scratch.HasJob {
		all = append(all, plan.Keep(key)...)
	} else {
		all = append(all, unawaited(key, checkJob(spec, scratch, name)))
	}
	// The copy has all of the data, so it is shut off like the original.
	if spec.Isolated {
		check := labelled(batchv1.JobNameLabel, name)
		all = append(all, unawaited(keyScratchPolicy+scratch.ID, networkPolicy(spec, name, check)))
	}
	return all
}

// restoredCluster returns the Cluster that the backup is restored into. It has no archiver, so it never writes to the
// store.
func restoredCluster(spec Spec, scratch *Scratch, name string) *cnpg.Cluster {
	cluster := scratchCluster(spec, name, scratch.Model, scratch.Image)
	origin := sameNames(scratch.Model.Bootstrap)
	if scratch.Backup.Spec.Method == methodPlugin {
		origin.Source = sourceName
		origin.RecoveryTarget = &cnpg.RecoveryTarget{BackupID: scratch.Backup.Status.BackupID, TargetImmediate: true}
		cluster.Spec.ExternalClusters = archiveSource(spec.backupStore(), scratch.Folder)
	} else {
		origin.Backup = &cnpg.Reference{Name: scratch.Backup.Name}
	}
	cluster.Spec.Bootstrap = &cnpg.Bootstrap{Recovery: origin}
	return cluster
}

// checkJob returns the Job that runs the checkScript. It starts with the restore, so that its deadline limits both.
func checkJob(spec Spec, scratch *Scratch, name string) *batchv1.Job {
	credentials := name + "-app"
	pod := corev1.PodSpec{
		RestartPolicy:                 corev1.RestartPolicyNever,
		TerminationGracePeriodSeconds: new(int64(1)),
		ServiceAccountName:            serviceAccount(spec, scratch.Model),
		AutomountServiceAccountToken:  new(false),
		NodeSelector:                  scratch.Model.Affinity.NodeSelector,
		Tolerations:                   scratch.Model.Affinity.Tolerations,
		Containers: []corev1.Container{{
			Name:    checkContainer,
			Image:   scratch.Image,
			Command: []string{"sh", "-c", checkScript},
			Env: []corev1.EnvVar{
				env.Text("PGHOST", name+"-rw"),
				env.Text("PGCONNECT_TIMEOUT", "5"),
				env.Secret("PGDATABASE", credentials, "dbname"),
				env.Secret("PGUSER", credentials, "username"),
				env.Secret("PGPASSWORD", credentials, "password"),
			},
			Resources:       sidecarResources(scratch.Model.Resources),
			SecurityContext: scratchSecurity(spec, scratch.Model),
		}},
	}
	// Another pod would find the same data, so this exit code ends the Job at once.
	failOnNoData := batchv1.PodFailurePolicyRule{
		Action: batchv1.PodFailurePolicyActionFailJob,
		OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{
			Operator: batchv1.PodFailurePolicyOnExitCodesOpIn,
			Values:   []int32{exitNoData},
		},
	}
	return &batchv1.Job{
		TypeMeta:   jobs.TypeMeta,
		ObjectMeta: spec.meta(name),
		Spec: batchv1.JobSpec{
			ActiveDeadlineSeconds: new(ptr.Deref(spec.Backup.VerifyTimeoutSeconds, defaultVerifyTimeout)),
			PodFailurePolicy:      &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{failOnNoData}},
			Template:              corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: spec.PodLabels}, Spec: pod},
		},
	}
}
