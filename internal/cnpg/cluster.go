package cnpg

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/k8s"
)

const apiVersion = "postgresql.cnpg.io/v1"

// Names that CloudNativePG gives a meaning.
const (
	AnnotationHibernation = "cnpg.io/hibernation"
	LabelCluster          = "cnpg.io/cluster"
	LabelPodRole          = "cnpg.io/podRole"
	LabelJobRole          = "cnpg.io/jobRole"
	LabelSchedule         = "cnpg.io/scheduled-backup"
	ConditionArchiving    = "ContinuousArchiving"
	BarmanPlugin          = "barman-cloud.cloudnative-pg.io"
)

// Clusters is the kind of a database.
var Clusters = k8s.NewKind[Cluster](apiVersion, "Cluster")

// A Cluster is a PostgreSQL primary and its standbys.
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   ClusterSpec   `json:"spec"`
	Status ClusterStatus `json:"status,omitzero"`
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
	// StopDelay is how many seconds it may take in all.
	StopDelay int32 `json:"stopDelay,omitempty"`

	WALStorage *Storage   `json:"walStorage,omitempty"`
	PostgreSQL PostgreSQL `json:"postgresql,omitzero"`

	Affinity                  Affinity                          `json:"affinity,omitzero"`
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	PriorityClassName         string                            `json:"priorityClassName,omitempty"`
	ImagePullSecrets          []Reference                       `json:"imagePullSecrets,omitempty"`
	InheritedMetadata         *Metadata                         `json:"inheritedMetadata,omitempty"`
	ServiceAccountTemplate    *ServiceAccountTemplate           `json:"serviceAccountTemplate,omitempty"`
	// PostgresUID is the user that the instances run as. CloudNativePG defaults it.
	PostgresUID *int64 `json:"postgresUID,omitempty"`
	// ServiceAccountName is that of one that exists. By default the Cluster gets its own.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
}

// PostgreSQL is the configuration of the server.
type PostgreSQL struct {
	Parameters  map[string]string `json:"parameters,omitempty"`
	Synchronous *Synchronous      `json:"synchronous,omitempty"`
}

// Synchronous says which standbys a commit waits for.
type Synchronous struct {
	Method         string `json:"method"`
	Number         int32  `json:"number"`
	DataDurability string `json:"dataDurability,omitempty"`
	// FailoverQuorum promotes no standby unless it is certain to have every acknowledged commit.
	FailoverQuorum bool `json:"failoverQuorum"`
}

// Required returns how many standbys a commit can't do without.
func (s *Synchronous) Required() int32 {
	if s == nil || s.DataDurability == "preferred" {
		return 0
	}
	return s.Number
}

// Affinity places the instances.
type Affinity struct {
	NodeSelector    map[string]string       `json:"nodeSelector,omitempty"`
	Tolerations     []corev1.Toleration     `json:"tolerations,omitempty"`
	NodeAffinity    *corev1.NodeAffinity    `json:"nodeAffinity,omitempty"`
	PodAffinity     *corev1.PodAffinity     `json:"additionalPodAffinity,omitempty"`
	PodAntiAffinity *corev1.PodAntiAffinity `json:"additionalPodAntiAffinity,omitempty"`
}

// Metadata is added to objects that CloudNativePG makes.
type Metadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ServiceAccountTemplate describes the Cluster's own ServiceAccount.
type ServiceAccountTemplate struct {
	Metadata Metadata `json:"metadata"`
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
	parameters := map[string]string{"barmanObjectName": store, "serverName": serverName}
	return &Plugin{Name: BarmanPlugin, Parameters: parameters}
}

// Folder returns the ObjectStore and the folder that the plugin archives to. Both are empty for another plugin.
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
