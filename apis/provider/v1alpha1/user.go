package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A User is an account in Coder. One that someone else made is left alone, unless adoptExisting is set or the
// external name has its ID. The connection Secret gets the keys username, email, url and, if it is known, password.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="USERNAME",type=string,JSONPath=".spec.forProvider.username"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type User struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec UserSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status UserStatus `json:"status,omitzero"`
}

// The ways in which a user signs in.
const (
	LoginPassword = "password"
	LoginOIDC     = "oidc"
	LoginGitHub   = "github"
)

// UserParameters describe an account.
// +kubebuilder:validation:XValidation:rule="!has(self.passwordSecretRef) || !has(self.generatedPasswordSecretName)",message="set passwordSecretRef or generatedPasswordSecretName, not both"
type UserParameters struct {
	// Username: letters and digits, with single hyphens between them.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	Username string `json:"username"`

	// Email address. Coder can't change it once the account exists. It is required unless managementPolicies is [Observe].
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Pattern=`^[^@\s]+@[^@\s]+$`
	// +optional
	Email string `json:"email,omitempty"`

	// Name is the person's full name. Absent, it is left to them.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Name string `json:"name,omitempty"`

	// LoginType is password, oidc or github. It counts only at creation, since only the person can
	// convert their account. Default: password.
	// +kubebuilder:validation:Enum=password;oidc;github
	// +optional
	LoginType string `json:"loginType,omitempty"`

	// Roles are the site-wide roles, such as owner or template-admin. Absent leaves them alone; an
	// empty list removes all.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=64
	// +optional
	Roles *[]string `json:"roles,omitempty"`

	// Suspended keeps the person from signing in. Absent leaves it alone.
	// +optional
	Suspended *bool `json:"suspended,omitempty"`

	// PasswordSecretRef holds the first password. Later changes, here or in Coder, are not drift.
	// Default key: password.
	// +optional
	PasswordSecretRef *SecretKeyReference `json:"passwordSecretRef,omitempty"`

	// GeneratedPasswordSecretName is a Secret to write a generated first password to, with the keys
	// username, email and password. It is not written for an account that exists already.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	GeneratedPasswordSecretName string `json:"generatedPasswordSecretName,omitempty"`

	// SecretOwner is an object with which the generated Secret is deleted. Absent, it has no owner.
	// +optional
	SecretOwner *SecretOwner `json:"secretOwner,omitempty"`

	// AdoptExisting takes over an account that someone else made, if username and email both match. It is then
	// deleted with this resource, as the management policies allow.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// UserObservation describes an account as Coder has it.
type UserObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// Observed describes the account while managementPolicies is [Observe].
	Observed *ObservedUser `json:"observed,omitempty"`

	// Status is active, dormant (not signed in yet, or for long) or suspended.
	Status string `json:"status,omitempty"`

	// LoginType is how the person signs in.
	LoginType string `json:"loginType,omitempty"`

	// Roles are the site-wide roles, sorted.
	Roles []string `json:"roles,omitempty"`

	// PasswordSecretName is the generated Secret, if it holds this account's first password.
	PasswordSecretName string `json:"passwordSecretName,omitempty"`
}

// An ObservedUser has what the spec of a managed account would tell.
type ObservedUser struct {
	// Username in Coder.
	Username string `json:"username"`

	// Email address.
	Email string `json:"email,omitempty"`

	// Name is the person's full name.
	Name string `json:"name,omitempty"`
}

// UserSpec is the desired state.
// +kubebuilder:validation:XValidation:rule="has(self.forProvider.email) || has(self.managementPolicies) && self.managementPolicies == ['Observe']",message="forProvider.email is required, unless managementPolicies is [Observe]"
type UserSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider UserParameters `json:"forProvider"`
}

// UserStatus is the observed state.
type UserStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider UserObservation `json:"atProvider,omitzero"`
}
