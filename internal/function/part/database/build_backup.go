package database

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

const defaultSchedule, methodPlugin = "0 2 * * *", "plugin"

// scheduledBackup is that of one archive, since CloudNativePG backs up at once only under a name that is new.
func scheduledBackup(s Spec, d *Decision) plan.Desired {
	schedule := &cnpg.ScheduledBackup{
		TypeMeta:   cnpg.ScheduledBackups.TypeMeta,
		ObjectMeta: s.meta(names.Bounded(s.name()+"-"+d.Archive, maxBackupName-len("-20060102150405"))),
		Spec: cnpg.ScheduledBackupSpec{
			BackupSpec: d.BackupSpec, Schedule: sixFields(s.Backup.Schedule), Immediate: true, Suspend: d.SuspendSchedule,
		},
	}
	return plan.Desired{Key: keySchedule + d.Archive, Object: schedule, Annotations: annotation.Verified.With(d.Verified)}
}

func upgradeBackup(s Spec, key string, spec cnpg.BackupSpec) plan.Desired {
	b := &cnpg.Backup{TypeMeta: cnpg.Backups.TypeMeta, ObjectMeta: s.meta(s.upgradeBackupName(key)), Spec: spec}
	b.Labels[cnpg.LabelCluster] = s.name()
	return s.data(key, b)
}

func backupSpec(s Spec, serverName string) cnpg.BackupSpec {
	spec := cnpg.BackupSpec{Cluster: cnpg.Reference{Name: s.name()}, Method: "volumeSnapshot"}
	if s.archives() {
		// The plugin goes by the Cluster's parameters. These say where a Backup is, once that Cluster is gone.
		spec.Method, spec.PluginConfiguration = methodPlugin, cnpg.Barman(s.backupStore(), serverName)
	}
	if s.verifies() {
		spec.Target = cnpg.TargetPrimary
	}
	return spec
}

// sixFields returns a schedule as CloudNativePG reads it, with seconds first.
func sixFields(schedule string) string {
	fields := strings.Fields(cmp.Or(schedule, defaultSchedule))
	if len(fields) == 5 {
		fields = slices.Insert(fields, 0, "0")
	}
	return strings.Join(fields, " ")
}
