package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A ProxyRegistration registers a workspace proxy with Coder, and keeps its token in the connection
// Secret, under the key token. Ready doesn't depend on the proxy's health.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="HEALTH",type=string,JSONPath=".status.atProvider.health"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ProxyRegistration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec ProxyRegistrationSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status ProxyRegistrationStatus `json:"status,omitzero"`
}

// When a proxy's token is regenerated.
const (
	RegenerateWhenLost  = "WhenLost"
	RegenerateOnRequest = "OnRequest"
)

// ProxyRegistrationParameters describe a workspace proxy.
type ProxyRegistrationParameters struct {
	// Name in Coder: letters and digits, with single hyphens between them, and not primary.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +kubebuilder:validation:XValidation:rule="self.lowerAscii() != 'primary'",message="Coder reserves the name primary"
	Name string `json:"name"`

	// DisplayName is what people see. Absent, it starts as the name and is then left alone.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	DisplayName string `json:"displayName,omitempty"`

	// Icon is a URL, or a path on Coder. Absent, it starts as a globe and is then left alone.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Icon string `json:"icon,omitempty"`

	// RegenerateToken is WhenLost, to replace a token that is missing or refused, or OnRequest, for a
	// proxy whose token is copied elsewhere. In both, each new value of the annotation
	// coder.m.crossplane.io/regenerate-token makes a new token. Default: WhenLost.
	// +kubebuilder:validation:Enum=WhenLost;OnRequest
	// +optional
	RegenerateToken string `json:"regenerateToken,omitempty"`

	// AdoptExisting takes over a proxy of this name that someone else registered.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// ProxyRegistrationObservation describes a proxy as Coder sees it.
type ProxyRegistrationObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// Observed describes the proxy while managementPolicies is [Observe].
	Observed *ObservedProxy `json:"observed,omitempty"`

	// Health is ok, unreachable, unhealthy, unregistered or unknown.
	Health string `json:"health,omitempty"`

	// URL that the running proxy reported.
	URL string `json:"url,omitempty"`

	// HandledRequest is the last value of the regenerate-token annotation that was acted on.
	HandledRequest string `json:"handledRequest,omitempty"`

	// TokenFingerprint changes when the stored token does.
	TokenFingerprint string `json:"tokenFingerprint,omitempty"`
}

// An ObservedProxy has what the spec of a managed proxy would tell.
type ObservedProxy struct {
	// Name in Coder.
	Name string `json:"name"`

	// DisplayName is what people see.
	DisplayName string `json:"displayName,omitempty"`
}

// ProxyRegistrationSpec is the desired state.
// +kubebuilder:validation:XValidation:rule="has(self.writeConnectionSecretToRef) || has(self.managementPolicies) && self.managementPolicies == ['Observe']",message="writeConnectionSecretToRef is required: Coder shows a token only once"
type ProxyRegistrationSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider ProxyRegistrationParameters `json:"forProvider"`
}

// ProxyRegistrationStatus is the observed state.
type ProxyRegistrationStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider ProxyRegistrationObservation `json:"atProvider,omitzero"`
}
