package database

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/observed"
)

// RecoveryFacts are what is known of the backup that a Cluster is made from.
type RecoveryFacts struct {
	// RecoveryStore is our ObjectStore from which the Cluster reads that backup.
	RecoveryStore *cnpg.ObjectStore
	// RestoredFrom names the Backup in an object store that the Cluster was made from.
	RestoredFrom string
	// Backup is the one that the spec names, if that is in an object store and has yet to be restored.
	Backup *cnpg.Backup
	// SourceStore and SourceFolder hold that Backup, if they can be found.
	SourceStore  *cnpg.ObjectStore
	SourceFolder string
}

// observeRecovery takes our Cluster, and the backup before an upgrade that the status shows. Either may be nil.
func observeRecovery(
	state *observed.State, spec Spec, cluster *cnpg.Cluster, shown *v1alpha1.BackupStatus,
) RecoveryFacts {
	var found RecoveryFacts
	if cluster != nil {
		found.RestoredFrom = annotation.RestoredFrom.Read(cluster)
		if spec.restores() || found.RestoredFrom != "" {
			found.RecoveryStore, _ = observed.Ours(state, cnpg.ObjectStores, spec.recoveryStore())
		}
	}

	// The Backup is needed to make the Cluster, and after that only until our copy of its store exists.
	lacksStore := found.RestoredFrom != "" && found.RecoveryStore == nil
	needsBackup := spec.backupRef() != "" && (cluster == nil || lacksStore)
	if !needsBackup {
		return found
	}
	backup := observeNamedBackup(state, spec, spec.backupRef(), shown)
	if backup == nil || backup.Spec.Method != methodPlugin {
		// CloudNativePG restores a snapshot by itself.
		return found
	}
	found.Backup = backup
	found.SourceStore, found.SourceFolder = observePlace(state, backup)
	return found
}

// observePlace returns the ObjectStore that holds a Backup, or nil if that can't be found, and the folder in it.
func observePlace(state *observed.State, backup *cnpg.Backup) (*cnpg.ObjectStore, string) {
	store, folder := backup.Spec.PluginConfiguration.Folder()
	if store == "" {
		// Only our own Backups say where they are. Any other is where its Cluster archives.
		store, folder = folderOf(observed.Get(state, cnpg.Clusters, backup.Spec.Cluster.Name))
	}
	folder = cmp.Or(folder, backup.Spec.Cluster.Name)
	if store == "" {
		return nil, folder
	}
	return observed.Get(state, cnpg.ObjectStores, store), folder
}

// observeNamedBackup returns the Backup of a name, or nil.
func observeNamedBackup(state *observed.State, spec Spec, name string, shown *v1alpha1.BackupStatus) *cnpg.Backup {
	if backup := observed.Get(state, cnpg.Backups, name); backup != nil {
		return backup
	}
	if shown == nil || shown.Name != name || shown.ServerName == "" {
		return nil
	}
	// The plugin deletes the Backups of a folder that the Cluster has left, though their files stay. The status has all
	// that a restore needs.
	backup := &cnpg.Backup{}
	backup.Name = shown.Name
	backup.Spec.Cluster.Name = spec.backupStore()
	backup.Spec.Method = methodPlugin
	backup.Spec.PluginConfiguration = cnpg.Barman(spec.backupStore(), shown.ServerName)
	backup.Status.Phase = cnpg.PhaseCompleted
	backup.Status.BackupID = shown.BackupID
	backup.Status.StoppedAt = shown.Time
	return backup
}

// folderOf returns the ObjectStore that a Cluster archives to, and its folder in that. The Cluster may be nil.
func folderOf(cluster *cnpg.Cluster) (store, serverName string) {
	if cluster == nil {
		return "", ""
	}
	for _, plugin := range cluster.Spec.Plugins {
		store, serverName = plugin.Folder()
		if store != "" {
			break
		}
	}
	return store, serverName
}
