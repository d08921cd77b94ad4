// Package managed has what the kinds share that compose the provider's resources.
package managed

import (
	"cmp"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

const (
	msgAwaited    = "Waiting for %s. If this lasts, check that the provider is healthy."
	msgTesting    = "Waiting for the test of %s: coderplane status shows its steps."
	msgCopy       = "Control plane %q is a copy: set its spec.database.recovery.promote to true."
	msgStarting   = "Waiting for control plane %q to start: see its conditions."
	msgNoOperator = "Waiting for operator access to control plane %q, " +
		"which needs its spec.bootstrap on: see its conditions."
	msgControlPlane = "Waiting for a CoderControlPlane or claim named %q: " +
		"create it in this namespace, or correct spec.controlPlaneRef."
)

// KeyConfig is the key of a composite's ProviderConfig.
const KeyConfig = plan.KeyPrefix + "provider-config"

// State is how a managed resource fares. It is zero while that is unknown.
type State struct {
	// Concluded is true once the provider has put this spec in force, or has found why it can't.
	Ready, Concluded bool
	Reason           v1alpha1.Reason
	Message          string
}

// StateOf returns how a resource fares as it is desired, which says nothing of what it was before an edit.
func (f Facts) StateOf(d plan.Desired) State {
	if !f.Existing.Matches(d) {
		return State{}
	}
	return f.State
}

// Failure returns the cause, with what failed, if the resource needs more than a moment.
func (s State) Failure(fallback v1alpha1.Reason, what string) *plan.Cause {
	passing := []v1alpha1.Reason{
		v1alpha1.Reason(xpv2.ReasonCreating), provider.ReasonUpdating, provider.ReasonImporting, provider.ReasonRateLimited,
	}
	if s.Ready || s.Message == "" || slices.Contains(passing, s.Reason) {
		return nil
	}
	if s.Reason == provider.ReasonTesting { // The provider's words may change with each step, and each would be a write.
		return plan.Because(s.Reason, msgTesting, what)
	}
	return plan.Because(cmp.Or(s.Reason, fallback), "%s: %s", what, s.Message)
}

// Unsynced returns why Coder doesn't hold a resource as it is desired, which may be only a matter of time.
func (s State) Unsynced(what string) *plan.Cause {
	if cause := s.Failure(v1alpha1.ReasonWaiting, what); cause != nil || s.Concluded {
		return cause
	}
	return Awaited(v1alpha1.ReasonWaiting, what)
}

// Awaited returns the cause of waiting for a resource that has not done its job yet.
func Awaited(r v1alpha1.Reason, what string) *plan.Cause { return plan.Because(r, msgAwaited, what) }

// Join returns the status of a control plane, or why a proxy or a provisioner can't join it.
// needsOperator is for those that bring no credentials.
func (cp ControlPlane) Join(needsOperator bool) (none v1alpha1.CoderControlPlaneStatus, _ *plan.Cause) {
	const unready = v1alpha1.ReasonControlPlaneUnready
	switch s := cp.Status; {
	case cp.Name == "":
		return none, nil
	case s == nil:
		return none, plan.Because(unready, msgControlPlane, cp.Name)
	case s.Database != nil && s.Database.Copy:
		return none, plan.Because(v1alpha1.ReasonControlPlaneIsCopy, msgCopy, cp.Name)
	case s.URL == "" || s.Image == "":
		return none, plan.Because(unready, msgStarting, cp.Name)
	case needsOperator && s.OperatorTokenSecretRef == nil:
		return none, plan.Because(unready, msgNoOperator, cp.Name)
	}
	return *cp.Status, nil
}

// Image returns that of a proxy or a provisioner. It follows the server's, but not while that migrates. last is from
// its status, for when the Deployment is gone.
func (cp ControlPlane) Image(s workload.Spec, f *workload.Facts, server, last string) string {
	if cp.Upgrading && f.EverUnpaused() {
		server = f.CurrentImage
	}
	return cmp.Or(s.Image, server, f.LastImage, last, f.DefaultImage())
}
