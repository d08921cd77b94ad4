package database

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	keyCluster       = plan.KeyPrefix + "database"
	keyRecord        = plan.KeyPrefix + "database-record"
	keyBackupStore   = plan.KeyPrefix + "backup-store"
	keyRecoveryStore = plan.KeyPrefix + "recovery-store"
	keySchedule      = plan.KeyPrefix + "backup-schedule-"
	keyUpgradeBackup = plan.KeyPrefix + "backup-before-"
	keyPodMonitor    = plan.KeyPrefix + "database-pod-monitor"
	keyNetworkPolicy = plan.KeyPrefix + "database-network-policy"

	// These start the keys of a Cluster that going back has made, and of its NetworkPolicy. Its name ends them.
	keyRevertedCluster = keyCluster + "-reverted-"
	keyRevertedPolicy  = keyNetworkPolicy + "-"

	// KeyScratch starts the keys of the objects that verify a backup or try an edit. They come and go by themselves.
	KeyScratch = plan.KeyPrefix + "scratch-"

	keyScratchCluster = KeyScratch + "cluster-"
	keyScratchJob     = KeyScratch + "job-"
	keyScratchPolicy  = KeyScratch + "network-policy-"
	keyScratchCoder   = KeyScratch + "coder-"

	// KeyEdit starts the keys of the scratch objects that try an edit, or see its restart through.
	KeyEdit = KeyScratch + "edit-"

	keyTrial        = KeyEdit + "trial-"
	keyTrialPod     = keyTrial + "deployment-"
	keyTrialCluster = keyTrial + "cluster-"
	keyTrialStore   = keyTrial + "store-"
	keyTrialPolicy  = keyTrial + "network-policy-"
	keyTrialTimer   = keyTrial + "timer-"
	keyRestartTimer = KeyEdit + "restart-timer-"
	keyReplacement  = KeyEdit + "replacement-"
)

const (
	// maxBackupName is the length of a label's value, since CloudNativePG puts a Backup's name in a label.
	maxBackupName = 63
	// maxScratchName leaves room for the Job that CloudNativePG names <cluster>-1-snapshot-recovery.
	maxScratchName = 43
)

// labelInstance has the control plane's name, on all objects of its database.
const labelInstance = "app.kubernetes.io/instance"

// ClusterFields are those of a spec's database that only a composed one can have.
var ClusterFields = []string{
	"instances", "storage", "walStorage", "imageName", "resources", "parameters", "synchronous", "metrics", "backup",
	"recovery", "revertTo", "nodeSelector", "tolerations", "affinity", "topologySpreadConstraints",
	"priorityClassName", "imagePullSecrets", "podLabels", "serviceAccount",
}

// A Spec describes the database of a control plane.
type Spec struct {
	v1alpha1.Database

	Workload  workload.Spec
	Suspended bool
	// Isolated asks for a NetworkPolicy.
	Isolated bool
	// FleetConfirmation is the upgrade that the platform team has confirmed for all users of its Composition.
	FleetConfirmation string
	// ManualApproval has every upgrade of Coder wait for the user's confirmation.
	ManualApproval bool
	// Rehearsals has the settings with which Coder is started on a restored backup.
	Rehearsals rehearsal.Spec
	// UserSet reports whether the user wrote a field of the composite's spec, rather than a Composition's defaults.
	UserSet func(path ...string) bool

	// cluster and source name the Cluster and the one that it clones, once Locate has found them.
	cluster, source string
	// leaving names the Cluster that Coder is going back from. The cluster is then the one that it is going to.
	leaving string
}

// Secret returns where the database's URL is, unless the user gives it as a variable.
func (s Spec) Secret() env.Use {
	if s.External != nil {
		return env.SecretKey(s.External.URLSecretRef.Name, cmp.Or(s.External.URLSecretRef.Key, "uri"))
	}
	return env.SecretKey(s.name()+"-app", "uri")
}

// ClonedFrom returns the name of the control plane whose database this one clones, or "".
func (s Spec) ClonedFrom() string {
	if r := s.Recovery; r != nil && r.ControlPlaneRef != nil {
		return string(r.ControlPlaneRef.Name)
	}
	return ""
}

// backupRef returns the name of the Backup to restore, or "".
func (s Spec) backupRef() string {
	if r := s.Recovery; r != nil && r.BackupRef != nil {
		return string(r.BackupRef.Name)
	}
	return ""
}

