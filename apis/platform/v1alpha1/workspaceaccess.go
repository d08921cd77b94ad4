package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A CoderWorkspaceAccess lets a Coder in another namespace run workspaces in this one.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=coder
// +kubebuilder:printcolumn:name="PHASE",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="APPLIED",type=string,JSONPath=".status.conditions[?(@.type=='ObjectsApplied')].status"
// +kubebuilder:printcolumn:name="SERVICEACCOUNT",type=string,JSONPath=".status.serviceAccount"
type CoderWorkspaceAccess struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says who is let in.
	Spec CoderWorkspaceAccessSpec `json:"spec"`

	// Status says who has been let in.
	Status CoderWorkspaceAccessStatus `json:"status,omitempty"`
}

// CoderWorkspaceAccessSpec says who is let in.
// +kubebuilder:validation:XValidation:rule="has(self.controlPlaneRef) != has(self.provisionerRef)",message="set exactly one of controlPlaneRef and provisionerRef"
type CoderWorkspaceAccessSpec struct {
	// ControlPlaneRef names the control plane, or claim, whose built-in provisioners are let in.
	ControlPlaneRef *NamespacedReference `json:"controlPlaneRef,omitempty"`

	// ProvisionerRef names the CoderProvisioner, or claim, that is let in.
	ProvisionerRef *NamespacedReference `json:"provisionerRef,omitempty"`

	// ServiceAccountName is needed only if that resource sets serviceAccount.name.
	ServiceAccountName ObjectName `json:"serviceAccountName,omitempty"`

	WorkspaceRights `json:",inline"`

	// AdoptExisting takes over a Role and a RoleBinding of the same name that no controller owns.
	AdoptExisting *bool `json:"adoptExisting,omitempty"`
}

// A NamespacedReference names a resource in any namespace.
type NamespacedReference struct {
	// Name of the resource.
	Name ObjectName `json:"name"`

	// Namespace of the resource.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`
}

// CoderWorkspaceAccessStatus says who has been let in.
type CoderWorkspaceAccessStatus struct {
	Status `json:",inline"`

	// ServiceAccount that holds the rights, as namespace/name.
	ServiceAccount string `json:"serviceAccount,omitempty"`
}
