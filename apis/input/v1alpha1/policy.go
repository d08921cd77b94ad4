package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// PolicyName is the name of the EnvironmentConfig whose data is the Policy.
const PolicyName = "coderplane-policy"

// Policy is what no user and no Composition can override. It is the data of the EnvironmentConfig
// coderplane-policy. A rule that is left out allows everything, except for extraRules; an empty
// list allows nothing. A key that isn't known is an error.
type Policy struct {
	// ImagePrefixes are the registries or repositories that images may come from. A prefix ends at
	// a /, : or @. The rule covers Coder, init containers, image volumes and database.imageName.
	// Without that field CloudNativePG's own default runs, which isn't checked.
	ImagePrefixes []string `json:"imagePrefixes,omitempty"`

	// ServiceTypes are the types that a Service may have.
	ServiceTypes []corev1.ServiceType `json:"serviceTypes,omitempty"`

	// HostSuffixes are the domains that public names must be in. {namespace} stands for that of the
	// user's resource.
	HostSuffixes []string `json:"hostSuffixes,omitempty"`

	// TemplateSources are the Git URLs and the images that templates may come from, by prefix, such as
	// https://git.example.com/platform or oci://registry.example.com/templates. A prefix ends at a /, or at the
	// end of a repository's name. The provider enforces this rule too.
	TemplateSources []string `json:"templateSources,omitempty"`

	// MaxReplicas limits the pods of each server, proxy and provisioner.
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`

	// MaxDatabaseInstances limits the instances of each database.
	MaxDatabaseInstances *int32 `json:"maxDatabaseInstances,omitempty"`

	// MaxStorage limits the size of each database volume and each ephemeral volume.
	MaxStorage *resource.Quantity `json:"maxStorage,omitempty"`

	// ExtraRules are the most that users' extraRules may grant. Crossplane must hold them too.
	// Default: nothing.
	ExtraRules []rbacv1.PolicyRule `json:"extraRules,omitempty"`
}
