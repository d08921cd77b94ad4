package v1alpha1

import corev1 "k8s.io/api/core/v1"

// A DeletionPolicy says what deleting a control plane does to its data.
// +kubebuilder:validation:Enum=Retain;Delete
type DeletionPolicy string

// The deletion policies.
const (
	DeletionRetain DeletionPolicy = "Retain"
	DeletionDelete DeletionPolicy = "Delete"
)

// Database configures Coder's PostgreSQL: a CloudNativePG Cluster, or one of your own.
// +kubebuilder:validation:XValidation:rule="!has(self.external) || !(has(self.instances) || has(self.storage) || has(self.walStorage) || has(self.imageName) || has(self.resources) || has(self.synchronous) || has(self.metrics) || has(self.backup) || has(self.recovery) || has(self.revertTo) || has(self.affinity) || has(self.priorityClassName) || has(self.serviceAccount) || has(self.parameters) && size(self.parameters) > 0 || has(self.nodeSelector) && size(self.nodeSelector) > 0 || has(self.tolerations) && size(self.tolerations) > 0 || has(self.topologySpreadConstraints) && size(self.topologySpreadConstraints) > 0 || has(self.imagePullSecrets) && size(self.imagePullSecrets) > 0 || has(self.podLabels) && size(self.podLabels) > 0)",message="two database sources: with external, remove all other fields but deletionPolicy"
type Database struct {
	// Instances of PostgreSQL: one primary, and standbys. Default: 1, or what an adopted Cluster has.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	Instances *int32 `json:"instances,omitempty"`

	// Storage of each instance.
	Storage *Storage `json:"storage,omitempty"`

	// WALStorage gives the write-ahead log a volume of its own. Once it has one, it keeps it.
	WALStorage *Storage `json:"walStorage,omitempty"`

	// ImageName of PostgreSQL. A higher major version waits for a backup, or else for a confirmation. Default: the
	// image that runs; at first, CloudNativePG's default.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S+$`
	ImageName string `json:"imageName,omitempty"`

	// Resources of each instance.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Parameters of PostgreSQL, each as a string, such as max_connections: "200". Those that CloudNativePG fixes are
	// refused.
	// +kubebuilder:validation:MaxProperties=256
	Parameters map[string]string `json:"parameters,omitempty"`

	// Synchronous has each commit wait for standbys, so that a failover loses none.
	Synchronous *Synchronous `json:"synchronous,omitempty"`

	DatabasePods `json:",inline"`

	// Metrics has the Prometheus Operator scrape the instances.
	Metrics *DatabaseMetrics `json:"metrics,omitempty"`

	// DeletionPolicy is Retain, which keeps the data for the next control plane of this name, or
	// Delete, which deletes it with this one. An external database is never deleted. Default: Retain.
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// Backup takes backups on a schedule, and one before each upgrade of Coder or of PostgreSQL's major version.
	Backup *Backup `json:"backup,omitempty"`

	// Recovery fills a new database from a backup or from another control plane.
	Recovery *Recovery `json:"recovery,omitempty"`

	// RevertTo goes back to a backup of this database. The backup is restored into another Cluster while Coder serves,
	// and Coder is then switched to that. The present Cluster stays until you delete it. To remove this field after the
	// switch changes nothing.
	RevertTo *Revert `json:"revertTo,omitempty"`

	// External uses a database that you run, so that none is composed.
	External *ExternalDatabase `json:"external,omitempty"`
}

// DatabasePods holds the fields of the database's pods.
type DatabasePods struct {
	// NodeSelector of the instances.
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations of the instances.
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Affinity of the instances, beside CloudNativePG's preference for a node each.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// TopologySpreadConstraints of the instances. One with no labelSelector counts this database's.
	// +kubebuilder:validation:MaxItems=16
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// PriorityClassName of the instances.
	PriorityClassName ObjectName `json:"priorityClassName,omitempty"`

	// ImagePullSecrets name the Secrets that open the registry of PostgreSQL's image.
	// +kubebuilder:validation:MaxItems=64
	ImagePullSecrets []Reference `json:"imagePullSecrets,omitempty"`

	// PodLabels are added to the pods, and to all else that CloudNativePG makes for the database.
	// +kubebuilder:validation:MaxProperties=128
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// ServiceAccount that the instances run as. It has the name of the Cluster.
	ServiceAccount *DatabaseServiceAccount `json:"serviceAccount,omitempty"`
}

