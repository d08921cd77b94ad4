package managed

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A Credential is the decision on a proxy's token or a provisioner's key. A managed resource requests it from Coder,
// and a Secret holds it for the pods. If the user brings the Secret, nothing is requested.
type Credential struct {
	// Access goes into the ProviderConfig. There is none if Access names no Credentials.
	Access
	// Request is true if the managed resource is to exist.
	Request bool
	// Value is what Coder has issued, or "".
	Value string
	// Cause is why the pods can't have the credential yet, or nil.
	Cause *plan.Cause

	// Keep are the keys of resources that stay as they are.
	Keep plan.Keys
	// KeepUntilReady are the keys of those that stay until the new pods are ready, since the old ones may use them.
	KeepUntilReady plan.Keys

	// state is that of the managed resource.
	state State
	// unsynced is why Coder doesn't hold that as it is desired. It stops no pod that has its Value.
	unsynced *plan.Cause
	// connection is nil unless Coder can be asked about the pods.
	connection *connection
}

// A connection is what Coder says of the pods that use a credential.
type connection struct {
	// cause is why Coder doesn't find them well, or nil.
	cause *plan.Cause
	// awaited is true while the answer is expected to change, so the provider is to ask more often.
	awaited bool
}

// WithAnswer returns the credential with what its managed resource has got from Coder. The value is empty until Coder
// has issued one. Messages name the managed resource as resource.
func (c Credential) WithAnswer(state State, resource, value string) Credential {
	c.state = state
	c.Value = value
	if c.Request {
		c.unsynced = state.Unsynced(resource)
	} else {
		// Nothing is awaited of a resource that is only kept.
		c.unsynced = state.Failure(v1alpha1.ReasonWaiting, resource)
	}
	if value != "" {
		return c
	}

	// Until the value has arrived the resource has not done its job, whatever its condition says.
	state.Ready = false
	c.Cause = cmp.Or(state.Failure(v1alpha1.ReasonRegistering, resource), Awaited(v1alpha1.ReasonRegistering, resource))
	return c
}

// WithConnection returns the credential with why Coder doesn't find the pods well, which is nil if it does. That
// counts only while the provider can ask Coder, and there is meant to be a pod to ask about.
func (c Credential) WithConnection(
	facts *workload.Facts, pods *workload.Decision, disconnected *plan.Cause,
) Credential {
	canAsk := c.Value != "" && c.state.Ready
	wantsPods := !pods.Rollout.Stopped && !pods.ScaledDown
	if canAsk && wantsPods {
		c.connection = &connection{cause: disconnected, awaited: disconnected != nil || !facts.Serving}
	}
	return c
}
