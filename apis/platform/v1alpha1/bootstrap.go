package v1alpha1

// Bootstrap sets Coder up with nobody at the keyboard.
// +kubebuilder:validation:XValidation:rule="!has(self.adminGroups) || size(self.adminGroups) == 0 || !has(self.adminUsers) || !self.adminUsers.exists(u, has(u.loginType) && u.loginType == 'oidc') || has(self.enabled) && !self.enabled",message="Coder takes the roles of OIDC users from adminGroups alone: remove the adminUsers with loginType oidc, or adminGroups"
type Bootstrap struct {
	// Enabled set to false leaves /setup to a person. Default: true, once bootstrap is present.
	Enabled *bool `json:"enabled,omitempty"`

	// OperatorSecretRef holds `token`, or `email` and `password`, of an owner. It is needed only
	// where the database has an owner that coderplane didn't make.
	OperatorSecretRef *Reference `json:"operatorSecretRef,omitempty"`

	// AdminUsers are made owners. Someone removed from the list loses that role, and keeps their
	// account and workspaces.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=username
	AdminUsers []AdminUser `json:"adminUsers,omitempty"`

	// AdminGroups are OIDC groups whose members are owners. It needs oidc and a licence.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	AdminGroups []string `json:"adminGroups,omitempty"`
}

// On reports whether b is present and not turned off.
func (b *Bootstrap) On() bool {
	return b != nil && (b.Enabled == nil || *b.Enabled)
}

// The ways in which an administrator signs in.
const (
	LoginPassword = "password"
	LoginOIDC     = "oidc"
	LoginGitHub   = "github"
)

// An AdminUser is a person with the owner role.
type AdminUser struct {
	// Username in Coder: letters and digits, with single hyphens between them.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	Username string `json:"username"`

	// Email address. An account that exists is used only if username and email both match.
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Pattern=`^[^@\s]+@[^@\s]+$`
	Email string `json:"email"`

	// LoginType is password, oidc or github. A first password is generated into the Secret that
	// status.adminUsers names. Default: password.
	// +kubebuilder:validation:Enum=password;oidc;github
	LoginType string `json:"loginType,omitempty"`
}

// AdminUserStatus reports on an administrator.
type AdminUserStatus struct {
	// Username in Coder.
	Username string `json:"username"`

	// PasswordSecretName holds the first password, under the key `password`.
	PasswordSecretName string `json:"passwordSecretName,omitempty"`
}
