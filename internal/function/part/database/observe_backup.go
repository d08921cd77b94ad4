package database

import (
	"slices"
	"strconv"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/names"
)

// BackupFacts are what is known of a Cluster's own backups.
type BackupFacts struct {
	BackupStore *cnpg.ObjectStore
	// Archive is a hash of which data is backed up and where to. It is "" until both exist.
	Archive string
	// Schedule is the ScheduledBackup of the Archive, and Backups are its backups, oldest first.
	Schedule *cnpg.ScheduledBackup
	Backups  []*cnpg.Backup
	// UpgradeBackup is the backup before the next upgrade, once it has been asked for.
	UpgradeBackup *cnpg.Backup
	// UpgradeImage and UpgradeHasOwner are what that backup remembers of the Coder that wrote its data.
	UpgradeImage    string
	UpgradeHasOwner bool
}

func observeBackups(state *observed.State, spec Spec, facts *Facts) BackupFacts {
	var found BackupFacts
	if key := facts.nextUpgradeKey(); key != "" {
		found.UpgradeBackup, _ = observed.Ours(state, cnpg.Backups, spec.upgradeBackupName(key))
	}
	if found.UpgradeBackup != nil {
		found.UpgradeImage = annotation.LastImage.Read(found.UpgradeBackup)
		found.UpgradeHasOwner = annotation.HasOwner.Read(found.UpgradeBackup)
	}
	if facts.Cluster == nil {
		return found
	}
	if spec.archives() {
		found.BackupStore, _ = observed.Ours(state, cnpg.ObjectStores, spec.backupStore())
	}
	found.Archive = archiveID(spec, facts, found.BackupStore)
	found.Schedule, _ = observed.ByKey(state, cnpg.ScheduledBackups, keySchedule+found.Archive)
	if found.Schedule != nil {
		found.Backups = observeBackupsSince(state, spec, found.Schedule)
	}
	return found
}

// archiveID follows the ObjectStore as the cluster has it, so that an edit which is refused changes nothing.
func archiveID(spec Spec, facts *Facts, store *cnpg.ObjectStore) string {
	if !spec.archives() {
		return names.Hash(string(facts.ID), string(spec.Backup.VolumeSnapshot.ClassName))
	}
	if store == nil || facts.ServerName == "" {
		return ""
	}
	// The generation tells a return to an earlier destination, whose log now has a gap.
	return names.Hash(string(facts.ID), facts.ServerName, string(store.UID), strconv.FormatInt(store.Generation, 10))
}

// observeBackupsSince returns the backups that a schedule has taken, and those that anyone has taken since it was made.
// The oldest comes first.
func observeBackupsSince(state *observed.State, spec Spec, schedule *cnpg.ScheduledBackup) []*cnpg.Backup {
	var backups []*cnpg.Backup
	for _, backup := range observed.List(state, cnpg.Backups, cnpg.LabelCluster, spec.name()) {
		scheduled := backup.Labels[cnpg.LabelSchedule] == schedule.Name
		if scheduled || !backup.CreationTimestamp.Before(&schedule.CreationTimestamp) {
			backups = append(backups, backup)
		}
	}
	slices.SortStableFunc(backups, func(a, b *cnpg.Backup) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	return backups
}

// observeMissingAuthorities names the CA certificates of the spec's object stores that no Secret holds.
func observeMissingAuthorities(state *observed.State, spec Spec) []string {
	var stores []v1alpha1.ObjectStore
	if spec.archives() {
		stores = append(stores, *spec.Backup.ObjectStore)
	}
	if spec.restores() {
		stores = append(stores, spec.Recovery.ObjectStore.ObjectStore)
	}

	var missing []string
	for _, store := range stores {
		if authority := observeMissingAuthority(state, store); authority != "" {
			missing = append(missing, authority)
		}
	}
	// Both stores may name the same one.
	return slices.Compact(missing)
}

// observeMissingAuthority names the CA certificate of a store, if the store has one and no Secret holds it.
func observeMissingAuthority(state *observed.State, store v1alpha1.ObjectStore) string {
	authority := authorityOf(store)
	if authority.Name == "" {
		return ""
	}
	secrets := workload.ObserveSources(state, authority)
	if secrets.Mountable(authority) {
		return ""
	}
	return authority.String()
}