// DatabaseServiceAccount configures the identity of the database's pods.
type DatabaseServiceAccount struct {
	// Annotations are added to the ServiceAccount, for instance to bind the cloud role that writes backups.
	// +kubebuilder:validation:MaxProperties=128
	Annotations map[string]string `json:"annotations,omitempty"`
}

// A DataDurability says what a commit does while too few standbys are up.
// +kubebuilder:validation:Enum=required;preferred
type DataDurability string

// The durabilities, as CloudNativePG spells them.
const (
	DurabilityRequired  DataDurability = "required"
	DurabilityPreferred DataDurability = "preferred"
)

// Synchronous configures synchronous replication.
type Synchronous struct {
	// Number of standbys that must have a commit before it is acknowledged. It must be below instances, and 0
	// waits for none. Default: 1.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=31
	Number *int32 `json:"number,omitempty"`

	// DataDurability is required, under which writes wait while too few standbys are up, or preferred, under
	// which they go on, and may be lost. Default: required.
	DataDurability DataDurability `json:"dataDurability,omitempty"`
}

// DatabaseMetrics configures the scraping of PostgreSQL's metrics.
type DatabaseMetrics struct {
	// Enabled composes a PodMonitor.
	Enabled *bool `json:"enabled,omitempty"`

	// Labels are added to the PodMonitor, so that a Prometheus selects it.
	// +kubebuilder:validation:MaxProperties=128
	Labels map[string]string `json:"labels,omitempty"`

	// Interval between scrapes, such as 30s. Default: that of the Prometheus.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^[0-9]+(ms|s|m|h)$`
	Interval string `json:"interval,omitempty"`
}