// name returns the name of the Cluster.
func (s Spec) name() string { return cmp.Or(s.cluster, s.backupStore()) }

// isReverted reports whether a Cluster has one of the names that going back gives this control plane.
func (s Spec) isReverted(cluster string) bool {
	return names.IsRevertedCluster(s.Workload.Composite.Name, cluster)
}

// stem starts the names of backups and scratch objects. The name of a reverted Cluster would leave no room for more.
func (s Spec) stem() string {
	if s.isReverted(s.name()) {
		return s.backupStore()
	}
	return s.name()
}

// clusterKey returns the key of one of the control plane's Clusters.
func (s Spec) clusterKey(cluster string) string {
	if s.isReverted(cluster) {
		return keyRevertedCluster + cluster
	}
	return keyCluster
}

// policyKey returns the key of the NetworkPolicy of one of the control plane's Clusters.
func (s Spec) policyKey(cluster string) string {
	if s.isReverted(cluster) {
		return keyRevertedPolicy + cluster
	}
	return keyNetworkPolicy
}

// backupStore returns the name of the ObjectStore that the Cluster archives to.
func (s Spec) backupStore() string { return names.Cluster(s.Workload.Composite.Name) }

// recoveryStore returns the name of the ObjectStore that the Cluster is restored from.
func (s Spec) recoveryStore() string { return s.backupStore() + "-source" }

// recordName returns the name of the ConfigMap that holds the Record of an external database.
func (s Spec) recordName() string { return names.Object(s.backupStore() + "-record") }

// archives reports whether backups go to an object store, rather than into volume snapshots or nowhere.
func (s Spec) archives() bool { return s.Backup != nil && s.Backup.ObjectStore != nil }

// restores reports whether the spec describes an object store to restore from.
func (s Spec) restores() bool { return s.Recovery != nil && s.Recovery.ObjectStore != nil }

// retains reports whether the data outlives the composite.
func (s Spec) retains() bool { return s.DeletionPolicy != v1alpha1.DeletionDelete }

// scraped reports whether Prometheus is to scrape the instances.
func (s Spec) scraped() bool { return s.Metrics != nil && ptr.Deref(s.Metrics.Enabled, false) }

// verifies reports whether each backup is to be restored once, to prove that it works.
func (s Spec) verifies() bool { return s.Backup != nil && ptr.Deref(s.Backup.Verify, false) }

// The schemes by which an object store's destination names its cloud.
const (
	schemeS3     = "s3"
	schemeGoogle = "gs"
	schemeAzure  = "https"
)

func schemeOf(store v1alpha1.ObjectStore) string {
	scheme, _, _ := strings.Cut(store.DestinationPath, "://")
	return scheme
}

// authorityOf returns where the certificate of a store's private authority is. It has no name if there is none.
func authorityOf(store v1alpha1.ObjectStore) env.Use {
	ref := store.EndpointCASecretRef
	if ref == nil {
		return env.Use{}
	}
	return env.SecretKey(ref.Name, ref.KeyOr("ca.crt"))
}

// standbys returns how many standbys each commit is to wait for.
func (s Spec) standbys() int32 {
	if s.Synchronous == nil {
		return 0
	}
	return ptr.Deref(s.Synchronous.Number, 1)
}

func (s Spec) upgradeBackupName(key string) string {
	return names.Bounded(s.stem()+"-before-"+names.Hash(key, string(s.Workload.Composite.UID)), maxBackupName)
}

func (s Spec) scratchName(id string) string {
	return names.Bounded(s.stem()+"-verify-"+id, maxScratchName)
}

func (s Spec) trialName(id string) string {
	return names.Bounded(s.stem()+"-trial-"+id, maxScratchName)
}

func (s Spec) restartName(id string) string {
	return names.Bounded(s.stem()+"-restart-"+id, maxScratchName)
}

// meta returns an object's metadata. It lacks the workload's labels, which would pass a database off as Coder.
func (s Spec) meta(name string) metav1.ObjectMeta {
	xr := s.Workload.Composite
	return xr.Meta(name, map[string]string{labelInstance: names.LabelValue(xr.Name)}, nil)
}

// data returns an object that lives as long as the data does.
func (s Spec) data(key string, obj k8s.Object) plan.Desired {
	return s.Workload.Composite.Data(key, obj, s.retains())
}
