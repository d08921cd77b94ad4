package controlplane

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/prose"
)

// reportBootstrap sets Initialized for the initializers that have never completed, and CoderSynced for the rest. Ready
// waits for the former, and for an edit of the latter until the provider has applied it or found why it can't.
func reportBootstrap(spec Spec, facts *Facts, initializers []initializer) plan.Report {
	if len(initializers) == 0 {
		return plan.Report{}
	}
	var unready plan.Keys
	for _, each := range initializers {
		if !each.done || !each.state.Concluded {
			unready = append(unready, each.desired.Key)
		}
	}
	return plan.Report{
		Unready: unready,
		Conditions: plan.Conditions{
			uninitialized(facts, initializers).Condition(v1alpha1.TypeInitialized),
			unsynced(spec, initializers).Condition(v1alpha1.TypeCoderSynced),
		},
	}
}

// uninitialized returns why some initializers have never completed, if so.
func uninitialized(facts *Facts, initializers []initializer) *plan.Cause {
	incomplete := pending(initializers)
	if len(incomplete) == 0 {
		return nil
	}
	if operator := initializers[0]; !operator.done && !facts.workload.Serving {
		return plan.Because(v1alpha1.ReasonInitializing, msgNotStarted)
	}
	var failure *plan.Cause
	for _, each := range initializers {
		if !each.done {
			failure = graver(failure, each.failure(v1alpha1.ReasonInitializing))
		}
	}
	return cmp.Or(failure, managed.Awaited(v1alpha1.ReasonInitializing, prose.List(incomplete)))
}

// unsynced returns why Coder doesn't hold an initializer that has completed once as the spec now has it, if so.
func unsynced(spec Spec, initializers []initializer) *plan.Cause {
	var failure, awaited *plan.Cause
	for _, each := range initializers {
		if !each.done {
			continue
		}
		// The provider can't reach a Coder that is suspended, and that is no fault.
		if !spec.suspended() {
			failure = graver(failure, each.failure(v1alpha1.ReasonWaiting))
		}
		if awaited == nil && (each.isRemoval || !each.state.Concluded) {
			awaited = managed.Awaited(v1alpha1.ReasonWaiting, each.name)
		}
	}
	// An edit that keeps failing keeps Ready false, so it must not pass for one that only takes time.
	if failure != nil && awaited != nil {
		failure.Stuck = failure.Reason == provider.ReasonFailed
	}
	return cmp.Or(failure, awaited)
}

// failure returns what the provider says, if the initializer needs more than a moment.
func (i initializer) failure(fallback v1alpha1.Reason) *plan.Cause {
	state := i.state
	// The provider's cures name the fields of its own resource, which the user of a control plane doesn't write.
	if i.name == nameOperator {
		state.Message = cmp.Or(operatorMessages[state.Reason], state.Message)
	}
	return state.Failure(fallback, i.name)
}

// graver returns the first of two causes, unless that is only a template on its way, which must hide no fault.
func graver(first, second *plan.Cause) *plan.Cause {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	if isOnItsWay(first) && !isOnItsWay(second) {
		return second
	}
	return first
}

func isOnItsWay(cause *plan.Cause) bool {
	return cause.Reason == provider.ReasonTesting || cause.Reason == provider.ReasonAwaitingApproval
}

// adminStatuses lists the administrators, each with the Secret of their password once the provider has made it.
func adminStatuses(spec Spec, facts *Facts) []v1alpha1.AdminUserStatus {
	if !spec.Bootstrap.On() {
		return nil
	}
	var all []v1alpha1.AdminUserStatus
	for _, admin := range spec.Bootstrap.AdminUsers {
		entry := v1alpha1.AdminUserStatus{Username: admin.Username}
		if user := facts.initializers[adminKey(admin)].user; user != nil {
			entry.PasswordSecretName = user.Status.AtProvider.PasswordSecretName
		}
		all = append(all, entry)
	}
	return all
}
