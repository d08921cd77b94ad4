package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An Organization is one of Coder's, with its members and their roles. It needs a licence. One that has content is
// never deleted, and neither is the default one.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="ORGANIZATION",type=string,JSONPath=".spec.forProvider.name"
// +kubebuilder:printcolumn:name="MEMBERS",type=integer,JSONPath=".status.atProvider.memberCount"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Organization struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec OrganizationSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status OrganizationStatus `json:"status,omitzero"`
}

// OrganizationParameters describe an organization. What is unset is left as Coder has it.
type OrganizationParameters struct {
	// Name in Coder. A change renames the organization.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +kubebuilder:validation:XValidation:rule="!(self in ['default', 'new', 'create'])",message="Coder reserves the names default, new and create"
	Name string `json:"name"`

	// DisplayName is shown in place of the name.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	DisplayName string `json:"displayName,omitempty"`

	// Description of the organization.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Description *string `json:"description,omitempty"`

	// Icon is a URL, or a path in Coder such as /emojis/1f680.png.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Icon *string `json:"icon,omitempty"`

	// Members is the whole list: others are removed, except the provider's own user, the owners of test workspaces
	// and system users. It is not applied while organization sync is on.
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Members *[]OrganizationMember `json:"members,omitempty"`

	// AdoptExisting takes over an organization of this name that someone else made.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// An OrganizationMember is a user with roles in an organization.
type OrganizationMember struct {
	Member `json:",inline"`

	// Roles in the organization, such as organization-admin. Unset leaves them alone. They are not applied while
	// role sync is on.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=64
	// +optional
	Roles *[]string `json:"roles,omitempty"`
}

// OrganizationObservation describes an organization as Coder has it.
type OrganizationObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// Name in Coder.
	Name string `json:"name,omitempty"`

	// DisplayName in Coder.
	DisplayName string `json:"displayName,omitempty"`

	// Description in Coder.
	Description string `json:"description,omitempty"`

	// Icon in Coder.
	Icon string `json:"icon,omitempty"`

	// IsDefault is true for Coder's default organization.
	IsDefault bool `json:"isDefault,omitempty"`

	// MemberCount counts the members, without system users.
	MemberCount int32 `json:"memberCount,omitempty"`

	// Members are the first 1000 by name.
	// +kubebuilder:validation:MaxItems=1000
	Members []ObservedMember `json:"members,omitempty"`
}

// An ObservedMember is a member of an organization, as Coder has it.
type ObservedMember struct {
	// User by name.
	User string `json:"user"`

	// Roles in the organization, sorted.
	Roles []string `json:"roles,omitempty"`
}

// OrganizationSpec is the desired state.
type OrganizationSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider OrganizationParameters `json:"forProvider"`
}

// OrganizationStatus is the observed state.
type OrganizationStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider OrganizationObservation `json:"atProvider,omitzero"`
}
