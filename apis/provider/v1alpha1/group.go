package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Group is a set of users in an organization, with a quota. It needs a licence.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="GROUP",type=string,JSONPath=".spec.forProvider.name"
// +kubebuilder:printcolumn:name="MEMBERS",type=integer,JSONPath=".status.atProvider.memberCount"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Group struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec GroupSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status GroupStatus `json:"status,omitzero"`
}

// GroupParameters describe a group. What is unset is left as Coder has it.
// +kubebuilder:validation:XValidation:rule="[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1",message="set only one of organization, organizationRef and organizationSelector"
type GroupParameters struct {
	// Name in Coder, in which case matters. A change renames the group. Everyone is the group of all the
	// organization's members.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][^/]*$`
	Name string `json:"name"`

	// Organization by name or ID. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	OrganizationReferences `json:",inline"`

	// DisplayName is shown in place of the name.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	DisplayName *string `json:"displayName,omitempty"`

	// AvatarURL is a URL, or a path in Coder such as /emojis/1f680.png.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	AvatarURL *string `json:"avatarURL,omitempty"`

	// QuotaAllowance is the credits for workspaces that each member gets.
	// +kubebuilder:validation:Minimum=0
	// +optional
	QuotaAllowance *int32 `json:"quotaAllowance,omitempty"`

	// Members is the whole list: others are removed, except the owners of test workspaces and system users. It is not
	// applied to a group that group sync writes.
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Members *[]Member `json:"members,omitempty"`

	// AdoptExisting takes over a group of this name that someone else made.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// GroupObservation describes a group as Coder has it.
type GroupObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// OrganizationID is that of its organization.
	OrganizationID string `json:"organizationID,omitempty"`

	// Name in Coder.
	Name string `json:"name,omitempty"`

	// DisplayName in Coder.
	DisplayName string `json:"displayName,omitempty"`

	// AvatarURL in Coder.
	AvatarURL string `json:"avatarURL,omitempty"`

	// QuotaAllowance in Coder.
	QuotaAllowance int32 `json:"quotaAllowance,omitempty"`

	// Source is oidc if group sync made the group, and else user.
	Source string `json:"source,omitempty"`

	// MemberCount counts the members, without system users.
	MemberCount int32 `json:"memberCount,omitempty"`

	// Members are the first 1000 by name.
	// +kubebuilder:validation:MaxItems=1000
	Members []string `json:"members,omitempty"`
}

// GroupSpec is the desired state.
type GroupSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider GroupParameters `json:"forProvider"`
}

// GroupStatus is the observed state.
type GroupStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider GroupObservation `json:"atProvider,omitzero"`
}
