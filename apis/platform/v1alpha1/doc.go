// Package v1alpha1 holds the composite kinds of coder.com.
//
// The schemas default nothing and require little, because a Composition's Settings may supply any
// field. The defaults that descriptions name are applied by the function.
//
// The markers on these types are the one source of each rule. The API server applies them to what a user writes, and
// the function to that spec over a Composition's defaults.
//
// controlplane.go, proxy.go, provisioner.go and workspaceaccess.go each have a kind. The other files have the sections
// that kinds are made of, and conditions.go the types and reasons of their conditions.
//
// +kubebuilder:object:generate=true
// +groupName=coder.com
// +versionName=v1alpha1
package v1alpha1

// The API group and version of the composite kinds.
const (
	Group      = "coder.com"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
)

// The namespaced composite kinds. A claim's kind ends in "Claim", and that of its cluster-scoped
// composite starts with "X".
const (
	KindControlPlane    = "CoderControlPlane"
	KindWorkspaceProxy  = "WorkspaceProxy"
	KindProvisioner     = "CoderProvisioner"
	KindWorkspaceAccess = "CoderWorkspaceAccess"
)
