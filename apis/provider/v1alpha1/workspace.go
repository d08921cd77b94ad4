package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Workspace is someone's workspace in Coder. Each edit of the spec is acted on once, and what the owner or Coder's
// schedule does later stands, unless enforce lists the field.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="OWNER",type=string,JSONPath=".status.atProvider.user"
// +kubebuilder:printcolumn:name="WORKSPACE",type=string,JSONPath=".spec.forProvider.name"
// +kubebuilder:printcolumn:name="STATUS",type=string,JSONPath=".status.atProvider.status"
// +kubebuilder:printcolumn:name="VERSION",type=string,JSONPath=".status.atProvider.templateVersion"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Workspace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec WorkspaceSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status WorkspaceStatus `json:"status,omitzero"`
}

// AnnotationApplied on a Workspace records which values of its spec have been acted on, and the build that the
// provider has asked for.
const AnnotationApplied = GroupName + "/applied"

// Reasons of a Workspace that isn't ready.
const (
	// ReasonBuilding means that a build of the workspace is under way.
	ReasonBuilding = "Building"
	// ReasonBuildFailed means that the workspace's last build failed or was cancelled.
	ReasonBuildFailed = "BuildFailed"
	// ReasonAgentNotReady means that an agent isn't connected, still runs its scripts, or has an unhealthy app.
	ReasonAgentNotReady = "AgentNotReady"
	// ReasonAgentFailed means that a startup script of an agent failed.
	ReasonAgentFailed = "AgentFailed"
	// ReasonStopped means that running is true, and that a person or Coder has stopped the workspace since.
	ReasonStopped = "Stopped"
	// ReasonStarted means that running is false, and that a person or Coder has started the workspace since.
	ReasonStarted = "Started"
	// ReasonDeleted means that a person or Coder has deleted the workspace.
	ReasonDeleted = "Deleted"
	// ReasonExternalAuthRequired means that the owner has yet to sign in to a service that the template requires.
	ReasonExternalAuthRequired = "ExternalAuthRequired"
)

