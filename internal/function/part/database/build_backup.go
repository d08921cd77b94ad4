package database

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	defaultSchedule = "0 2 * * *"

	// These are CloudNativePG's methods of a backup.
	methodPlugin   = "plugin"
	methodSnapshot = "volumeSnapshot"

	// maxScheduleName leaves room for the time that CloudNativePG adds to name each Backup.
	maxScheduleName = maxBackupName - len("-20060102150405")
)

// buildSchedule returns the ScheduledBackup. Each archive has its own, since CloudNativePG backs up at once only under
// a name that is new.
func buildSchedule(spec Spec, backups BackupDecision, verified *annotation.Verification) plan.Desired {
	schedule := &cnpg.ScheduledBackup{
		TypeMeta:   cnpg.ScheduledBackups.TypeMeta,
		ObjectMeta: spec.meta(names.Bounded(spec.stem()+"-"+backups.Archive, maxScheduleName)),
		Spec: cnpg.ScheduledBackupSpec{
			BackupSpec: backups.Spec,
			Schedule:   sixFields(spec.Backup.Schedule),
			Immediate:  true,
			Suspend:    backups.Suspend,
		},
	}
	return plan.Desired{
		Key:         keySchedule + backups.Archive,
		Object:      schedule,
		Annotations: annotation.Verified.With(verified),
	}
}

// BuildUpgradeBackup returns the Backup before an upgrade, if one is due. Unless it may begin, it only keeps one that
// exists. The control plane lets it begin once nothing else holds the upgrade, so that the backup is fresh.
func BuildUpgradeBackup(spec Spec, decision *Decision, mayBegin bool) []plan.Desired {
	key := decision.Backups.UpgradeKey
	if key == "" {
		return nil
	}
	if !mayBegin {
		return plan.Keep(key)
	}
	backup := &cnpg.Backup{
		TypeMeta:   cnpg.Backups.TypeMeta,
		ObjectMeta: spec.meta(spec.upgradeBackupName(key)),
		Spec:       decision.Backups.UpgradeSpec,
	}
	backup.Labels[cnpg.LabelCluster] = spec.name()
	desired := spec.data(key, backup)
	desired.Annotations = k8s.Merge(
		annotation.LastImage.With(decision.Backups.UpgradeImage),
		annotation.HasOwner.With(decision.Backups.UpgradeHasOwner),
	)
	return []plan.Desired{desired}
}

// backupSpec says how a backup of the Cluster is taken.
func backupSpec(spec Spec, serverName string) cnpg.BackupSpec {
	backup := cnpg.BackupSpec{Cluster: cnpg.Reference{Name: spec.name()}, Method: methodSnapshot}
	if spec.archives() {
		backup.Method = methodPlugin
		// The plugin goes by the Cluster's parameters. These say where a Backup is, once that Cluster is gone.
		backup.PluginConfiguration = cnpg.Barman(spec.backupStore(), serverName)
	}
	if spec.verifies() {
		backup.Target = cnpg.TargetPrimary
	}
	return backup
}

// sixFields returns a schedule as CloudNativePG reads it, with seconds first.
func sixFields(schedule string) string {
	fields := strings.Fields(cmp.Or(schedule, defaultSchedule))
	if len(fields) == 5 {
		fields = slices.Insert(fields, 0, "0")
	}
	return strings.Join(fields, " ")
}