// Storage configures a database volume.
type Storage struct {
	// Size of the volume, such as 20Gi. It can only grow. Default: 5Gi.
	// +kubebuilder:validation:MaxLength=20
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]*(\.[0-9]+)?(Mi|Gi|Ti|M|G|T)$`
	// +kubebuilder:validation:XValidation:rule="!isQuantity(self) || !quantity(self).isLessThan(quantity(oldSelf))",message="storage cannot shrink: keep the size or raise it"
	Size string `json:"size,omitempty"`

	// StorageClassName of the volume. Default: the cluster's default class.
	StorageClassName ObjectName `json:"storageClassName,omitempty"`
}

// ExternalDatabase points to a PostgreSQL that you run.
type ExternalDatabase struct {
	// URLSecretRef holds its postgres:// URL. Connect directly, not through a pooler: Coder uses
	// LISTEN and NOTIFY. Default key: uri.
	URLSecretRef SecretKeyRef `json:"urlSecretRef"`
}

// Backup configures scheduled backups, to either an object store or volume snapshots.
// +kubebuilder:validation:XValidation:rule="!(has(self.objectStore) && has(self.volumeSnapshot))",message="set either objectStore or volumeSnapshot, not both"
// +kubebuilder:validation:XValidation:rule="!(has(self.retention) && has(self.volumeSnapshot))",message="CloudNativePG does not prune volume snapshots: remove retention, or use objectStore"
type Backup struct {
	// Enabled set to false takes no backup, whatever the Composition's defaults. Default: true.
	Enabled *bool `json:"enabled,omitempty"`

	// Schedule in cron form, in UTC: five fields, or six with seconds first. Default: "0 2 * * *".
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// Retention is how far back an object store can restore, in days, weeks or months: 30d, 4w or
	// 6m. Default: all backups are kept.
	// +kubebuilder:validation:MaxLength=8
	// +kubebuilder:validation:XValidation:rule="self.matches('^[1-9][0-9]*[dwm]$')",message="give days, weeks or months, such as 30d, 4w or 6m"
	Retention string `json:"retention,omitempty"`

	// ObjectStore takes base backups and archives the write-ahead log. It needs the Barman Cloud plugin.
	ObjectStore *ObjectStore `json:"objectStore,omitempty"`

	// VolumeSnapshot takes snapshots of the volumes. It needs a CSI driver that can.
	VolumeSnapshot *VolumeSnapshot `json:"volumeSnapshot,omitempty"`

	// Verify restores each new backup into a scratch Cluster, checks that it holds Coder's schema and users, and
	// removes it again. The condition BackupVerified gives the result. Default: false.
	Verify *bool `json:"verify,omitempty"`

	// VerifyTimeoutSeconds is the longest that the restore and the check may take together. Default: 3600.
	// +kubebuilder:validation:Minimum=60
	// +kubebuilder:validation:Maximum=86400
	VerifyTimeoutSeconds *int64 `json:"verifyTimeoutSeconds,omitempty"`
}

// Checksums say when the client of an S3 store adds a checksum to a request, and asks for one in the answer.
// +kubebuilder:validation:Enum=WhenRequired;WhenSupported
type Checksums string

// The two settings of Amazon's client.
const (
	ChecksumsWhenRequired  Checksums = "WhenRequired"
	ChecksumsWhenSupported Checksums = "WhenSupported"
)

// An ObjectStore is a folder in S3, Google Cloud Storage or Azure Blob Storage.
type ObjectStore struct {
	// DestinationPath is the folder: s3://bucket/path, gs://bucket/path, or Azure's https:// URL.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^(s3|gs|https)://\S+$`
	DestinationPath string `json:"destinationPath"`

	// EndpointURL of a store that speaks S3 but isn't Amazon's.
	EndpointURL URL `json:"endpointURL,omitempty"`

	// EndpointCASecretRef holds the certificate of the private authority that signed the store's, for S3 or Azure.
	// Default key: ca.crt.
	EndpointCASecretRef *SecretKeyRef `json:"endpointCASecretRef,omitempty"`

	// Region of an S3 store that refuses a request which is signed for another, such as fr-par.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?$`
	Region string `json:"region,omitempty"`

	// Checksums is WhenRequired, which most stores that speak S3 need, or WhenSupported, which a bucket with Object
	// Lock needs. Default: WhenRequired for a new endpointURL, and otherwise WhenSupported.
	Checksums Checksums `json:"checksums,omitempty"`

	// CredentialsSecretRef holds ACCESS_KEY_ID and ACCESS_SECRET_KEY for S3, APPLICATION_CREDENTIALS
	// for Google, or CONNECTION_STRING for Azure. Default: the cloud identity of the database's pods.
	CredentialsSecretRef *Reference `json:"credentialsSecretRef,omitempty"`

	// SidecarResources are those of the container that the Barman Cloud plugin adds to each instance. Default: a
	// request or a limit for each that database.resources has, and no higher than that.
	SidecarResources *corev1.ResourceRequirements `json:"sidecarResources,omitempty"`
}

// VolumeSnapshot configures backups by volume snapshot.
type VolumeSnapshot struct {
	// ClassName of the snapshots. Default: the cluster's default class.
	ClassName ObjectName `json:"className,omitempty"`
}