// WorkspaceParameters describe a workspace. Its name, owner and template can't be changed from here.
// +kubebuilder:validation:XValidation:rule="[has(self.user), has(self.userRef), has(self.userSelector)].exists_one(x, x)",message="set exactly one of user, userRef and userSelector"
// +kubebuilder:validation:XValidation:rule="[has(self.template), has(self.templateRef), has(self.templateSelector)].exists_one(x, x)",message="set exactly one of template, templateRef and templateSelector"
// +kubebuilder:validation:XValidation:rule="[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1",message="set at most one of organization, organizationRef and organizationSelector"
type WorkspaceParameters struct {
	// Name in Coder: letters and digits, with single hyphens between them.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	Name string `json:"name"`

	// User is the owner, by username or ID.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	User string `json:"user,omitempty"`

	UserReferences `json:",inline"`

	// Template by name or ID.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Template string `json:"template,omitempty"`

	TemplateReferences `json:",inline"`

	// Organization in which to look for the template's name, by name or ID. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	OrganizationReferences `json:",inline"`

	// TemplateVersion pins the workspace to a version, by name or ID, and a template's rollout then skips it. Absent,
	// the workspace is made from the active version, and only its owner or a rollout updates it. A workspace is moved to
	// the version once the Template has rehearsed that update.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+([_.-][a-zA-Z0-9]+)*$`
	// +optional
	TemplateVersion string `json:"templateVersion,omitempty"`

	// ApprovedVersion is the name of a version to which templateVersion may move the workspace with no rehearsal, even
	// if that destroys its volumes.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	ApprovedVersion string `json:"approvedVersion,omitempty"`

	// Parameters are values of the template's parameters, by name. Others are left alone. A change builds the workspace
	// again. Coder shows the values, so they can't be secrets.
	// +kubebuilder:validation:MaxProperties=128
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`

	// Running starts or stops the workspace. Absent, that is left alone, and a stopped workspace is Ready too. Coder
	// starts every new workspace.
	// +optional
	Running *bool `json:"running,omitempty"`

	// AutostartSchedule is when Coder starts the workspace, such as "CRON_TZ=Europe/Berlin 30 8 * * 1-5"; the empty
	// string is never. Absent, it is left alone.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	AutostartSchedule *string `json:"autostartSchedule,omitempty"`

	// TTL is how long the workspace runs before Coder stops it, in whole minutes, such as 8h; 0h is for ever. Absent, it
	// starts as the template's, and is left alone.
	// +optional
	TTL Duration `json:"ttl,omitempty"`

	// Enforce lists the fields whose values are restored whenever the owner or Coder changes them. With running, a
	// workspace that was deleted is also made again.
	// +kubebuilder:validation:MaxItems=5
	// +listType=set
	// +optional
	Enforce []WorkspaceField `json:"enforce,omitempty"`

	// DeletionPolicy set to Delete deletes the workspace and its volumes with this resource. Default: Retain.
	// +optional
	DeletionPolicy WorkspaceDeletionPolicy `json:"deletionPolicy,omitempty"`

	// AdoptExisting takes over the owner's workspace of this name, if it has this template.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// A WorkspaceField is a field that can be enforced.
// +kubebuilder:validation:Enum=running;templateVersion;parameters;autostartSchedule;ttl
type WorkspaceField string

// The fields that can be enforced.
const (
	FieldRunning           WorkspaceField = "running"
	FieldTemplateVersion   WorkspaceField = "templateVersion"
	FieldParameters        WorkspaceField = "parameters"
	FieldAutostartSchedule WorkspaceField = "autostartSchedule"
	FieldTTL               WorkspaceField = "ttl"
)

// A WorkspaceDeletionPolicy says what becomes of a workspace when its resource is deleted.
// +kubebuilder:validation:Enum=Retain;Delete
type WorkspaceDeletionPolicy string

// The deletion policies of a workspace.
const (
	WorkspaceRetain WorkspaceDeletionPolicy = "Retain"
	WorkspaceDelete WorkspaceDeletionPolicy = "Delete"
)

// WorkspaceObservation describes a workspace as Coder has it.
type WorkspaceObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// Name in Coder.
	Name string `json:"name,omitempty"`

	// User is the owner's username.
	User string `json:"user,omitempty"`

	// Template is the template's name.
	Template string `json:"template,omitempty"`

	// TemplateVersion is the name of the last build's version.
	TemplateVersion string `json:"templateVersion,omitempty"`

	// Outdated is true if that isn't the active version.
	Outdated bool `json:"outdated,omitempty"`

	// Status is pending, starting, running, stopping, stopped, failed, canceling, canceled, deleting or deleted.
	Status string `json:"status,omitempty"`

	// BuildNumber counts the workspace's builds.
	BuildNumber int32 `json:"buildNumber,omitempty"`

	// BuildReason is what caused the last build, such as initiator, autostart or autostop.
	BuildReason string `json:"buildReason,omitempty"`

	// AutostartSchedule is when Coder starts the workspace.
	AutostartSchedule string `json:"autostartSchedule,omitempty"`

	// TTL is how long the workspace runs before Coder stops it.
	TTL string `json:"ttl,omitempty"`

	// PendingUpdate is the move to templateVersion that the Template is asked to rehearse.
	PendingUpdate *PendingUpdate `json:"pendingUpdate,omitempty"`
}

// A PendingUpdate is a move of a workspace from one version of its template to another.
type PendingUpdate struct {
	// TemplateID is the template's ID in Coder.
	TemplateID string `json:"templateID"`

	// From is the name of the version that the workspace is on.
	From string `json:"from"`

	// FromID is that version's ID.
	FromID string `json:"fromID"`

	// To is the name of the version that it is to move to.
	To string `json:"to"`

	// ToID is that version's ID.
	ToID string `json:"toID"`
}

// WorkspaceSpec is the desired state.
type WorkspaceSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider WorkspaceParameters `json:"forProvider"`
}

// WorkspaceStatus is the observed state.
type WorkspaceStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider WorkspaceObservation `json:"atProvider,omitzero"`
}
