package v1alpha1

// ReasonManagedBySync means that the spec sets a list which Coder's sync from the identity provider writes.
const ReasonManagedBySync = "ManagedBySync"

// MaxListed is the most entries that a status shows of a list of members, grants or mappings.
const MaxListed = 1000

// A Member names a user in a list.
// +kubebuilder:validation:XValidation:rule="has(self.user) != has(self.userRef)",message="set one of user and userRef"
type Member struct {
	// User by name or ID.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	User string `json:"user,omitempty"`

	// UserRef names a User.
	// +optional
	UserRef *Reference `json:"userRef,omitempty"`
}
