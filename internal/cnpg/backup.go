package cnpg

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/k8s"
)

// The kinds of backups.
var (
	Backups          = k8s.NewKind[Backup](apiVersion, "Backup")
	ScheduledBackups = k8s.NewKind[ScheduledBackup](apiVersion, "ScheduledBackup")
	ObjectStores     = k8s.NewKind[ObjectStore]("barmancloud.cnpg.io/v1", "ObjectStore")
)

// A Backup is one backup of a Cluster.
type Backup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   BackupSpec `json:"spec"`
	Status struct {
		Phase     string `json:"phase"`
		BackupID  string `json:"backupId"`
		StoppedAt string `json:"stoppedAt"`
		// MajorVersion is that of the PostgreSQL that wrote it, or 0 if CloudNativePG hasn't noted that.
		MajorVersion int `json:"majorVersion,omitempty"`
	} `json:"status,omitzero"`
}

// PhaseCompleted is that of a Backup that has succeeded.
const PhaseCompleted = "completed"

// TargetPrimary gives a backup that can be restored at once. One from a standby needs a file of the log that the
// primary may not archive for another five minutes.
const TargetPrimary = "primary"

// Completed reports whether the Backup exists and has succeeded.
func (b *Backup) Completed() bool { return b != nil && b.Status.Phase == PhaseCompleted }

// Failed reports whether the Backup exists and never will succeed.
func (b *Backup) Failed() bool {
	phases := []string{"failed", "walArchivingFailing", "invalid backup definition"}
	return b != nil && slices.Contains(phases, b.Status.Phase)
}

// BackupSpec says what is backed up, and how.
type BackupSpec struct {
	Cluster             Reference `json:"cluster"`
	Method              string    `json:"method"`
	PluginConfiguration *Plugin   `json:"pluginConfiguration,omitempty"`
	// Target is the instance that takes it. By default that is a standby, if there is one.
	Target string `json:"target,omitempty"`
}

// A ScheduledBackup makes Backups.
type ScheduledBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec ScheduledBackupSpec `json:"spec"`
}

// ScheduledBackupSpec says when Backups are made, and of what.
type ScheduledBackupSpec struct {
	BackupSpec `json:",inline"`

	Schedule  string `json:"schedule"`
	Immediate bool   `json:"immediate"`
	Suspend   bool   `json:"suspend"`
}

// An ObjectStore is where the Barman Cloud plugin keeps backups.
type ObjectStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec ObjectStoreSpec `json:"spec"`
}

// ObjectStoreSpec says where backups are kept, and for how long.
type ObjectStoreSpec struct {
	Configuration   StoreConfiguration `json:"configuration"`
	RetentionPolicy string             `json:"retentionPolicy,omitempty"`
	Sidecar         Sidecar            `json:"instanceSidecarConfiguration,omitzero"`
}

// Sidecar configures the container that the plugin adds to each instance. A change of it restarts the instances.
type Sidecar struct {
	Env       []corev1.EnvVar             `json:"env,omitempty"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

// StoreConfiguration holds the address and the credentials of one cloud.
type StoreConfiguration struct {
	DestinationPath string       `json:"destinationPath"`
	EndpointURL     string       `json:"endpointURL,omitempty"`
	EndpointCA      *Reference   `json:"endpointCA,omitempty"`
	S3              *Credentials `json:"s3Credentials,omitempty"`
	Google          *Credentials `json:"googleCredentials,omitempty"`
	Azure           *Credentials `json:"azureCredentials,omitempty"`
	Data            Upload       `json:"data"`
	WAL             Upload       `json:"wal"`
}

// Upload says how base backups or the write-ahead log are stored.
type Upload struct {
	Compression string `json:"compression,omitempty"`
	// ImmediateCheckpoint is for base backups only.
	ImmediateCheckpoint bool `json:"immediateCheckpoint,omitempty"`
}

// Credentials has the fields of all three clouds.
type Credentials struct {
	AccessKeyID            *Reference `json:"accessKeyId,omitempty"`
	SecretAccessKey        *Reference `json:"secretAccessKey,omitempty"`
	InheritFromIAMRole     bool       `json:"inheritFromIAMRole,omitempty"`
	ApplicationCredentials *Reference `json:"applicationCredentials,omitempty"`
	GKEEnvironment         bool       `json:"gkeEnvironment,omitempty"`
	ConnectionString       *Reference `json:"connectionString,omitempty"`
	InheritFromAzureAD     bool       `json:"inheritFromAzureAD,omitempty"`
}
