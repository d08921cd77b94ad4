package database

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Build returns the database, its backups, and what is remembered of its data.
func Build(s Spec, d *Decision) []plan.Desired {
	all := append(plan.KeepAs(plan.Desired{Retain: new(s.retains())}, d.KeepData...), plan.Keep(d.Keep...)...)
	if d.External != "" {
		all = append(all, record(s, d))
	}
	if d.Cluster == nil {
		return all
	}
	if d.RecoveryStore != nil {
		all = append(all, objectStore(s, keyRecoveryStore, s.recoveryStore(), *d.RecoveryStore))
	}
	all = append(all, cluster(s, d))
	if d.BackupStore != nil {
		all = append(all, objectStore(s, keyBackupStore, s.backupStore(), *d.BackupStore))
	}
	if d.Archive != "" {
		all = append(all, scheduledBackup(s, d))
	}
	if d.Scratch != nil {
		all = append(all, scratch(s, d.Scratch)...)
	}
	if d.Trial != nil {
		all = append(all, trial(s, d.Trial)...)
	}
	if d.Restart != nil {
		all = append(all, restart(s, d.Restart)...)
	}
	if s.scraped() && !d.Cluster.Taken {
		all = append(all, podMonitor(s))
	}
	return all
}

// BuildUpgradeBackup returns the Backup before an upgrade. While the upgrade may not begin, only one that exists stays.
func BuildUpgradeBackup(s Spec, d *Decision, mayBegin bool) []plan.Desired {
	if d.UpgradeBackup == "" {
		return nil
	}
	if !mayBegin {
		return plan.Keep(d.UpgradeBackup)
	}
	return []plan.Desired{upgradeBackup(s, d.UpgradeBackup, d.UpgradeBackupSpec)}
}

// record is the ConfigMap that stands for an external database. That stays, whatever the deletion policy.
func record(s Spec, d *Decision) plan.Desired {
	m := &corev1.ConfigMap{TypeMeta: k8s.ConfigMaps.TypeMeta, ObjectMeta: s.Workload.Meta(s.recordName(), nil, nil)}
	desired := s.Workload.Composite.Data(keyRecord, m, true)
	desired.Annotations = k8s.Merge(d.Record.annotations(), annotation.Database.With(d.External))
	if d.Alias != "" {
		maps.Copy(desired.Annotations, annotation.DatabaseAlias.With(string(d.External+"="+d.Alias)))
	}
	return desired
}

func (r Record) annotations() map[string]string {
	return k8s.Merge(
		annotation.LastImage.With(r.Image), annotation.HighestVersion.With(r.Version),
		annotation.ImageChanges.With(r.Changes), annotation.Bootstrapped.With(r.Bootstrapped),
		annotation.SpentDowngrade.With(r.SpentDowngrade),
	)
}
