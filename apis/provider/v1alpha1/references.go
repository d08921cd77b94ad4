package v1alpha1

// AnnotationResolved starts the annotations that hold the ID which a reference or selector last gave, for a deletion
// that outlasts what it refers to. The field's name follows.
const AnnotationResolved = GroupName + "/resolved-"

// A Selector picks the one resource in the same namespace that matches it.
type Selector struct {
	// MatchLabels are labels that it has.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	MatchLabels map[string]string `json:"matchLabels,omitempty"`

	// MatchControllerRef set to true picks among the resources of the same composite.
	// +optional
	MatchControllerRef *bool `json:"matchControllerRef,omitempty"`
}

// OrganizationReferences name an Organization resource, in place of the field organization.
type OrganizationReferences struct {
	// OrganizationRef names an Organization.
	// +optional
	OrganizationRef *Reference `json:"organizationRef,omitempty"`

	// OrganizationSelector picks an Organization.
	// +optional
	OrganizationSelector *Selector `json:"organizationSelector,omitempty"`
}

// UserReferences name a User resource, in place of the field user.
type UserReferences struct {
	// UserRef names a User.
	// +optional
	UserRef *Reference `json:"userRef,omitempty"`

	// UserSelector picks a User.
	// +optional
	UserSelector *Selector `json:"userSelector,omitempty"`
}

// TemplateReferences name a Template resource, in place of the field template.
type TemplateReferences struct {
	// TemplateRef names a Template.
	// +optional
	TemplateRef *Reference `json:"templateRef,omitempty"`

	// TemplateSelector picks a Template.
	// +optional
	TemplateSelector *Selector `json:"templateSelector,omitempty"`
}
