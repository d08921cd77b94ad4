package database

import (
	"cmp"

	"k8s.io/utils/ptr"

	"maps"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	// owner names both the database and its user.
	owner      = "coder"
	sourceName = "source"
)

func cluster(s Spec, d *Decision) plan.Desired {
	class := ptr.Deref(s.Storage, v1alpha1.Storage{}).StorageClassName
	c := &cnpg.Cluster{TypeMeta: cnpg.Clusters.TypeMeta, ObjectMeta: s.meta(s.name()), Spec: cnpg.ClusterSpec{
		Instances:        d.Cluster.Instances,
		ImageName:        d.Cluster.ImageName,
		Storage:          cnpg.Storage{Size: d.Cluster.Size, StorageClass: string(class)},
		Resources:        s.Resources,
		Bootstrap:        d.Cluster.Bootstrap,
		ExternalClusters: d.Cluster.ExternalClusters,
		EnablePDB:        new(d.Cluster.Budget),
		// Coder never hangs up, so by default each restart would refuse connections for three minutes.
		SmartShutdownTimeout: 5,
	}}
	if d.Cluster.Hibernation != "" {
		c.Annotations = map[string]string{cnpg.AnnotationHibernation: d.Cluster.Hibernation}
	}
	if s.archives() {
		c.Spec.Plugins = []cnpg.Plugin{*cnpg.Barman(s.backupStore(), d.Cluster.ServerName)}
		c.Spec.Plugins[0].IsWALArchiver = true
	} else if s.Backup != nil {
		c.Spec.Backup = &cnpg.ClusterBackup{}
		c.Spec.Backup.VolumeSnapshot.ClassName = string(s.Backup.VolumeSnapshot.ClassName)
	}
	desired := s.data(keyCluster, c)
	desired.Annotations = plan.Merge(
		d.Record.annotations(), annotation.Origin.With(d.Cluster.Origin),
		annotation.RestoredFrom.With(d.Cluster.RestoredFrom),
	)
	if folder := d.Cluster.ServerName; folder != "" {
		maps.Copy(desired.Annotations, plan.Merge(annotation.ServerName.With(folder), annotation.Database.With(d.Cluster.ID)))
	}
	return desired
}

// recovery returns how a new Cluster gets the data of another, which may keep Coder's under other names.
// archived is the Backup that the spec names, if that is in a folder of an object store.
func recovery(
	s Spec, model *cnpg.Bootstrap, archived *cnpg.Backup, folder string,
) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	b := ptr.Deref(model, cnpg.Bootstrap{})
	theirs := cmp.Or(b.InitDB, b.Recovery, b.PgBaseBackup, &cnpg.Origin{})
	origin := &cnpg.Origin{Database: cmp.Or(theirs.Database, owner), Owner: cmp.Or(theirs.Owner, owner)}

	restore := func(folder, backupID, time string) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
		if origin.Source = sourceName; backupID != "" || time != "" {
			origin.RecoveryTarget = &cnpg.RecoveryTarget{BackupID: backupID, TargetTime: time, TargetImmediate: time == ""}
		}
		source := cnpg.ExternalCluster{Name: sourceName, Plugin: cnpg.Barman(s.recoveryStore(), folder)}
		return &cnpg.Bootstrap{Recovery: origin}, []cnpg.ExternalCluster{source}
	}
	switch r := s.Recovery; {
	case archived != nil:
		return restore(folder, archived.Status.BackupID, "")
	case r.ObjectStore != nil:
		return restore(r.ObjectStore.ServerName, r.ObjectStore.BackupID, r.TargetTime)
	case r.BackupRef != nil:
		origin.Backup = &cnpg.Reference{Name: s.backupRef()}
		return &cnpg.Bootstrap{Recovery: origin}, nil
	}
	origin.Source = sourceName
	return &cnpg.Bootstrap{PgBaseBackup: origin}, []cnpg.ExternalCluster{{
		Name: sourceName,
		ConnectionParameters: map[string]string{
			"host": s.source + "-rw", "user": "streaming_replica", "dbname": "postgres", "sslmode": "verify-full",
		},
		SSLCert:     &cnpg.Reference{Name: s.source + "-replication", Key: "tls.crt"},
		SSLKey:      &cnpg.Reference{Name: s.source + "-replication", Key: "tls.key"},
		SSLRootCert: &cnpg.Reference{Name: s.source + "-ca", Key: "ca.crt"},
	}}
}
