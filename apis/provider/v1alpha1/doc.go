// Package v1alpha1 holds the managed kinds of coder.m.crossplane.io.
//
// Each kind has a file of its name, with its parameters (spec.forProvider) and its observation (status.atProvider).
// idpsync.go has the three kinds of sync, and Template continues in template_*.go. What kinds share is in common.go
// (annotations and keys of Secrets), references.go, member.go and reasons.go. The comments on types and fields become
// the CRDs' descriptions and the reference. Lists, accessors and deep copies are generated.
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
