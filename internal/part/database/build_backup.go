package database

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const defaultSchedule = "0 2 * * *"

// scheduledBackup is that of one archive, since CloudNativePG backs up at once only under a name that is new.
func scheduledBackup(s Spec, archive string, suspend bool) plan.Desired {
	return plan.Desired{Key: keySchedule + archive, Object: &cnpg.ScheduledBackup{
		TypeMeta:   cnpg.ScheduledBackups.TypeMeta,
		ObjectMeta: s.meta(names.Bounded(s.name()+"-"+archive, maxBackupName-len("-20060102150405"))),
		Spec: cnpg.ScheduledBackupSpec{
			BackupSpec: backupSpec(s), Schedule: sixFields(s.Backup.Schedule), Immediate: true, Suspend: suspend,
		},
	}}
}

func upgradeBackup(s Spec, key string, spec cnpg.BackupSpec) plan.Desired {
	b := &cnpg.Backup{TypeMeta: cnpg.Backups.TypeMeta, ObjectMeta: s.meta(s.upgradeBackupName(key)), Spec: spec}
	b.Labels[cnpg.LabelCluster] = s.name()
	return s.data(key, b)
}

func backupSpec(s Spec) cnpg.BackupSpec {
	spec := cnpg.BackupSpec{Cluster: cnpg.Reference{Name: s.name()}, Method: "volumeSnapshot"}
	if s.archives() {
		spec.Method, spec.PluginConfiguration = "plugin", &cnpg.Plugin{Name: cnpg.BarmanPlugin}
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
