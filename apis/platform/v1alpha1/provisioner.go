package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A CoderProvisioner runs Terraform for Coder in pods of its own. Coder needs a licence for it.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=coder
// +kubebuilder:printcolumn:name="PHASE",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="APPLIED",type=string,JSONPath=".status.conditions[?(@.type=='ObjectsApplied')].status"
// +kubebuilder:printcolumn:name="REPLICAS",type=integer,JSONPath=".status.readyReplicas"
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=".status.controlPlaneURL"
type CoderProvisioner struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what should run.
	Spec CoderProvisionerSpec `json:"spec"`

	// Status says what runs.
	Status CoderProvisionerStatus `json:"status,omitempty"`
}

// CoderProvisionerSpec says what should run.
// +kubebuilder:validation:XValidation:rule="has(self.controlPlaneRef) != has(self.coderURL)",message="set exactly one of controlPlaneRef and coderURL"
// +kubebuilder:validation:XValidation:rule="!has(self.coderURL) || !(has(self.tags) || has(self.organizationName) || has(self.bootstrap))",message="an existing key fixes the tags and the organization: with coderURL, remove tags, organizationName and bootstrap"
type CoderProvisionerSpec struct {
	Workload `json:",inline"`

	// ControlPlaneRef names the control plane, or claim, in this namespace to work for. A key is made there.
	ControlPlaneRef *Reference `json:"controlPlaneRef,omitempty"`

	// CoderURL is the address of a Coder elsewhere. The key must be in key.secretName already.
	CoderURL URL `json:"coderURL,omitempty"`

	// Bootstrap gives credentials for making the key. Default: the control plane's operator access.
	Bootstrap *ProvisionerBootstrap `json:"bootstrap,omitempty"`

	// OrganizationName is the organization to work for. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	OrganizationName string `json:"organizationName,omitempty"`

	// Tags select the jobs to take. A change makes a new key, and drops the old one once its pods are gone.
	// +kubebuilder:validation:MaxProperties=64
	Tags map[string]string `json:"tags,omitempty"`

	// Key names the key and its Secret.
	Key *ProvisionerKey `json:"key,omitempty"`

	// RBAC sets what the provisioner may do in this namespace.
	RBAC *RBAC `json:"rbac,omitempty"`
}

// ProvisionerBootstrap gives credentials for making a key.
type ProvisionerBootstrap struct {
	// CredentialsSecretRef holds an API token that may manage provisioner keys. Default key: token.
	CredentialsSecretRef SecretKeyRef `json:"credentialsSecretRef"`
}

// ProvisionerKey names a key and its Secret.
type ProvisionerKey struct {
	// Name of the key in Coder. With tags or organizationName, a hash of each is appended. Default: the
	// name of this resource.
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name,omitempty"`

	// SecretName is the Secret that holds the key. Default: <name>-provisioner-key.
	SecretName ObjectName `json:"secretName,omitempty"`

	// SecretKey is the key's place in that Secret. Default: key.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	SecretKey string `json:"secretKey,omitempty"`
}

// CoderProvisionerStatus says what runs.
type CoderProvisionerStatus struct {
	WorkloadStatus `json:",inline"`

	// ControlPlaneURL is where the pods reach Coder.
	ControlPlaneURL string `json:"controlPlaneURL,omitempty"`

	// ProvisionerKeyName is the name of the key in Coder, if coderplane made it.
	ProvisionerKeyName string `json:"provisionerKeyName,omitempty"`

	// SecretRef holds the key that the pods use.
	SecretRef *SecretKeyRef `json:"secretRef,omitempty"`
}
