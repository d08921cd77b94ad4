// Package v1alpha1 holds the managed kinds of coder.m.crossplane.io.
//
// The function imports this package, so it depends on neither codersdk nor controller-runtime.
//
// +kubebuilder:object:generate=true
// +groupName=coder.m.crossplane.io
// +versionName=v1alpha1
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// The API group and version of the managed kinds.
const (
	GroupName  = "coder.m.crossplane.io"
	Version    = "v1alpha1"
	APIVersion = GroupName + "/" + Version
)

// GroupVersion is the group and version of every kind here.
var GroupVersion = schema.GroupVersion{Group: GroupName, Version: Version}
