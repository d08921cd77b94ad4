package database

import (
	"cmp"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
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
		WALStorage:           d.Cluster.WAL,
		PostgreSQL:           cnpg.PostgreSQL{Parameters: s.Parameters, Synchronous: synchronous(s, d.Cluster.Standbys)},
	}}
	setPods(&c.Spec, s)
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
	desired.Annotations = k8s.Merge(
		d.Record.annotations(), annotation.Origin.With(d.Cluster.Origin),
		annotation.RestoredFrom.With(d.Cluster.RestoredFrom), annotation.StoreEdits.With(d.Cluster.StoreEdits),
		annotation.Edits.With(&d.Cluster.Edits),
	)
	if folder := d.Cluster.ServerName; folder != "" {
		maps.Copy(desired.Annotations, k8s.Merge(annotation.ServerName.With(folder), annotation.Database.With(d.Cluster.ID)))
	}
	return desired
}

func synchronous(s Spec, standbys int32) *cnpg.Synchronous {
	if standbys == 0 {
		return nil
	}
	durability := cmp.Or(s.Synchronous.DataDurability, v1alpha1.DurabilityRequired)
	return &cnpg.Synchronous{
		Method: "any", Number: standbys, DataDurability: string(durability),
		FailoverQuorum: durability == v1alpha1.DurabilityRequired,
	}
}

func setPods(c *cnpg.ClusterSpec, s Spec) {
	c.Affinity = cnpg.Affinity{NodeSelector: s.NodeSelector, Tolerations: s.Tolerations}
	if a := s.Affinity; a != nil {
		c.Affinity.NodeAffinity = a.NodeAffinity
		c.Affinity.PodAffinity, c.Affinity.PodAntiAffinity = a.PodAffinity, a.PodAntiAffinity
	}
	for _, spread := range s.TopologySpreadConstraints {
		spread.LabelSelector = cmp.Or(spread.LabelSelector, instances(s.name()))
		c.TopologySpreadConstraints = append(c.TopologySpreadConstraints, spread)
	}
	c.PriorityClassName = string(s.PriorityClassName)
	for _, secret := range s.ImagePullSecrets {
		c.ImagePullSecrets = append(c.ImagePullSecrets, cnpg.Reference{Name: string(secret.Name)})
	}
	if len(s.PodLabels) > 0 {
		c.InheritedMetadata = &cnpg.Metadata{Labels: s.PodLabels}
	}
	if a := s.ServiceAccount; a != nil && len(a.Annotations) > 0 {
		c.ServiceAccountTemplate = &cnpg.ServiceAccountTemplate{Metadata: cnpg.Metadata{Annotations: a.Annotations}}
	}
}

// instances selects the pods of a Cluster, without those of its Jobs.
func instances(cluster string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{cnpg.LabelCluster: cluster, cnpg.LabelPodRole: "instance"}}
}

// recovery returns how a new Cluster gets the data of another, which may keep Coder's under other names.
// archived is the Backup that the spec names, if that is in a folder of an object store.
func recovery(
	s Spec, model *cnpg.Bootstrap, archived *cnpg.Backup, folder string,
) (*cnpg.Bootstrap, []cnpg.ExternalCluster) {
	origin := sameNames(model)
	origin.Database = cmp.Or(s.Recovery.Database, origin.Database)
	origin.Owner = cmp.Or(s.Recovery.Owner, s.Recovery.Database, origin.Owner)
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

// sameNames returns an origin with the database and the user that another Cluster was made with.
func sameNames(model *cnpg.Bootstrap) *cnpg.Origin {
	b := ptr.Deref(model, cnpg.Bootstrap{})
	theirs := cmp.Or(b.InitDB, b.Recovery, b.PgBaseBackup, &cnpg.Origin{})
	return &cnpg.Origin{Database: cmp.Or(theirs.Database, owner), Owner: cmp.Or(theirs.Owner, owner)}
}
