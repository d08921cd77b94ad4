package v1alpha1

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A TemplateTestRun takes some files through a template's test once, and never makes them active. It then deletes its
// test workspace and archives its version, as it does if it is deleted before. `coderplane template test` creates one.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories={crossplane,managed,coder}
// +kubebuilder:printcolumn:name="READY",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="SYNCED",type=string,JSONPath=".status.conditions[?(@.type=='Synced')].status"
// +kubebuilder:printcolumn:name="REASON",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].reason"
// +kubebuilder:printcolumn:name="STEP",type=string,JSONPath=".status.atProvider.testWorkspace.step"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type TemplateTestRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec TemplateTestRunSpec `json:"spec"`

	// Status is the observed state.
	// +optional
	Status TemplateTestRunStatus `json:"status,omitzero"`
}

// MaxTestRunArchive is the most bytes that the archive of a TemplateTestRun has. They make 1 MiB in base64.
const MaxTestRunArchive = 768 << 10

// TemplateTestRunParameters describe what is tested, and how.
// +kubebuilder:validation:XValidation:rule="[has(self.organization), has(self.organizationRef), has(self.organizationSelector)].filter(x, x).size() <= 1",message="set only one of organization, organizationRef and organizationSelector"
type TemplateTestRunParameters struct {
	// Archive has the files, as a tar archive that is compressed with gzip: 768 KiB at most, and 3 MiB unpacked.
	// +kubebuilder:validation:MaxLength=1048576
	Archive []byte `json:"archive"`

	// TemplateID is the template in Coder that the files are a new version of. Absent, they are tested as a first
	// version, in a template that is deleted afterwards.
	// +kubebuilder:validation:Format=uuid
	// +kubebuilder:validation:MaxLength=36
	// +optional
	TemplateID string `json:"templateID,omitempty"`

	// Organization by name or ID, for a first version. Default: Coder's default organization.
	// +kubebuilder:validation:MaxLength=36
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$`
	// +optional
	Organization string `json:"organization,omitempty"`

	OrganizationReferences `json:",inline"`

	// ProvisionerTags choose the provisioners that import the files and build the test workspace.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	ProvisionerTags map[string]string `json:"provisionerTags,omitempty"`

	// Variables are values for the Terraform variables. One that is left out has its default.
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=name
	// +optional
	Variables []TemplateVariable `json:"variables,omitempty"`

	// Test says how the files are tested.
	// +optional
	Test TemplateTest `json:"test,omitzero"`

	// SkipRehearsal leaves out the update from the active version. A workspace on the files must still work.
	// +optional
	SkipRehearsal bool `json:"skipRehearsal,omitempty"`

	// Timeout is how long after its creation a run that has no result is given up. Default: 1h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}

// TemplateTestRunSpec is the desired state.
// +kubebuilder:validation:XValidation:rule="!has(self.managementPolicies) || self.managementPolicies == ['*']",message="a run removes all that it makes: leave managementPolicies out"
type TemplateTestRunSpec struct {
	xpv2.ManagedResourceSpec `json:",inline"`

	// ForProvider is what to test. The files are imported once, so an edit of them has no effect.
	ForProvider TemplateTestRunParameters `json:"forProvider"`
}

// TemplateTestRunStatus is the observed state.
type TemplateTestRunStatus struct {
	xpv2.ManagedResourceStatus `json:",inline"`

	// AtProvider is how far the run is.
	// +optional
	AtProvider TemplateTestRunObservation `json:"atProvider,omitzero"`
}

// TemplateTestRunObservation says how far a run is.
type TemplateTestRunObservation struct {
	// TemplateID is the template in Coder that the run takes place in.
	TemplateID string `json:"templateID,omitempty"`

	// Version is the name in Coder of the version that has the files.
	Version string `json:"version,omitempty"`

	// TestWorkspace is the run's workspace, while it has one.
	TestWorkspace *TestWorkspace `json:"testWorkspace,omitempty"`

	// Result is set once, when the run has shown all that it will. Its reason may also be ImportFailed.
	Result *Rehearsal `json:"result,omitempty"`

	// CompletionTime is when the run had a result, and had left nothing in Coder but archived versions.
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
}
