package v1alpha1

import "k8s.io/apimachinery/pkg/types"

// Annotations that the provider reads or writes.
const (
	// AnnotationRegenerateToken on a ProxyRegistration asks for a new token, once for each value.
	AnnotationRegenerateToken = GroupName + "/regenerate-token"
	// AnnotationRetryImport on a Template imports content that failed again, once for each value.
	AnnotationRetryImport = GroupName + "/retry-import"
	// AnnotationRetryTest on a Template repeats tests that failed, and an update that was refused, once for each
	// value.
	AnnotationRetryTest = GroupName + "/retry-test"
	// AnnotationAwaitIdle on an OperatorAccess has it watch the server's own provisioners until they are idle, once for
	// each value, and for no longer than the duration in AnnotationAwaitIdleTimeout.
	AnnotationAwaitIdle        = GroupName + "/await-idle"
	AnnotationAwaitIdleTimeout = GroupName + "/await-idle-timeout"
	// AnnotationUploaded lists the licences that a License uploaded, and so may remove.
	AnnotationUploaded = GroupName + "/uploaded"
	// AnnotationWrittenBy marks a Secret or ConfigMap that outlives its resource. The value is KIND/NAME.
	AnnotationWrittenBy = GroupName + "/written-by"
	// AnnotationUserID is on a User's generated Secret, with the ID of the account that the password was made for.
	AnnotationUserID = GroupName + "/user-id"
	// AnnotationObserved is on a User that has only looked at someone else's account, with that account's ID.
	AnnotationObserved = GroupName + "/observed"
	// AnnotationCreating records that the provider asked Coder to create the named object, so that
	// it knows the object for its own after a crash.
	AnnotationCreating = GroupName + "/creating"
	// AnnotationDeployment records which Coder has a resource's object, so that a revocation waits for that one. The
	// value is DEPLOYMENT-ID/OBJECT-ID.
	AnnotationDeployment = GroupName + "/deployment"
	// AnnotationWaiting is on a ConfigMap with revocations, and says why they have not been carried out.
	AnnotationWaiting = GroupName + "/waiting"
	// AnnotationDeed is on a ConfigMap in the provider's namespace, and lists the objects that a resource has owned.
	AnnotationDeed = GroupName + "/deed"
)

// LabelRevocation marks a ConfigMap with the revocations that deleted resources have left. The value is their kind.
const LabelRevocation = GroupName + "/revocation"

// LabelDeed marks a ConfigMap that has AnnotationDeed. The value is the resource's kind.
const LabelDeed = GroupName + "/deed"

// Keys of the Secrets that the provider writes, and default keys of those that it reads.
const (
	KeyToken          = "token"
	KeyUsername       = "username"
	KeyEmail          = "email"
	KeyPassword       = "password"
	KeyLicense        = "license"
	KeyCABundle       = "ca.crt"
	KeyProvisionerKey = "key"
	KeyValue          = "value"
	KeyURL            = "url"
)

// A Reference names an object in the resource's own namespace.
type Reference struct {
	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// A SecretKeyReference names a key of a Secret in the resource's own namespace. White space around
// the value is ignored.
type SecretKeyReference struct {
	// Name of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// Key in the Secret. The field that holds this reference names the default.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}

// A SecretOwner is an object in the same namespace with which a Secret is deleted.
type SecretOwner struct {
	// APIVersion of the owner.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`

	// Kind of the owner.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// Name of the owner.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// UID of the owner.
	UID types.UID `json:"uid"`
}
