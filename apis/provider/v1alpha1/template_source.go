package v1alpha1

// A GitSource is a folder of a Git repository.
type GitSource struct {
	// URL of the repository: https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH. It holds no password.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	URL string `json:"url"`

	// Ref is a branch, a tag or a whole commit ID. Default: the repository's default branch.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Ref string `json:"ref,omitempty"`

	// Path is the template's folder. Local modules outside it are packed with it. Default: the top.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Path string `json:"path,omitempty"`

	// CredentialsSecretRef names a Secret with the keys that Flux reads: username, password and ca.crt for HTTPS,
	// or identity, known_hosts and the identity's password for SSH.
	// +optional
	CredentialsSecretRef *Reference `json:"credentialsSecretRef,omitempty"`

	// Interval is how often the ref is looked up: 10s or more. Default: 1m.
	// +optional
	Interval Duration `json:"interval,omitempty"`
}

// An OCISource is a folder of an image, or of an artifact such as those that Flux pushes.
type OCISource struct {
	// Image is REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@DIGEST.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Image string `json:"image"`

	// Path is the template's folder. Local modules outside it are packed with it. Default: the top.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Path string `json:"path,omitempty"`

	// PullSecretRef names a Secret with the key .dockerconfigjson, ca.crt or both.
	// +optional
	PullSecretRef *Reference `json:"pullSecretRef,omitempty"`

	// Interval is how often the tag is looked up: 10s or more. Default: 1m.
	// +optional
	Interval Duration `json:"interval,omitempty"`
}
