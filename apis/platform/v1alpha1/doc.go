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

// Annotations that a user sets on a control plane or its claim. A condition says when one is needed.
const (
	// AnnotationConfirmDatabase confirms a move to another database, or to another major version of PostgreSQL,
	// with the code in the condition.
	AnnotationConfirmDatabase = "coder.com/confirm-database"
	// AnnotationConfirmUpgrade names the version of Coder that may migrate a database of which no backup is taken,
	// or whose upgrades need a manual approval. For a tag that is no version, it names the whole image.
	AnnotationConfirmUpgrade = "coder.com/confirm-upgrade"
	// AnnotationAllowDowngrade names a version that may start once although a later one has run.
	AnnotationAllowDowngrade = "coder.com/allow-downgrade"
	// AnnotationRetryRollout repeats a rehearsal that has failed, once for each value.
	AnnotationRetryRollout = "coder.com/retry-rollout"
	// AnnotationAllowPasswordAuth turns password sign-in on while it is "true", whatever the spec says.
	AnnotationAllowPasswordAuth = "coder.com/allow-password-auth"
)
