package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ProviderConfigSpec says how to reach a Coder.
type ProviderConfigSpec struct {
	// URL of Coder, such as http://coder.coder.svc, with no path and no credentials.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^\s/@?#]+/?$`
	URL string `json:"url"`

	// TokenSecretRef holds an API token. Default key: token.
	TokenSecretRef SecretKeyReference `json:"tokenSecretRef"`

	// CABundleSecretRef holds PEM certificates to trust besides the system's. Default key: ca.crt.
	// +optional
	CABundleSecretRef *SecretKeyReference `json:"caBundleSecretRef,omitempty"`
}

// A ClusterSecretKeyReference names a key of a Secret in any namespace.
type ClusterSecretKeyReference struct {
	SecretKeyReference `json:",inline"`

	// Namespace of the Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
}

// ClusterProviderConfigSpec says how to reach a Coder, and who may.
type ClusterProviderConfigSpec struct {
	// URL of Coder, such as http://coder.coder.svc, with no path and no credentials.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://[^\s/@?#]+/?$`
	URL string `json:"url"`

	// TokenSecretRef holds an API token. Default key: token.
	TokenSecretRef ClusterSecretKeyReference `json:"tokenSecretRef"`

	// CABundleSecretRef holds PEM certificates to trust besides the system's. Default key: ca.crt.
	// +optional
	CABundleSecretRef *ClusterSecretKeyReference `json:"caBundleSecretRef,omitempty"`

	// Namespaces whose resources may use this configuration, and so act with its token. With none
	// listed it serves none.
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`
}

// A ProviderConfig connects the managed resources of its namespace to a Coder.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,provider,coder}
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=".spec.url"
// +kubebuilder:printcolumn:name="USERS",type=integer,JSONPath=".status.users"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says how to reach Coder.
	Spec ProviderConfigSpec `json:"spec"`

	// Status counts the resources that use this configuration.
	// +optional
	Status xpv2.ProviderConfigStatus `json:"status,omitzero"`
}

// A ClusterProviderConfig connects the managed resources of the namespaces that it lists to a Coder.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories={crossplane,provider,coder}
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=".spec.url"
// +kubebuilder:printcolumn:name="USERS",type=integer,JSONPath=".status.users"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type ClusterProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says how to reach Coder.
	Spec ClusterProviderConfigSpec `json:"spec"`

	// Status counts the resources that use this configuration.
	// +optional
	Status xpv2.ProviderConfigStatus `json:"status,omitzero"`
}
