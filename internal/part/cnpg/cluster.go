// Package cnpg declares the few fields of CloudNativePG's kinds that coderplane sets or reads.
// Tests check what is composed from them against the real CRDs.
package cnpg

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/plan"
)

const apiVersion = "postgresql.cnpg.io/v1"

// Names that CloudNativePG gives a meaning.
const (
	AnnotationHibernation = "cnpg.io/hibernation"
	LabelCluster          = "cnpg.io/cluster"
	LabelSchedule         = "cnpg.io/scheduled-backup"
	BarmanPlugin          = "barman-cloud.cloudnative-pg.io"
)

// Clusters is the kind of a database.
var Clusters = plan.NewKind[Cluster](apiVersion, "Cluster")

// A Cluster is a PostgreSQL primary and its standbys.
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   ClusterSpec   `json:"spec"`
	Status ClusterStatus `json:"status,omitzero"`
}

// Serves reports whether clients can connect. Ready alone doesn't tell: it is true in hibernation,
// and false during a scale-up or a switchover.
func (c *Cluster) Serves() bool {
	if c == nil || c.DeletionTimestamp != nil || c.Status.ReadyInstances == 0 {
		return false
	}
	return c.Ready() || slices.Contains(c.Status.InstancesStatus.Healthy, c.Status.CurrentPrimary)
}

// Ready reports whether CloudNativePG has nothing left to do.
func (c *Cluster) Ready() bool { return meta.IsStatusConditionTrue(c.Status.Conditions, "Ready") }

// Restarts reports whether CloudNativePG has taken the primary down on purpose, to change it.
func (c *Cluster) Restarts() bool {
	return c != nil && slices.Contains([]string{
		"Primary instance is being restarted in-place", "Primary instance is being restarted without a switchover",
		"Switchover in progress", "Upgrading cluster", "Upgrading Postgres major version", "Applying configuration",
	}, c.Status.Phase)
}

// ClusterSpec is the desired state of a Cluster.
type ClusterSpec struct {
	Instances        int32                        `json:"instances"`
	ImageName        string                       `json:"imageName,omitempty"`
	Storage          Storage                      `json:"storage"`
	Resources        *corev1.ResourceRequirements `json:"resources,omitempty"`
	Bootstrap        *Bootstrap                   `json:"bootstrap,omitempty"`
	ExternalClusters []ExternalCluster            `json:"externalClusters,omitempty"`
	Plugins          []Plugin                     `json:"plugins,omitempty"`
	Backup           *ClusterBackup               `json:"backup,omitempty"`
	EnablePDB        *bool                        `json:"enablePDB,omitempty"`
	// SmartShutdownTimeout is how many seconds a stopping instance waits for its clients to leave.
	SmartShutdownTimeout int32 `json:"smartShutdownTimeout,omitempty"`
}

// ClusterStatus is the observed state of a Cluster.
type ClusterStatus struct {
	Conditions []metav1.Condition `json:"conditions"`
	Phase      string             `json:"phase"`
	// DanglingPVC are the volumes for which CloudNativePG has yet to make a pod.
	DanglingPVC     []string `json:"danglingPVC"`
	ReadyInstances  int32    `json:"readyInstances"`
	CurrentPrimary  string   `json:"currentPrimary"`
	InstancesStatus struct {
		Healthy []string `json:"healthy"`
	} `json:"instancesStatus"`
}

// Storage is the volume of each instance.
type Storage struct {
	Size         string `json:"size"`
	StorageClass string `json:"storageClass,omitempty"`
	// PVCTemplate is only read.
	PVCTemplate *corev1.PersistentVolumeClaimSpec `json:"pvcTemplate,omitempty"`
}

// Requested returns the size of the volume, in whichever field it is given.
func (s Storage) Requested() string {
	if s.Size != "" || s.PVCTemplate == nil {
		return s.Size
	}
	return s.PVCTemplate.Resources.Requests.Storage().String()
}

// Bootstrap says, in one of its fields, how a new Cluster gets its data.
type Bootstrap struct {
	InitDB       *Origin `json:"initdb,omitempty"`
	Recovery     *Origin `json:"recovery,omitempty"`
	PgBaseBackup *Origin `json:"pg_basebackup,omitempty"`
}

// An Origin has the fields of all three bootstrap methods.
type Origin struct {
	Database       string          `json:"database"`
	Owner          string          `json:"owner"`
	Source         string          `json:"source,omitempty"`
	Backup         *Reference      `json:"backup,omitempty"`
	RecoveryTarget *RecoveryTarget `json:"recoveryTarget,omitempty"`
}

// A RecoveryTarget is where the replay of the log stops.
type RecoveryTarget struct {
	BackupID        string `json:"backupID,omitempty"`
	TargetTime      string `json:"targetTime,omitempty"`
	TargetImmediate bool   `json:"targetImmediate,omitempty"`
}

// An ExternalCluster is a server or an archive that a Cluster can be made from.
type ExternalCluster struct {
	Name                 string            `json:"name"`
	ConnectionParameters map[string]string `json:"connectionParameters,omitempty"`
	SSLCert              *Reference        `json:"sslCert,omitempty"`
	SSLKey               *Reference        `json:"sslKey,omitempty"`
	SSLRootCert          *Reference        `json:"sslRootCert,omitempty"`
	Plugin               *Plugin           `json:"plugin,omitempty"`
}

// A Plugin extends the operator.
type Plugin struct {
	Name          string            `json:"name"`
	IsWALArchiver bool              `json:"isWALArchiver,omitempty"`
	Parameters    map[string]string `json:"parameters,omitempty"`
}

// Barman returns the Barman Cloud plugin for a folder in an ObjectStore.
func Barman(store, serverName string) *Plugin {
	return &Plugin{Name: BarmanPlugin, Parameters: map[string]string{"barmanObjectName": store, "serverName": serverName}}
}

// Folder returns what was given to Barman.
func (p *Plugin) Folder() (store, serverName string) {
	if p == nil || p.Name != BarmanPlugin {
		return "", ""
	}
	return p.Parameters["barmanObjectName"], p.Parameters["serverName"]
}

// ClusterBackup configures volume snapshots.
type ClusterBackup struct {
	VolumeSnapshot struct {
		ClassName string `json:"className,omitempty"`
	} `json:"volumeSnapshot"`
}

// A Reference names an object, or a key of a Secret.
type Reference struct {
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
}
