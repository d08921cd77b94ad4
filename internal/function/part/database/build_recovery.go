package database

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/cnpg"
)

// sourceName is the name under which a Cluster lists the external cluster that it gets its data from.
const sourceName = "source"

// recovery returns how a new Cluster gets the data of another. model is how that other was made, if it is known.
// archived is the Backup that the spec names, if that is in an object store, and folder is where in the store.
func recovery(
	spec Spec, model *cnpg.Bootstrap, archived *cnpg.Backup, folder string,
) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	wanted := spec.Recovery
	// The source may keep Coder's data under other names than ours.
	origin := sameNames(model)
	origin.Database = cmp.Or(wanted.Database, origin.Database)
	origin.Owner = cmp.Or(wanted.Owner, wanted.Database, origin.Owner)

	switch {
	case archived != nil:
		origin.Source = sourceName
		origin.RecoveryTarget = recoveryTarget(archived.Status.BackupID, "")
		return &cnpg.Bootstrap{Recovery: origin}, archiveSource(spec.recoveryStore(), folder)
	case wanted.ObjectStore != nil:
		origin.Source = sourceName
		origin.RecoveryTarget = recoveryTarget(wanted.ObjectStore.BackupID, wanted.TargetTime)
		return &cnpg.Bootstrap{Recovery: origin}, archiveSource(spec.recoveryStore(), wanted.ObjectStore.ServerName)
	case wanted.BackupRef != nil:
		origin.Backup = &cnpg.Reference{Name: spec.backupRef()}
		return &cnpg.Bootstrap{Recovery: origin}, nil
	default:
		origin.Source = sourceName
		return &cnpg.Bootstrap{PgBaseBackup: origin}, liveSource(spec.source)
	}
}

// restoreOf returns how a new Cluster gets the data of one of the control plane's own backups. model is how the Cluster
// that was backed up was made. store and folder say where the backup is, unless it is a snapshot.
func restoreOf(
	backup *cnpg.Backup, model *cnpg.Bootstrap, store, folder string,
) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	origin := sameNames(model)
	if backup.Spec.Method != methodPlugin {
		origin.Backup = &cnpg.Reference{Name: backup.Name}
		return &cnpg.Bootstrap{Recovery: origin}, nil
	}
	origin.Source = sourceName
	origin.RecoveryTarget = recoveryTarget(backup.Status.BackupID, "")
	return &cnpg.Bootstrap{Recovery: origin}, archiveSource(store, folder)
}

// recoveryTarget stops at a time, or else at the end of a backup. With neither, the whole log is replayed.
func recoveryTarget(backupID, time string) *cnpg.RecoveryTarget {
	if backupID == "" && time == "" {
		return nil
	}
	return &cnpg.RecoveryTarget{BackupID: backupID, TargetTime: time, TargetImmediate: time == ""}
}

// archiveSource describes a folder of an ObjectStore to restore from.
func archiveSource(store, folder string) []cnpg.ExternalCluster {
	return []cnpg.ExternalCluster{{Name: sourceName, Plugin: cnpg.Barman(store, folder)}}
}

// liveSource describes a running Cluster to clone, with the certificate that CloudNativePG makes for its standbys.
func liveSource(cluster string) []cnpg.ExternalCluster {
	return []cnpg.ExternalCluster{{
		Name: sourceName,
		ConnectionParameters: map[string]string{
			"host":    cluster + "-rw",
			"user":    "streaming_replica",
			"dbname":  "postgres",
			"sslmode": "verify-full",
		},
		SSLCert:     &cnpg.Reference{Name: cluster + "-replication", Key: "tls.crt"},
		SSLKey:      &cnpg.Reference{Name: cluster + "-replication", Key: "tls.key"},
		SSLRootCert: &cnpg.Reference{Name: cluster + "-ca", Key: "ca.crt"},
	}}
}

// sameNames returns an origin with the database and the user that another Cluster was made with, or else with ours.
func sameNames(model *cnpg.Bootstrap) *cnpg.Origin {
	bootstrap := ptr.Deref(model, cnpg.Bootstrap{})
	theirs := cmp.Or(bootstrap.InitDB, bootstrap.Recovery, bootstrap.PgBaseBackup, &cnpg.Origin{})
	return &cnpg.Origin{Database: cmp.Or(theirs.Database, owner), Owner: cmp.Or(theirs.Owner, owner)}
}
