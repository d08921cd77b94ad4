package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Template is a Coder template. Each change of its content makes one new version, which becomes
// active once its import has succeeded.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="TEMPLATE",type=string,JSONPath=".spec.forProvider.name"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Template struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec TemplateSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status TemplateStatus `json:"status,omitzero"`
}

// Limits on a template's content.
const (
	MaxTemplateFiles = 256
	MaxTemplateBytes = 1 << 20
)

// TemplateParameters describe a template.
// +kubebuilder:validation:XValidation:rule="has(self.files) != has(self.configMapRef)",message="set exactly one of files and configMapRef"
type TemplateParameters struct {
	// Name in Coder: letters and digits, with single hyphens between them.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	Name string `json:"name"`

	// Organization by name or ID. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	// DisplayName is what people see. Absent, it is left alone.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	DisplayName string `json:"displayName,omitempty"`

	// Description of the template. Absent, it is left alone.
	// +kubebuilder:validation:MaxLength=127
	// +optional
	Description string `json:"description,omitempty"`

	// Icon is a URL, or a path on Coder such as /icon/k8s.png. Absent, it is left alone.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Icon string `json:"icon,omitempty"`

	// DefaultTTL is how long a workspace runs before it stops, such as 8h or 1h30m; 0h is for ever.
	// Absent, it is left alone.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(h|m|s))+$`
	// +optional
	DefaultTTL string `json:"defaultTTL,omitempty"`

	// ProvisionerTags choose the provisioners that import the template and build its workspaces.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	ProvisionerTags map[string]string `json:"provisionerTags,omitempty"`

	// Files maps relative paths, such as main.tf, to their text: 1 MiB at most as a tar archive.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Files map[string]string `json:"files,omitempty"`

	// ConfigMapRef names a ConfigMap whose keys are the files.
	// +optional
	ConfigMapRef *Reference `json:"configMapRef,omitempty"`

	// Variables are values for the template's Terraform variables.
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=name
	// +optional
	Variables []TemplateVariable `json:"variables,omitempty"`

	// AdoptExisting takes over a template of this name that someone else made.
	// +optional
	AdoptExisting bool `json:"adoptExisting,omitempty"`
}

// A TemplateVariable is the value of a Terraform variable.
// +kubebuilder:validation:XValidation:rule="!has(self.value) || !has(self.secretRef)",message="set value or secretRef, not both"
type TemplateVariable struct {
	// Name of the variable.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`

	// Value as text.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Value string `json:"value,omitempty"`

	// SecretRef holds the value. Declare the variable sensitive, or Coder shows it. Default key: value.
	// +optional
	SecretRef *SecretKeyReference `json:"secretRef,omitempty"`
}

// TemplateObservation describes a template as Coder has it.
type TemplateObservation struct {
	// ID in Coder.
	ID string `json:"id,omitempty"`

	// ActiveVersionID is the version of this resource that was last seen active. It is set from the
	// first successful import on, also while a later edit fails.
	ActiveVersionID string `json:"activeVersionID,omitempty"`

	// PendingVersionID is the latest version that hasn't become active: it is being imported, or failed.
	PendingVersionID string `json:"pendingVersionID,omitempty"`

	// RefusedContent identifies content that Coder couldn't parse, which isn't uploaded again.
	RefusedContent string `json:"refusedContent,omitempty"`
}

// TemplateSpec is the desired state.
type TemplateSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what Coder should hold.
	ForProvider TemplateParameters `json:"forProvider"`
}

// TemplateStatus is the observed state.
type TemplateStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is what Coder holds.
	// +optional
	AtProvider TemplateObservation `json:"atProvider,omitzero"`
}
