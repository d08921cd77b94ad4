package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SyncParameters are what each sync from the identity provider has. What is unset is left as Coder has it.
type SyncParameters struct {
	// Field is the OIDC claim to read. The sync is on while Coder has one.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Field *string `json:"field,omitempty"`

	// Mapping is the whole list of what the claim's values lead to.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=value
	// +optional
	Mapping *[]ClaimMapping `json:"mapping,omitempty"`

	// AdoptExisting takes over settings that someone else has made, in Coder or with the server's flags.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// A ClaimMapping says what a user gets whose claim has a value.
type ClaimMapping struct {
	// Value in the claim.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Value string `json:"value"`

	// To are groups, roles or organizations, by name or ID.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=255
	To []string `json:"to"`
}

// SyncObservation describes a sync as Coder has it.
type SyncObservation struct {
	// ID of the organization. For an OrganizationSync it is that of the default one.
	ID string `json:"id,omitempty"`

	// Field in Coder. The sync is off if there is none.
	Field string `json:"field,omitempty"`

	// Mapping has the first 1000 values in order.
	// +kubebuilder:validation:MaxItems=1000
	Mapping []ObservedMapping `json:"mapping,omitempty"`

	// RegexFilter of a GroupSync.
	RegexFilter string `json:"regexFilter,omitempty"`

	// AutoCreateMissingGroups of a GroupSync.
	AutoCreateMissingGroups bool `json:"autoCreateMissingGroups,omitempty"`

	// AssignDefault of an OrganizationSync.
	AssignDefault bool `json:"assignDefault,omitempty"`
}

// An ObservedMapping is an entry of a mapping, as Coder has it.
type ObservedMapping struct {
	// Value in the claim.
	Value string `json:"value"`

	// To has names, and the IDs of what no longer exists.
	To []string `json:"to,omitempty"`
}

// A GroupSync puts users in an organization's groups when they sign in with OIDC. It needs a licence. Deleting it
// turns the sync off.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="FIELD",type=string,JSONPath=".status.atProvider.field"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type GroupSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec GroupSyncSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status GroupSyncStatus `json:"status,omitzero"`
}

// GroupSyncParameters describe the sync of groups.
// +kubebuilder:validation:XValidation:rule="[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1",message="set only one of organization, organizationRef and organizationSelector"
type GroupSyncParameters struct {
	// Organization by name or ID. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	OrganizationReferences `json:",inline"`
	SyncParameters         `json:",inline"`

	// RegexFilter is a regular expression in Go's syntax. Values that don't match it are ignored.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	RegexFilter *string `json:"regexFilter,omitempty"`

	// AutoCreateMissingGroups makes a group for each value that has neither a mapping nor a group of its name.
	// +optional
	AutoCreateMissingGroups *bool `json:"autoCreateMissingGroups,omitempty"`
}

// GroupSyncSpec is the desired state.
type GroupSyncSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider GroupSyncParameters `json:"forProvider"`
}

// GroupSyncStatus is the observed state.
type GroupSyncStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider SyncObservation `json:"atProvider,omitzero"`
}

// A RoleSync gives users roles in an organization when they sign in with OIDC. It needs a licence. Deleting it turns
// the sync off.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="FIELD",type=string,JSONPath=".status.atProvider.field"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type RoleSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec RoleSyncSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status RoleSyncStatus `json:"status,omitzero"`
}

// RoleSyncParameters describe the sync of roles.
// +kubebuilder:validation:XValidation:rule="[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1",message="set only one of organization, organizationRef and organizationSelector"
type RoleSyncParameters struct {
	// Organization by name or ID. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	OrganizationReferences `json:",inline"`
	SyncParameters         `json:",inline"`
}

// RoleSyncSpec is the desired state.
type RoleSyncSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider RoleSyncParameters `json:"forProvider"`
}

// RoleSyncStatus is the observed state.
type RoleSyncStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider SyncObservation `json:"atProvider,omitzero"`
}

// An OrganizationSync puts users in organizations when they sign in with OIDC. A Coder has one. It needs a licence.
// Deleting it turns the sync off.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="FIELD",type=string,JSONPath=".status.atProvider.field"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type OrganizationSync struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec OrganizationSyncSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status OrganizationSyncStatus `json:"status,omitzero"`
}

// OrganizationSyncParameters describe the sync of organizations.
type OrganizationSyncParameters struct {
	SyncParameters `json:",inline"`

	// AssignDefault keeps every user in the default organization. It is true in a new Coder.
	// +optional
	AssignDefault *bool `json:"assignDefault,omitempty"`
}

// OrganizationSyncSpec is the desired state.
type OrganizationSyncSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider OrganizationSyncParameters `json:"forProvider"`
}

// OrganizationSyncStatus is the observed state.
type OrganizationSyncStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider SyncObservation `json:"atProvider,omitzero"`
}
