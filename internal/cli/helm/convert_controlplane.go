package helm

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
)

const (
	envDefaultGitHub  = "CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE"
	envGitHubClientID = "CODER_OAUTH2_GITHUB_CLIENT_ID"
)

// controlPlane returns a control plane that adopts the objects of the release, and then the objects for its rights.
func (c *converter) controlPlane() []metav1.Object {
	c.noteDatabase()
	// Only a database outside the pod keeps its users. On an empty one, the sign-in would make the first
	// visitor an owner.
	if c.maySetEnv(env.DatabaseURL) {
		c.keepGitHubSignIn()
	}

	xr := &v1alpha1.CoderControlPlane{
		TypeMeta:   typeMeta(v1alpha1.KindControlPlane),
		ObjectMeta: objectMeta(c.namespace, c.name),
	}
	xr.Spec.Address = c.address()
	xr.Spec.Workload = c.workload("coderd")
	xr.Spec.AdoptExisting = new(true)

	// With the switch off, a variable that is still among the values or in envFrom decides the access URL.
	if !c.Coder.EnvUseClusterAccessURL && c.maySetEnv(env.AccessURL) {
		xr.Spec.EnvUseClusterAccessURL = new(false)
	}
	xr.Spec.RBAC = c.rbac()
	return append([]metav1.Object{xr}, c.rbacObjects(c.name)...)
}

// noteDatabase warns unless the release is sure to have a database that outlives its pod.
func (c *converter) noteDatabase() {
	if c.setsEnv(env.DatabaseURL) {
		return
	}
	if c.hasEnvFrom() {
		c.notes.add("coder.envFrom", msgDatabaseAssumed, env.DatabaseURL, msgDataInPod)
		return
	}
	c.notes.add("coder.env", msgNoDatabase, env.DatabaseURL, msgDataInPod)
}

// keepGitHubSignIn leaves Coder's default GitHub sign-in on, for the users who may have no other. The function would
// turn it off.
func (c *converter) keepGitHubSignIn() {
	if c.setsEnv(envDefaultGitHub) || c.setsEnv(envGitHubClientID) {
		// The user has made their own choice.
		return
	}
	if c.hasEnvFrom() {
		// A variable of ours would outrank a choice that envFrom may hold.
		c.notes.add("coder.envFrom", msgGitHubOff, envDefaultGitHub)
		return
	}
	c.Coder.Env = append(c.Coder.Env, env.Text(envDefaultGitHub, "true"))
}
