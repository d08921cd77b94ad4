package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A WorkspaceProxy relays workspace traffic near its users. Coder needs a licence for it.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=coder
// +kubebuilder:printcolumn:name="PHASE",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="APPLIED",type=string,JSONPath=".status.conditions[?(@.type=='ObjectsApplied')].status"
// +kubebuilder:printcolumn:name="REPLICAS",type=integer,JSONPath=".status.readyReplicas"
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=".status.accessURL"
type WorkspaceProxy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what should run.
	Spec WorkspaceProxySpec `json:"spec"`

	// Status says what runs.
	Status WorkspaceProxyStatus `json:"status,omitempty"`
}

// WorkspaceProxySpec says what should run.
// +kubebuilder:validation:XValidation:rule="[has(self.proxySessionTokenSecretRef), has(self.bootstrap), has(self.controlPlaneRef)].filter(x, x).size() == 1",message="set exactly one of proxySessionTokenSecretRef, bootstrap and controlPlaneRef"
type WorkspaceProxySpec struct {
	Workload `json:",inline"`
	Address  `json:",inline"`

	// DerpOnly relays connections to workspaces, but serves no workspace apps.
	DerpOnly *bool `json:"derpOnly,omitempty"`

	// PrimaryAccessURL is where the proxy reaches Coder. It is needed with proxySessionTokenSecretRef.
	// Browser terminals work only if it is the URL that people use. Default: bootstrap.coderURL, or
	// the public URL of controlPlaneRef; with derpOnly, its in-cluster URL.
	PrimaryAccessURL URL `json:"primaryAccessURL,omitempty"`

	// ProxySessionTokenSecretRef holds the token of a proxy that is registered already. Default key: token.
	ProxySessionTokenSecretRef *SecretKeyRef `json:"proxySessionTokenSecretRef,omitempty"`

	// Bootstrap registers the proxy with any Coder, using an owner's token.
	Bootstrap *ProxyBootstrap `json:"bootstrap,omitempty"`

	// ControlPlaneRef registers the proxy with a control plane, or claim, in this namespace, which
	// must have bootstrap on.
	ControlPlaneRef *Reference `json:"controlPlaneRef,omitempty"`
}

// ProxyBootstrap says how a proxy registers itself.
type ProxyBootstrap struct {
	// CoderURL is where Coder's API is reached. Needed.
	CoderURL URL `json:"coderURL,omitempty"`

	// CredentialsSecretRef holds an owner's API token. Default key: token.
	CredentialsSecretRef SecretKeyRef `json:"credentialsSecretRef"`

	// CABundleSecretRef holds the certificate authorities of coderURL, as PEM. The provider and the pods trust
	// them. Default key: ca.crt.
	CABundleSecretRef *SecretKeyRef `json:"caBundleSecretRef,omitempty"`

	// ProxyName in Coder. Default: derived from the name of this resource.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +kubebuilder:validation:XValidation:rule="self.lowerAscii() != 'primary'",message="Coder keeps the name primary for itself: choose another"
	ProxyName string `json:"proxyName,omitempty"`

	// DisplayName that people see. Default: the proxy's name.
	// +kubebuilder:validation:MaxLength=64
	DisplayName string `json:"displayName,omitempty"`

	// Icon that people see, as a URL or a path such as /emojis/1f30d.png.
	// +kubebuilder:validation:MaxLength=256
	Icon string `json:"icon,omitempty"`

	// GeneratedTokenSecretName is where the proxy's token is stored. If you make this Secret
	// yourself, with a token, it is used as it is. Default: <name>-proxy-token.
	GeneratedTokenSecretName ObjectName `json:"generatedTokenSecretName,omitempty"`
}

// WorkspaceProxyStatus says what runs.
type WorkspaceProxyStatus struct {
	WorkloadStatus `json:",inline"`
	AddressStatus  `json:",inline"`

	// Registered is true once coderplane has registered the proxy and stored its token.
	// +optional
	Registered bool `json:"registered"`

	// ProxyTokenSecretRef holds the token that the pods use.
	ProxyTokenSecretRef *SecretKeyRef `json:"proxyTokenSecretRef,omitempty"`
}
