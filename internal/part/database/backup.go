package database

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyBackupStore   = plan.KeyPrefix + "backup-store"
	keySchedule      = plan.KeyPrefix + "backup-schedule-"
	keyUpgradeBackup = plan.KeyPrefix + "backup-before-"

	noteServerName  = "coder.com/server-name"
	defaultSchedule = "0 2 * * *"
	// maxBackupName holds because CloudNativePG puts the name in a label.
	maxBackupName = 63
)

// BacksUp reports whether backups are set up.
func (d *Database) BacksUp() bool { return d.Composed() && d.spec.Backup != nil }

func (d *Database) configureBackups(spec *cnpg.ClusterSpec) {
	if d.Cluster != nil {
		d.Status.ServerName = d.Cluster.Annotations[noteServerName]
		// A major upgrade starts the log over, under file names that the folder has already.
		if major := majorOf(spec.ImageName); d.Status.ServerName != "" && major != majorOf(d.Cluster.Spec.ImageName) {
			d.serverName = d.name + "-" + names.Hash(d.Status.ServerName, major)
		}
		d.serverName = cmp.Or(d.serverName, d.Status.ServerName)
	}
	switch b := d.spec.Backup; {
	case b == nil:
	case b.VolumeSnapshot != nil:
		spec.Backup = &cnpg.ClusterBackup{}
		spec.Backup.VolumeSnapshot.ClassName = string(b.VolumeSnapshot.ClassName)
	default:
		// Each Cluster archives to a folder of its own, so none writes over its source or its predecessor.
		d.serverName = cmp.Or(d.serverName, d.name+"-"+names.Hash(d.w.Namespace, string(d.w.UID), string(d.previous), string(d.ID)))
		d.Status.ServerName = cmp.Or(d.Status.ServerName, d.serverName)
		plugin := barman(d.name, d.serverName)
		plugin.IsWALArchiver = true
		spec.Plugins = []cnpg.Plugin{*plugin}
	}
}

var leadingDigits = regexp.MustCompile(`^\d*`)

// majorOf reads PostgreSQL's major version from an image's tag, as CloudNativePG does.
func majorOf(image string) string { return leadingDigits.FindString(names.ImageTag(image)) }

func barman(store, serverName string) *cnpg.Plugin {
	return &cnpg.Plugin{Name: cnpg.BarmanPlugin, Parameters: map[string]string{"barmanObjectName": store, "serverName": serverName}}
}

func (d *Database) putBackups() {
	b := d.spec.Backup
	if b == nil {
		return
	}
	if b.ObjectStore != nil {
		d.putObjectStore(keyBackupStore, d.name, *b.ObjectStore, b.Retention)
	}
	d.w.Report(d.backupCondition(d.putSchedule()))
}

// archive tells which data is backed up and where, as the cluster has it: an edit that is refused
// changes nothing. It is "" until there is something to back up, and somewhere to put it.
func (d *Database) archive() string {
	if d.Cluster == nil {
		return ""
	}
	if s := d.spec.Backup.VolumeSnapshot; s != nil {
		return names.Hash(string(d.ID), string(s.ClassName))
	}
	store, folder := cnpg.ObjectStores.Ours(d.w.Plan, d.name), d.Cluster.Annotations[noteServerName]
	if store == nil || folder == "" {
		return ""
	}
	// The generation tells a return to an earlier destination, whose log now has a gap.
	return names.Hash(string(d.ID), folder, string(store.UID), strconv.FormatInt(store.Generation, 10))
}

// putSchedule returns the ScheduledBackup of the present archive, or nil if there is none yet. Each
// archive has its own, since CloudNativePG backs up at once only under a name that is new.
func (d *Database) putSchedule() *cnpg.ScheduledBackup {
	archive := d.archive()
	if archive == "" {
		return nil
	}
	existing := cnpg.ScheduledBackups.ByKey(d.w.Observed, keySchedule+archive)
	begun := existing != nil && !existing.Spec.Suspend
	d.w.Put(keySchedule+archive, &cnpg.ScheduledBackup{
		TypeMeta:   cnpg.ScheduledBackups.TypeMeta,
		ObjectMeta: d.meta(names.Bounded(d.name+"-"+archive, maxBackupName-len("-20060102150405"))),
		Spec: cnpg.ScheduledBackupSpec{
			BackupSpec: d.backupSpec(),
			Schedule:   sixFields(d.spec.Backup.Schedule),
			Immediate:  true,
			Suspend:    d.options.Suspended || !begun && !d.canBackUp(),
		},
	})
	return existing
}

// sixFields returns a schedule as CloudNativePG reads it, with seconds first.
func sixFields(schedule string) string {
	fields := strings.Fields(cmp.Or(schedule, defaultSchedule))
	if len(fields) == 5 {
		fields = slices.Insert(fields, 0, "0")
	}
	return strings.Join(fields, " ")
}

