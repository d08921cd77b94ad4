package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Keys of a Token's Secret, named after the variables that the coder command reads.
const (
	KeyCoderURL          = "CODER_URL"
	KeyCoderSessionToken = "CODER_SESSION_TOKEN"
)

// AnnotationTokens is where a Token remembers which tokens it has handed out, and for which users. It holds no secret.
const AnnotationTokens = GroupName + "/tokens"

// A Token keeps a user's API token in the connection Secret, under the keys CODER_URL and
// CODER_SESSION_TOKEN. The token is replaced at half its life, or if it is lost.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="USER",type=string,JSONPath=".status.atProvider.username"
// +kubebuilder:printcolumn:name="EXPIRES",type=string,JSONPath=".status.atProvider.expiresAt"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Token struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec TokenSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status TokenStatus `json:"status,omitzero"`
}

// TokenParameters describe an API token. Coder can't edit one, so a change of user, lifetime or
// scopes replaces it.
// +kubebuilder:validation:XValidation:rule="[has(self.user), has(self.userRef), has(self.userSelector)].exists_one(x, x)",message="set exactly one of user, userRef and userSelector"
// +kubebuilder:validation:XValidation:rule="!has(self.overlap) || duration(self.overlap) + duration(self.overlap) <= (has(self.lifetime) ? duration(self.lifetime) : duration('168h'))",message="overlap must be at most half of lifetime"
type TokenParameters struct {
	// User as whom the token acts, by name or ID.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	User string `json:"user,omitempty"`

	UserReferences `json:",inline"`

	// Lifetime of each token, from 10m up to what Coder allows this user. Default: 168h, or that limit if it is lower.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('10m')",message="lifetime must be at least 10m: a mounted Secret takes a minute or so to change"
	// +optional
	Lifetime Duration `json:"lifetime,omitempty"`

	// Overlap is how long a replaced token goes on working, up to half its lifetime. Default: 1h, or a quarter of
	// its lifetime if that is less.
	// +optional
	Overlap Duration `json:"overlap,omitempty"`

	// Scopes narrow the user's rights, as template:read or coder:templates.author do. Default: coder:all.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9_]+:[a-z0-9_.*]+$`
	// +listType=set
	// +optional
	Scopes []string `json:"scopes,omitempty"`
}

// TokenObservation describes the current token as Coder has it.
type TokenObservation struct {
	// ID in Coder. It changes when the token is replaced.
	ID string `json:"id,omitempty"`

	// Name in Coder, as `coder tokens list` shows it.
	Name string `json:"name,omitempty"`

	// Username of the token's user.
	Username string `json:"username,omitempty"`

	// Scopes of the token, sorted.
	Scopes []string `json:"scopes,omitempty"`

	// RenewAt is when the token is replaced.
	RenewAt *metav1.Time `json:"renewAt,omitempty"`

	// ExpiresAt is when the token's lifetime ends. Coder 2.30 lets one that is in use live longer.
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// Replaced are the earlier tokens that are in their overlap, newest first.
	// +kubebuilder:validation:MaxItems=8
	Replaced []ReplacedToken `json:"replaced,omitempty"`
}

// A ReplacedToken still works, for whatever has not read the Secret again.
type ReplacedToken struct {
	// ID in Coder.
	ID string `json:"id"`

	// RevokeAt is when its overlap ends.
	RevokeAt metav1.Time `json:"revokeAt"`
}

// TokenSpec is the desired state.
// +kubebuilder:validation:XValidation:rule="has(self.writeConnectionSecretToRef) || (has(self.managementPolicies) && self.managementPolicies == ['Observe'])",message="writeConnectionSecretToRef is required: Coder shows an API token only once"
type TokenSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider TokenParameters `json:"forProvider"`
}

// TokenStatus is the observed state.
type TokenStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider TokenObservation `json:"atProvider,omitzero"`
}
