package managed

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A Credential is the decision on a proxy's token or a provisioner's key: a managed resource requests
// it from Coder, and a Secret holds it for the pods.
type Credential struct {
	// Access makes the ProviderConfig, and Request is true if the managed resource may use that.
	Access
	Request bool
	State   State
	// Value is what Coder issued. From then on a failure is only Unsynced, since the pods work all the same.
	Value    string
	Unsynced *plan.Cause
	// Cause is why the pods can't have it yet.
	Cause                *plan.Cause
	Keep, KeepUntilReady plan.Keys

	// Disconnected is what Coder says of the pods, if it was Asked. While they are Awaited, it is asked more often.
	Disconnected   *plan.Cause
	Asked, Awaited bool
}

// Receive takes what the managed resource has got from Coder, if anything.
func (c *Credential) Receive(s State, what, value string) {
	c.State, c.Value, c.Unsynced = s, value, s.Failure(v1alpha1.ReasonWaiting, what)
	if c.Request {
		c.Unsynced = s.Unsynced(what)
	}
	if value == "" {
		s.Ready = false
		c.Cause = cmp.Or(s.Failure(v1alpha1.ReasonRegistering, what), Awaited(v1alpha1.ReasonRegistering, what))
	}
}

// Connect takes why Coder doesn't find the pods well, if so. That counts only while the provider can ask it.
func (c *Credential) Connect(f *workload.Facts, w *workload.Decision, disconnected *plan.Cause) {
	if c.Asked = c.Value != "" && c.State.Ready && !w.Rollout.Stopped && !w.ScaledDown; c.Asked {
		c.Disconnected, c.Awaited = disconnected, disconnected != nil || !f.Serving
	}
}

// Report sets CoderSynced, Connected, and a condition that says whether the pods can have the credential.
func (c Credential) Report(t v1alpha1.ConditionType, w *workload.Decision) (r plan.Report) {
	if w.Frozen() {
		return c.Cause.Report(t)
	}
	if c.Value != "" {
		r.Conditions = plan.Conditions{c.Unsynced.Condition(v1alpha1.TypeCoderSynced)}
	}
	if c.Asked {
		r.Conditions = append(r.Conditions, c.Disconnected.Condition(v1alpha1.TypeConnected))
	}
	if c.Disconnected != nil || c.Request && !c.State.Concluded {
		r.Unready = plan.Keys{coderpod.DeploymentKey}
	}
	r.Conditions = append(r.Conditions, c.Cause.Condition(t))
	return r
}
