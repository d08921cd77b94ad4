package backup

import (
	"cmp"
	"fmt"

	"k8s.io/utils/ptr"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// defaultDatabase is the name of the database and of its owner, unless a recovery names others.
const defaultDatabase = "coder"

// isSnapshot tells a volume snapshot from a backup to an object store, which goes through a plugin.
func isSnapshot(backup *cnpg.Backup) bool { return backup.Spec.PluginConfiguration == nil }

// recovery returns the spec.database.recovery that restores a Backup.
func (s *source) recovery(backup *cnpg.Backup, promote bool) (*platform.Recovery, error) {
	recovery := &platform.Recovery{}
	switch {
	case isSnapshot(backup):
		recovery.BackupRef = &platform.Reference{Name: platform.ObjectName(backup.Name)}
	case s.store == nil:
		return nil, fmt.Errorf(msgStoreGone, backup.Name, backup.Status.BackupID)
	default:
		recovery.ObjectStore = s.objectStoreSource(backup)
	}
	if promote {
		recovery.Promote = new(true)
	}

	// A Cluster that was itself restored or copied from elsewhere may have other names inside.
	bootstrap := ptr.Deref(s.cluster.Spec.Bootstrap, cnpg.Bootstrap{})
	origin := cmp.Or(bootstrap.InitDB, bootstrap.Recovery, bootstrap.PgBaseBackup)
	if origin == nil {
		return recovery, nil
	}
	if origin.Database != defaultDatabase || origin.Owner != defaultDatabase {
		recovery.Database = origin.Database
		recovery.Owner = origin.Owner
	}
	return recovery, nil
}

// objectStoreSource describes the store in full, so that the manifest works once the ObjectStore and the Backup have
// gone with their namespace.
func (s *source) objectStoreSource(backup *cnpg.Backup) *platform.ObjectStoreSource {
	// A Backup that was made by hand may name no folder, and then lies in that of the schedule.
	_, backupFolder := backup.Spec.PluginConfiguration.Folder()
	_, scheduleFolder := s.schedule.Spec.PluginConfiguration.Folder()
	from := &platform.ObjectStoreSource{
		ServerName: cmp.Or(backupFolder, scheduleFolder),
		BackupID:   backup.Status.BackupID,
	}

	config := s.store.Spec.Configuration
	from.DestinationPath = config.DestinationPath
	from.EndpointURL = platform.URL(config.EndpointURL)
	if ca := config.EndpointCA; ca != nil {
		from.EndpointCASecretRef = &platform.SecretKeyRef{Name: platform.ObjectName(ca.Name), Key: ca.Key}
	}

	// A store is at one cloud, and all its keys are in one Secret. So the first key that is set names that Secret.
	credentials := cmp.Or(config.S3, config.Google, config.Azure, &cnpg.Credentials{})
	key := cmp.Or(credentials.AccessKeyID, credentials.ApplicationCredentials, credentials.ConnectionString)
	if key != nil {
		from.CredentialsSecretRef = &platform.Reference{Name: platform.ObjectName(key.Name)}
	}

	sidecar := s.store.Spec.Sidecar
	from.Region = sidecar.Region()
	from.Checksums = sidecar.Checksums()
	if sidecar.Resources.Size() > 0 {
		from.SidecarResources = &sidecar.Resources
	}
	return from
}
