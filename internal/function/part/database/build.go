package database

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Build returns the database, its backups, and what is remembered of its data.
func Build(spec Spec, decision *Decision) []plan.Desired {
	all := plan.KeepAs(plan.Desired{Retain: new(spec.retains())}, decision.KeepData...)
	all = append(all, plan.Keep(decision.Keep...)...)
	if decision.External != "" {
		all = append(all, buildRecord(spec, decision))
	}
	if decision.Cluster == nil {
		return all
	}

	if decision.RecoveryStore != nil {
		all = append(all, buildObjectStore(spec, keyRecoveryStore, spec.recoveryStore(), *decision.RecoveryStore))
	}
	all = append(all, buildCluster(spec, decision.Cluster, decision.Record))
	if decision.BackupStore != nil {
		all = append(all, buildObjectStore(spec, keyBackupStore, spec.backupStore(), *decision.BackupStore))
	}
	if decision.Backups.Archive != "" {
		all = append(all, buildSchedule(spec, decision.Backups, decision.Verification.Result))
	}
	if decision.Verification.Scratch != nil {
		all = append(all, buildVerification(spec, decision.Verification.Scratch)...)
	}
	if decision.Trial != nil {
		all = append(all, buildTrial(spec, decision.Trial)...)
	}
	if decision.Restart != nil {
		all = append(all, buildRestart(spec, decision.Restart)...)
	}
	if spec.scraped() && !decision.Cluster.Taken {
		all = append(all, buildPodMonitor(spec))
	}
	return all
}

// buildRecord returns the ConfigMap that stands for an external database. It stays whatever the deletion policy, since
// that database does.
func buildRecord(spec Spec, decision *Decision) plan.Desired {
	configMap := &corev1.ConfigMap{
		TypeMeta:   k8s.ConfigMaps.TypeMeta,
		ObjectMeta: spec.Workload.Meta(spec.recordName(), nil, nil),
	}
	desired := spec.Workload.Composite.Data(keyRecord, configMap, true)
	desired.Annotations = k8s.Merge(decision.Record.annotations(), annotation.Database.With(decision.External))
	// earlierExternalID reads this pair.
	if decision.ParsedID != "" {
		pair := decision.External + "=" + decision.ParsedID
		maps.Copy(desired.Annotations, annotation.DatabaseAlias.With(string(pair)))
	}
	return desired
}

func (r Record) annotations() map[string]string {
	return k8s.Merge(
		annotation.LastImage.With(r.Image),
		annotation.HighestVersion.With(r.Version),
		annotation.SpentDowngrade.With(r.SpentDowngrade),
		annotation.ImageChanges.With(r.Changes),
		annotation.Bootstrapped.With(r.Bootstrapped),
	)
}

// unawaited returns an object that Ready doesn't wait for. Of a scratch object, only the verdict counts.
func unawaited(key string, object k8s.Object) plan.Desired {
	return plan.Desired{Key: key, Object: object, Unawaited: true}
}
