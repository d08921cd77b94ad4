package database

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/names"
)

// BackupFacts are what is known of a Cluster's own backups.
type BackupFacts struct {
	BackupStore *cnpg.ObjectStore
	// Archive tells which data is backed up and where. It is "" until there is both.
	Archive  string
	Schedule *cnpg.ScheduledBackup
	// Backups are those of the Archive, oldest first. UpgradeBackup is that of the next upgrade.
	Backups       []*cnpg.Backup
	UpgradeBackup *cnpg.Backup
	// LastUpgradeBackup is what the status shows.
	LastUpgradeBackup *v1alpha1.BackupStatus
}

func (f *Facts) observeBackups(o *observed.State, s Spec) {
	if key := f.nextUpgradeKey(); key != "" {
		f.UpgradeBackup, _ = observed.Ours(o, cnpg.Backups, s.upgradeBackupName(key))
	}
	if f.Cluster == nil {
		return
	}
	if s.archives() {
		f.BackupStore, _ = observed.Ours(o, cnpg.ObjectStores, s.backupStore())
	}
	// The archive is as the cluster has it, so an edit that is refused changes nothing.
	if store := f.BackupStore; store != nil && f.ServerName != "" {
		// The generation tells a return to an earlier destination, whose log now has a gap.
		f.Archive = names.Hash(string(f.ID), f.ServerName, string(store.UID), strconv.FormatInt(store.Generation, 10))
	} else if !s.archives() {
		f.Archive = names.Hash(string(f.ID), string(s.Backup.VolumeSnapshot.ClassName))
	}
	if f.Schedule, _ = observed.ByKey(o, cnpg.ScheduledBackups, keySchedule+f.Archive); f.Schedule != nil {
		f.Backups = slices.DeleteFunc(observed.List(o, cnpg.Backups, cnpg.LabelCluster, s.name()), func(b *cnpg.Backup) bool {
			return b.Labels[cnpg.LabelSchedule] != f.Schedule.Name && b.CreationTimestamp.Before(&f.Schedule.CreationTimestamp)
		})
		slices.SortStableFunc(f.Backups, func(a, b *cnpg.Backup) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		})
	}
}

func (f *Facts) observeAuthorities(o *observed.State, s Spec) {
	var authorities []env.Use
	if s.archives() {
		authorities = append(authorities, authorityOf(*s.Backup.ObjectStore))
	}
	if s.restores() {
		authorities = append(authorities, authorityOf(s.Recovery.ObjectStore.ObjectStore))
	}
	secrets := workload.ObserveSources(o, authorities...)
	for _, authority := range slices.Compact(authorities) {
		if authority.Name != "" && !secrets.Mountable(authority) {
			f.MissingAuthorities = append(f.MissingAuthorities, authority.String())
		}
	}
}

func (f *Facts) scheduled() bool { return f.Schedule != nil && !f.Schedule.Spec.Suspend }

// backupDue reports whether a backup to an object store is to be taken as soon as the Cluster can.
func (f *Facts) backupDue(s Spec) bool {
	first, upgrade := !f.scheduled() && !s.Suspended, f.nextUpgradeKey() != "" && f.UpgradeBackup == nil
	return f.Cluster != nil && s.archives() && (first || upgrade)
}

// RecoveryFacts are what is known of the backup that a Cluster is made from.
type RecoveryFacts struct {
	RecoveryStore *cnpg.ObjectStore
	// RestoredFrom names the Backup in an object store that the Cluster was made from.
	RestoredFrom string
	// Backup is the one that the spec names, if that is in an object store and has yet to be restored.
	// SourceStore and SourceFolder hold it, if they can be found.
	Backup       *cnpg.Backup
	SourceStore  *cnpg.ObjectStore
	SourceFolder string
}

func (f *Facts) observeRecovery(o *observed.State, s Spec) {
	if f.Cluster != nil {
		f.RestoredFrom = annotation.RestoredFrom.Read(f.Cluster)
		if s.restores() || f.RestoredFrom != "" {
			f.RecoveryStore, _ = observed.Ours(o, cnpg.ObjectStores, s.recoveryStore())
		}
	}
	if s.backupRef() == "" || f.Cluster != nil && (f.RestoredFrom == "" || f.RecoveryStore != nil) {
		return
	}
	b := observed.Get(o, cnpg.Backups, s.backupRef())
	if last := f.LastUpgradeBackup; b == nil && last != nil && last.Name == s.backupRef() && last.ServerName != "" {
		// The plugin deletes the Backups of a folder that the Cluster has left, though their files stay.
		b = &cnpg.Backup{Spec: cnpg.BackupSpec{Method: methodPlugin}}
		b.Name, b.Spec.PluginConfiguration = last.Name, cnpg.Barman(s.backupStore(), last.ServerName)
		b.Status.Phase, b.Status.BackupID = cnpg.PhaseCompleted, last.BackupID
	}
	if b == nil || b.Spec.Method != methodPlugin {
		return // CloudNativePG restores a snapshot by itself.
	}
	store, folder := b.Spec.PluginConfiguration.Folder()
	if store == "" { // Only our own Backups say where they are.
		store, folder = folderOf(observed.Get(o, cnpg.Clusters, b.Spec.Cluster.Name))
	}
	if f.Backup, f.SourceFolder = b, cmp.Or(folder, b.Spec.Cluster.Name); store != "" {
		f.SourceStore = observed.Get(o, cnpg.ObjectStores, store)
	}
}

func folderOf(c *cnpg.Cluster) (store, serverName string) {
	for i := 0; c != nil && i < len(c.Spec.Plugins) && store == ""; i++ {
		store, serverName = c.Spec.Plugins[i].Folder()
	}
	return store, serverName
}
