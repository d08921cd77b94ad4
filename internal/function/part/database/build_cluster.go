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
	"github.com/coderplane/coderplane/internal/podreport"
)

const (
	// owner names both the database and its user.
	owner = "coder"
	// smartShutdownSeconds is how long PostgreSQL waits for its clients before it stops. Coder never hangs up, so with
	// CloudNativePG's default each restart would refuse connections for three minutes.
	smartShutdownSeconds = 5
)

func buildCluster(spec Spec, decided *Cluster, record Record) plan.Desired {
	class := ptr.Deref(spec.Storage, v1alpha1.Storage{}).StorageClassName
	cluster := &cnpg.Cluster{
		TypeMeta:   cnpg.Clusters.TypeMeta,
		ObjectMeta: spec.meta(spec.name()),
		Spec: cnpg.ClusterSpec{
			Instances:            decided.Instances,
			ImageName:            decided.ImageName,
			Storage:              cnpg.Storage{Size: decided.Size, StorageClass: string(class)},
			WALStorage:           decided.WAL,
			Resources:            spec.Resources,
			Bootstrap:            decided.Bootstrap,
			ExternalClusters:     decided.ExternalClusters,
			EnablePDB:            new(decided.Budget),
			SmartShutdownTimeout: smartShutdownSeconds,
			PostgreSQL: cnpg.PostgreSQL{
				Parameters:  spec.Parameters,
				Synchronous: synchronous(spec, decided.Standbys),
			},
		},
	}
	setPodFields(&cluster.Spec, spec)
	if decided.Hibernation != "" {
		cluster.Annotations = map[string]string{cnpg.AnnotationHibernation: decided.Hibernation}
	}
	if spec.archives() && decided.ServerName != "" {
		cluster.Spec.Plugins = archiver(spec.backupStore(), decided.ServerName)
	}
	if spec.Backup != nil && !spec.archives() {
		cluster.Spec.Backup = &cnpg.ClusterBackup{}
		cluster.Spec.Backup.VolumeSnapshot.ClassName = string(spec.Backup.VolumeSnapshot.ClassName)
	}

	desired := spec.data(spec.clusterKey(spec.name()), cluster)
	desired.Annotations = k8s.Merge(
		record.annotations(),
		annotation.Origin.With(decided.Origin),
		annotation.RestoredFrom.With(decided.RestoredFrom),
		annotation.Reverted.With(decided.Revert),
		annotation.Succession.With(decided.Succession),
		annotation.StoreEdits.With(decided.StoreEdits),
		annotation.Edits.With(&decided.Edits),
	)
	// The ID beside the folder is how a copy of the manifest is told from its original.
	if decided.ServerName != "" {
		maps.Copy(desired.Annotations, annotation.ServerName.With(decided.ServerName))
		maps.Copy(desired.Annotations, annotation.Database.With(decided.ID))
	}
	return desired
}

// archiver returns the plugins of a Cluster that archives its log to a folder of an ObjectStore.
func archiver(store, folder string) []cnpg.Plugin {
	plugin := *cnpg.Barman(store, folder)
	plugin.IsWALArchiver = true
	return []cnpg.Plugin{plugin}
}

func synchronous(spec Spec, standbys int32) *cnpg.Synchronous {
	if standbys == 0 {
		return nil
	}
	durability := cmp.Or(spec.Synchronous.DataDurability, v1alpha1.DurabilityRequired)
	return &cnpg.Synchronous{
		Method:         "any",
		Number:         standbys,
		DataDurability: string(durability),
		FailoverQuorum: durability == v1alpha1.DurabilityRequired,
	}
}

// setPodFields passes on the fields that are named as a pod's are, which CloudNativePG has in places of its own.
func setPodFields(cluster *cnpg.ClusterSpec, spec Spec) {
	cluster.Affinity = cnpg.Affinity{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if affinity := spec.Affinity; affinity != nil {
		cluster.Affinity.NodeAffinity = affinity.NodeAffinity
		cluster.Affinity.PodAffinity = affinity.PodAffinity
		cluster.Affinity.PodAntiAffinity = affinity.PodAntiAffinity
	}
	for _, spread := range spec.TopologySpreadConstraints {
		// A user needn't know CloudNativePG's labels to spread the instances.
		spread.LabelSelector = cmp.Or(spread.LabelSelector, instanceSelector(spec.name()))
		cluster.TopologySpreadConstraints = append(cluster.TopologySpreadConstraints, spread)
	}
	cluster.PriorityClassName = string(spec.PriorityClassName)
	for _, secret := range spec.ImagePullSecrets {
		cluster.ImagePullSecrets = append(cluster.ImagePullSecrets, cnpg.Reference{Name: string(secret.Name)})
	}
	cluster.InheritedMetadata = reported(cnpg.Metadata{Labels: spec.PodLabels})
	if account := spec.ServiceAccount; account != nil && len(account.Annotations) > 0 {
		metadata := cnpg.Metadata{Annotations: account.Annotations}
		cluster.ServiceAccountTemplate = &cnpg.ServiceAccountTemplate{Metadata: metadata}
	}
}

// reported adds the label by which the provider finds the pods of a Cluster. CloudNativePG restarts none for a label.
func reported(pods cnpg.Metadata) *cnpg.Metadata {
	pods.Labels = k8s.Merge(pods.Labels, map[string]string{podreport.LabelWanted: "true"})
	return &pods
}

// instanceSelector selects the pods of a Cluster, without those of its Jobs.
func instanceSelector(cluster string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{cnpg.LabelCluster: cluster, cnpg.LabelPodRole: "instance"}}
}
