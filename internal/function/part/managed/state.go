package managed

import (
	"cmp"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// State is how a managed resource fares. It is zero until the provider has looked at its spec.
type State struct {
	// Ready, Reason and Message are those of its condition Ready.
	Ready   bool
	Reason  v1alpha1.Reason
	Message string
	// Concluded is true once the provider has put the spec in force, or has found why it can't.
	Concluded bool
}

// inProgress are the reasons of a resource that needs only a moment.
var inProgress = []v1alpha1.Reason{
	v1alpha1.Reason(xpv2.ReasonCreating),
	provider.ReasonUpdating,
	provider.ReasonImporting,
	provider.ReasonRateLimited,
}

// Failure returns a cause if the resource needs more than a moment. The message names it as resource, and the reason
// is the fallback if the provider gives none.
func (s State) Failure(fallback v1alpha1.Reason, resource string) *plan.Cause {
	if s.Ready || s.Message == "" || slices.Contains(inProgress, s.Reason) {
		return nil
	}
	// The provider's message changes with each step of a test, and to repeat each would be a write.
	if s.Reason == provider.ReasonTesting {
		return plan.Because(s.Reason, msgTesting, resource)
	}
	return plan.Because(cmp.Or(s.Reason, fallback), "%s: %s", resource, s.Message)
}

// Unsynced returns why Coder doesn't hold a resource as it is desired, which may be only a matter of time.
func (s State) Unsynced(resource string) *plan.Cause {
	if failure := s.Failure(v1alpha1.ReasonWaiting, resource); failure != nil {
		return failure
	}
	if s.Concluded {
		return nil
	}
	return Awaited(v1alpha1.ReasonWaiting, resource)
}

// Awaited returns the cause of waiting for a resource that has not done its job yet.
func Awaited(reason v1alpha1.Reason, resource string) *plan.Cause {
	return plan.Because(reason, msgAwaited, resource)
}