// Recovery says where a new database gets its data. It counts only when the database is made.
// +kubebuilder:validation:XValidation:rule="[has(self.backupRef), has(self.objectStore), has(self.controlPlaneRef)].filter(x, x).size() == 1",message="set exactly one of backupRef, objectStore and controlPlaneRef"
// +kubebuilder:validation:XValidation:rule="!has(self.targetTime) || has(self.objectStore)",message="a point in time needs the archived log: use objectStore, or remove targetTime"
type Recovery struct {
	// BackupRef names a CloudNativePG Backup in this namespace. The data is restored as it was at its end.
	BackupRef *Reference `json:"backupRef,omitempty"`

	// ObjectStore holds the backups to restore.
	ObjectStore *ObjectStoreSource `json:"objectStore,omitempty"`

	// ControlPlaneRef clones the running database of another control plane, or claim, in this namespace.
	ControlPlaneRef *Reference `json:"controlPlaneRef,omitempty"`

	// TargetTime restores the data as it was then, in RFC 3339. Default: the latest.
	// +kubebuilder:validation:Format=date-time
	TargetTime string `json:"targetTime,omitempty"`

	// Database that holds Coder's data in the backup. An adopted Cluster may have another, such as app. Default: coder,
	// or that of a clone's source.
	// +kubebuilder:validation:MaxLength=63
	Database string `json:"database,omitempty"`

	// Owner is the user of that database. Default: its name.
	// +kubebuilder:validation:MaxLength=63
	Owner string `json:"owner,omitempty"`

	// Promote makes the copy a real Coder. Until then it has no provisioner, no workspace rights and
	// no routes, because it would stop and delete the original's workspaces.
	Promote *bool `json:"promote,omitempty"`
}

// Revert says which backup to go back to, and from where.
type Revert struct {
	// BackupRef names a CloudNativePG Backup of this control plane, such as status.database.upgradeBackup.
	BackupRef Reference `json:"backupRef"`

	// FromCluster is the Cluster to leave, status.database.clusterName. It ties the edit to one occasion, so that an
	// earlier manifest never takes Coder back again. Default: the control plane's first Cluster.
	FromCluster ObjectName `json:"fromCluster,omitempty"`
}

// An ObjectStoreSource is one database's archive in an object store.
type ObjectStoreSource struct {
	ObjectStore `json:",inline"`

	// ServerName is the archive's folder under destinationPath: the source's status.database.serverName.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ServerName string `json:"serverName"`

	// BackupID picks a base backup: a Backup's status.backupId, or a folder under base. Without targetTime, the
	// data is restored as it was at that backup's end.
	// +kubebuilder:validation:MaxLength=64
	BackupID string `json:"backupID,omitempty"`
}

// DatabaseStatus reports on the database.
type DatabaseStatus struct {
	// ID tells the database that Coder runs on from any other. It holds no secret.
	ID string `json:"id,omitempty"`

	// ClusterName is that of the composed Cluster. Its pods and volume claims have it as the label cnpg.io/cluster.
	ClusterName string `json:"clusterName,omitempty"`

	// KeptClusters are those that going back has left behind. Coder doesn't use them, and they stay until you delete them.
	KeptClusters []string `json:"keptClusters,omitempty"`

	// ServerName is the folder of this database's backups in the object store. A restore needs it.
	ServerName string `json:"serverName,omitempty"`

	// LastBackup is the name of the latest Backup that succeeded.
	LastBackup string `json:"lastBackup,omitempty"`

	// LastBackupTime is when that backup ended, in RFC 3339.
	LastBackupTime string `json:"lastBackupTime,omitempty"`

	// LastVerifiedBackup is the name of the latest Backup that was restored and found whole.
	LastVerifiedBackup string `json:"lastVerifiedBackup,omitempty"`

	// LastVerifiedBackupTime is when that backup ended, in RFC 3339.
	LastVerifiedBackupTime string `json:"lastVerifiedBackupTime,omitempty"`

	// UpgradeBackup is the one before the last upgrade, of Coder or of PostgreSQL.
	UpgradeBackup *BackupStatus `json:"upgradeBackup,omitempty"`

	// Copy is true while the database is a recovery that has not been promoted.
	Copy bool `json:"copy,omitempty"`
}

// BackupStatus has what it takes to restore a backup, even once its Backup is gone.
type BackupStatus struct {
	// Name of the Backup, for revertTo.backupRef.
	Name string `json:"name"`

	// Time is when it ended, in RFC 3339.
	Time string `json:"time,omitempty"`

	// ServerName is its folder, if it is in an object store.
	ServerName string `json:"serverName,omitempty"`

	// BackupID tells it from the others in that folder.
	BackupID string `json:"backupID,omitempty"`

	// Image of the Coder that ran on its data.
	Image string `json:"image,omitempty"`

	// ImageName of the PostgreSQL that wrote it.
	ImageName string `json:"imageName,omitempty"`
}