func (d *Database) backupSpec() cnpg.BackupSpec {
	spec := cnpg.BackupSpec{Cluster: cnpg.Reference{Name: d.name}, Method: "volumeSnapshot"}
	if d.spec.Backup.ObjectStore != nil {
		spec.Method, spec.PluginConfiguration = "plugin", &cnpg.Plugin{Name: cnpg.BarmanPlugin}
	}
	return spec
}

// backupCondition also notes the last good backup in the status.
func (d *Database) backupCondition(schedule *cnpg.ScheduledBackup) plan.Condition {
	const t = v1alpha1.TypeBackupReady
	c := plan.Unmet(t, v1alpha1.ReasonWaiting, "Waiting for the first backup.")
	if schedule == nil {
		return c
	}

	backups := cnpg.Backups.List(d.w.Observed, cnpg.LabelCluster, d.name)
	slices.SortStableFunc(backups, func(a, b *cnpg.Backup) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, b := range backups {
		switch {
		case b.Labels[cnpg.LabelSchedule] != schedule.Name && b.CreationTimestamp.Before(&schedule.CreationTimestamp): // Of another archive.
		case b.Status.Phase == cnpg.BackupCompleted:
			c, d.Status.LastBackup, d.Status.LastBackupTime = plan.Met(t), b.Name, b.Status.StoppedAt
		case failed(b):
			c = plan.Unmet(t, v1alpha1.ReasonBackupFailed, "The last backup failed: kubectl describe backups.postgresql.cnpg.io/%s says why.", b.Name)
		}
	}
	if meta.IsStatusConditionFalse(d.Cluster.Status.Conditions, "ContinuousArchiving") {
		return plan.Unmet(t, v1alpha1.ReasonBackupFailed,
			"The write-ahead log isn't being archived, and will fill the volume: check spec.database.backup.objectStore and its credentials.")
	}
	return c
}

func failed(b *cnpg.Backup) bool {
	return slices.Contains([]string{cnpg.BackupFailed, "walArchivingFailing", "invalid backup definition"}, b.Status.Phase)
}

// BackUpBefore takes one backup before an image first runs, and reports whether it has succeeded.
func (d *Database) BackUpBefore(image string) plan.Condition {
	const t = v1alpha1.TypeWorkloadReady
	key := d.nextUpgrade() + names.Hash(image)
	name := names.Bounded(d.name+"-before-"+names.Hash(key, string(d.w.UID)), maxBackupName)
	existing := cnpg.Backups.Ours(d.w.Plan, name)
	if existing != nil || d.canBackUp() {
		b := &cnpg.Backup{TypeMeta: cnpg.Backups.TypeMeta, ObjectMeta: d.meta(name), Spec: d.backupSpec()}
		if existing != nil {
			b.Spec = existing.Spec // It can't be changed.
		}
		b.Labels[cnpg.LabelCluster] = d.name
		d.w.Retain(b, d.retain())
		d.w.Put(key, b)
	}

	switch {
	case existing != nil && existing.Status.Phase == cnpg.BackupCompleted:
		return plan.Met(t)
	case existing != nil && failed(existing):
		return plan.Unmet(t, v1alpha1.ReasonBackupFailed,
			"The backup before the upgrade failed: kubectl describe backups.postgresql.cnpg.io/%s says why. Delete it to try again.", name)
	}
	return plan.Unmet(t, v1alpha1.ReasonBackingUp, "Waiting for Backup %q before the upgrade.", name)
}

// KeepWayBack keeps the backup of each upgrade that began. That of one that was called off goes, so
// that the next try takes a fresh one.
func (d *Database) KeepWayBack() {
	if image := d.w.ExistingImage(); image != "" {
		// A template that has been applied may start at any moment, whatever the spec now says.
		d.w.KeepData(d.nextUpgrade()+names.Hash(image), d.retain())
	}
	for _, key := range d.w.Keys(keyUpgradeBackup) {
		if !strings.HasPrefix(key, d.nextUpgrade()) {
			d.w.KeepData(key, d.retain())
		}
	}
}

// nextUpgrade starts the key of a backup for the upgrade that has yet to begin.
func (d *Database) nextUpgrade() string {
	return fmt.Sprintf("%s%s-%d-", keyUpgradeBackup, d.ID, d.Record.Changes)
}

// canBackUp reports whether the Cluster is set up for backups. CloudNativePG fails one for good that comes sooner.
func (d *Database) canBackUp() bool {
	return d.Up && d.holder.Applied && meta.IsStatusConditionTrue(d.Cluster.Status.Conditions, "Ready") &&
		(d.spec.Backup.ObjectStore == nil || !cnpg.LacksBarman(d.w.Observed, d.name))
}
