package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A ProvisionerKey lets external provisioners join an organization. The key is kept in the
// connection Secret, under the key key, and is replaced if lost.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="KEY",type=string,JSONPath=".spec.forProvider.name"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ProvisionerKey struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec ProvisionerKeySpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status ProvisionerKeyStatus `json:"status,omitzero"`
}

// ProvisionerKeyParameters describe a provisioner key. Coder can't edit a key, so a change of name,
// organization or tags replaces it.
// +kubebuilder:validation:XValidation:rule="[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1",message="set only one of organization, organizationRef and organizationSelector"
type ProvisionerKeyParameters struct {
	// Name in Coder, which stores it in lower case.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`
	// +kubebuilder:validation:XValidation:rule="!(self.lowerAscii() in ['built-in', 'user-auth', 'psk'])",message="Coder reserves the names built-in, user-auth and psk"
	Name string `json:"name"`

	// Organization by name or ID. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	OrganizationReferences `json:",inline"`

	// Tags of the provisioners that use this key.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Tags map[string]string `json:"tags,omitempty"`

	// AdoptExisting replaces a key of this name that someone else made, which stops its provisioners.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// ProvisionerKeyObservation describes a key as Coder has it.
type ProvisionerKeyObservation struct {
	// ID in Coder. It changes when the key is replaced.
	ID string `json:"id,omitempty"`

	// Observed describes the key while managementPolicies is [Observe].
	Observed *ObservedProvisionerKey `json:"observed,omitempty"`

	// Daemons are the provisioners that Coder has seen with this key in the last three minutes, by name, sorted.
	// +optional
	Daemons []string `json:"daemons,omitzero"`
}

// An ObservedProvisionerKey has what the spec of a managed key would tell.
type ObservedProvisionerKey struct {
	// Name in Coder.
	Name string `json:"name"`

	// Tags of the provisioners that use this key.
	Tags map[string]string `json:"tags,omitempty"`
}

// ProvisionerKeySpec is the desired state.
// +kubebuilder:validation:XValidation:rule="has(self.writeConnectionSecretToRef) || has(self.managementPolicies) && self.managementPolicies == ['Observe']",message="writeConnectionSecretToRef is required: Coder shows a key only once"
type ProvisionerKeySpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider ProvisionerKeyParameters `json:"forProvider"`
}

// ProvisionerKeyStatus is the observed state.
type ProvisionerKeyStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider ProvisionerKeyObservation `json:"atProvider,omitzero"`
}
