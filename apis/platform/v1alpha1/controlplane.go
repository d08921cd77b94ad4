package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	providerv1 "github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A CoderControlPlane is a Coder server with its database, administrators and templates.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=coder
// +kubebuilder:printcolumn:name="PHASE",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="APPLIED",type=string,JSONPath=".status.conditions[?(@.type=='ObjectsApplied')].status"
// +kubebuilder:printcolumn:name="REPLICAS",type=integer,JSONPath=".status.readyReplicas"
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=".status.accessURL"
type CoderControlPlane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what should run. An empty one gives one server and one database instance.
	Spec CoderControlPlaneSpec `json:"spec,omitempty"`

	// Status says what runs.
	Status CoderControlPlaneStatus `json:"status,omitempty"`
}

// CoderControlPlaneSpec says what should run.
// +kubebuilder:validation:XValidation:rule="!has(self.database) || !(has(self.database.external) || has(self.database.instances) || has(self.database.storage) || has(self.database.imageName) || has(self.database.resources) || has(self.database.backup) || has(self.database.recovery)) || !has(self.extraEnv) || !self.extraEnv.exists(e, e.name == 'CODER_PG_CONNECTION_URL' && (has(e.valueFrom) || (has(e.value) && size(e.value) > 0)))",message="two database sources: remove either database or CODER_PG_CONNECTION_URL in extraEnv",fieldPath=".database"
// +kubebuilder:validation:XValidation:rule="!has(self.database) || !(has(self.database.external) || has(self.database.instances) || has(self.database.storage) || has(self.database.imageName) || has(self.database.resources) || has(self.database.backup) || has(self.database.recovery)) || !has(self.extraArgs) || !self.extraArgs.exists(a, a == '--postgres-url' || a.startsWith('--postgres-url='))",message="two database sources: remove either database or --postgres-url in extraArgs",fieldPath=".database"
// +kubebuilder:validation:XValidation:rule="!has(self.licenseSecretRef) || !has(self.bootstrap) || !has(self.bootstrap.enabled) || self.bootstrap.enabled",message="a licence is uploaded by bootstrap: set bootstrap.enabled to true, or remove licenseSecretRef",fieldPath=".licenseSecretRef"
type CoderControlPlaneSpec struct {
	Workload `json:",inline"`
	Address  `json:",inline"`

	// Database of Coder. None is composed if extraEnv, envFrom or extraArgs gives a database URL.
	Database *Database `json:"database,omitempty"`

	// Bootstrap makes the first owner and the administrators. Without it, the first visitor of
	// /setup becomes the owner, so visit that through a port-forward.
	Bootstrap *Bootstrap `json:"bootstrap,omitempty"`

	// PublishWithoutOwner set to true opens the route, NodePort or LoadBalancer before Coder has an
	// owner, so that the first stranger to visit can become one. Default: false.
	PublishWithoutOwner *bool `json:"publishWithoutOwner,omitempty"`

	// LicenseSecretRef holds a Coder licence. It needs bootstrap. Default key: license.
	LicenseSecretRef *SecretKeyRef `json:"licenseSecretRef,omitempty"`

	// OIDC configures single sign-on.
	OIDC *OIDC `json:"oidc,omitempty"`

	// ExternalAuth lists the services that workspaces can sign in to.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=id
	ExternalAuth []ExternalAuth `json:"externalAuth,omitempty"`

	// Templates are imported into Coder. They need bootstrap. One removed from the list stays in Coder.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:XValidation:rule="[has(self.files), has(self.configMapRef), has(self.git), has(self.oci)].exists_one(x, x)",message="set exactly one of files, configMapRef, git and oci"
	// +listType=atomic
	Templates []providerv1.TemplateParameters `json:"templates,omitempty"`

	// Suspended stops Coder and hibernates its database, keeping the data.
	Suspended *bool `json:"suspended,omitempty"`

	// Rollout says how the pods are replaced after an edit.
	Rollout *Rollout `json:"rollout,omitempty"`

	// RBAC sets what Coder may do in this namespace.
	RBAC *RBAC `json:"rbac,omitempty"`

	// NetworkPolicy limits who reaches the database.
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`

	// EnvUseClusterAccessURL set to false refuses to fall back on the in-cluster Service as the
	// public URL. Default: true.
	EnvUseClusterAccessURL *bool `json:"envUseClusterAccessURL,omitempty"`
}

// NetworkPolicy limits who reaches a composed database. The cluster's network must enforce such policies.
type NetworkPolicy struct {
	// Enabled lets only Coder, CloudNativePG and a clone in, and with database.metrics anyone to the metrics port.
	Enabled *bool `json:"enabled,omitempty"`
}

// The strategies of a rollout.
const (
	StrategyRollingUpdate = "RollingUpdate"
	StrategyRecreate      = "Recreate"
)

// Rollout says how a server that serves is replaced.
type Rollout struct {
	// Strategy RollingUpdate lets each old pod serve until its successor is ready. Recreate stops the
	// old pods first, for where a second pod can't run. Another version or database always stops them
	// first. Default: RollingUpdate.
	// +kubebuilder:validation:Enum=RollingUpdate;Recreate
	Strategy string `json:"strategy,omitempty"`

	// Preflight set to false stops the old pods for another version or database without a rehearsal.
	// Default: true.
	Preflight *bool `json:"preflight,omitempty"`

	// Rehearsal says how the new pod is tried on a copy of its data, while the old one serves.
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`

	// Approval Manual has an upgrade wait after its rehearsal, until the annotation
	// coder.com/confirm-upgrade names the version. Default: Automatic.
	// +kubebuilder:validation:Enum=Automatic;Manual
	Approval string `json:"approval,omitempty"`

	// Rollback has no effect.
	//
	// Deprecated: The old pod serves until its successor is ready, so nothing needs to be rolled back.
	Rollback *bool `json:"rollback,omitempty"`

	// BuildWaitSeconds is the longest that an old pod which must stop first goes on serving because its
	// provisioners are busy. It needs bootstrap. 0 doesn't wait. Default: 900.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=86400
	BuildWaitSeconds *int32 `json:"buildWaitSeconds,omitempty"`
}

