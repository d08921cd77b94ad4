package database

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/part/cnpg"
	"github.com/coderplane/coderplane/internal/part/names"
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
		c.Spec.Plugins = []cnpg.Plugin{barman(s.name(), d.Cluster.ServerName)}
		c.Spec.Plugins[0].IsWALArchiver = true
	} else if s.Backup != nil {
		c.Spec.Backup = &cnpg.ClusterBackup{}
		c.Spec.Backup.VolumeSnapshot.ClassName = string(s.Backup.VolumeSnapshot.ClassName)
	}
	desired := s.data(keyCluster, c)
	desired.Annotations = plan.Merge(
		d.Record.annotations(), annotation.Origin.With(d.Cluster.Origin), annotation.ServerName.With(d.Cluster.ServerName),
	)
	return desired
}

func barman(store, serverName string) cnpg.Plugin {
	parameters := map[string]string{"barmanObjectName": store, "serverName": serverName}
	return cnpg.Plugin{Name: cnpg.BarmanPlugin, Parameters: parameters}
}

// recovery returns how a new Cluster gets the data of another, which may keep Coder's under other names.
func recovery(s Spec, model *cnpg.Bootstrap) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	b := ptr.Deref(model, cnpg.Bootstrap{})
	theirs := cmp.Or(b.InitDB, b.Recovery, b.PgBaseBackup, &cnpg.Origin{})
	origin := &cnpg.Origin{Database: cmp.Or(theirs.Database, owner), Owner: cmp.Or(theirs.Owner, owner)}

	switch r := s.Recovery; {
	case r.BackupRef != nil:
		origin.Backup = &cnpg.Reference{Name: string(r.BackupRef.Name)}
		return &cnpg.Bootstrap{Recovery: origin}, nil
	case r.ObjectStore != nil:
		if r.TargetTime != "" {
			origin.RecoveryTarget = &cnpg.RecoveryTarget{TargetTime: r.TargetTime}
		}
		origin.Source = sourceName
		plugin := barman(s.recoveryStore(), r.ObjectStore.ServerName)
		return &cnpg.Bootstrap{Recovery: origin}, []cnpg.ExternalCluster{{Name: sourceName, Plugin: &plugin}}
	}
	origin.Source = sourceName
	source := names.Cluster(s.ClonedFrom())
	return &cnpg.Bootstrap{PgBaseBackup: origin}, []cnpg.ExternalCluster{{
		Name: sourceName,
		ConnectionParameters: map[string]string{
			"host": source + "-rw", "user": "streaming_replica", "dbname": "postgres", "sslmode": "verify-full",
		},
		SSLCert:     &cnpg.Reference{Name: source + "-replication", Key: "tls.crt"},
		SSLKey:      &cnpg.Reference{Name: source + "-replication", Key: "tls.key"},
		SSLRootCert: &cnpg.Reference{Name: source + "-ca", Key: "ca.crt"},
	}}
}