// ApprovalManual has a person pick the hour of an upgrade.
const ApprovalManual = "Manual"

// A Rehearsal starts Coder on a copy of its database, in a pod that has a PostgreSQL of its own. A backup is
// verified in the same way, and with the same settings.
type Rehearsal struct {
	// CopyData set to false starts the new version on an empty database instead. That finds a wrong image or
	// setting, but no migration that fails on your data. Default: true.
	CopyData *bool `json:"copyData,omitempty"`

	// ImageName of the PostgreSQL that holds the copy. Its major version must be at least that of the database.
	// Default: the image of a composed database, and for your own CloudNativePG's image of PostgreSQL 18.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S+$`
	ImageName string `json:"imageName,omitempty"`

	// Size of the copy's volume. Default: that of a composed database, and 10Gi for your own.
	// +kubebuilder:validation:MaxLength=12
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]{0,5}(Mi|Gi|Ti|M|G|T)$`
	Size string `json:"size,omitempty"`

	// StorageClassName of that volume. Default: that of a composed database, or else the cluster's default class.
	StorageClassName ObjectName `json:"storageClassName,omitempty"`

	// Sidecars names those among initContainers that also run beside the copy. Leave out any that brings traffic to its
	// pod, such as a tunnel. Default: none, or all if the database's URL leads to the pod itself.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	Sidecars []ObjectName `json:"sidecars,omitempty"`

	// Resources of that PostgreSQL, and of the container that fills it. Default: requests of 100m and 256Mi, with
	// limits of 1 and 1Gi where Coder has limits.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// A RehearsalStatus describes a rehearsal that has passed.
type RehearsalStatus struct {
	// Image of the Coder that was tried.
	Image string `json:"image"`

	// CopiedData is false if it was tried on an empty database.
	CopiedData bool `json:"copiedData"`

	// MigrationMilliseconds is how long its migration took on the copy. Expect Coder to be down for that long, and
	// for a restart.
	MigrationMilliseconds int64 `json:"migrationMilliseconds"`
}

// CoderControlPlaneStatus says what runs.
type CoderControlPlaneStatus struct {
	WorkloadStatus `json:",inline"`
	AddressStatus  `json:",inline"`

	// Initializers are the steps of bootstrap that have not completed yet. Ready waits for them.
	// +optional
	Initializers []string `json:"initializers"`

	// OperatorTokenSecretRef holds the API token of the owner that automation uses.
	OperatorTokenSecretRef *SecretKeyRef `json:"operatorTokenSecretRef,omitempty"`

	// AdminUsers says where each administrator's first password is.
	AdminUsers []AdminUserStatus `json:"adminUsers,omitempty"`

	// Database reports on the database and its backups.
	Database *DatabaseStatus `json:"database,omitempty"`

	// LastRehearsal is the last one that passed before an upgrade, or before a move to another database.
	LastRehearsal *RehearsalStatus `json:"lastRehearsal,omitempty"`
}
