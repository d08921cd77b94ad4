package rollout

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// An Effect is what a rule asks of a Deployment.
type Effect string

// The effects, from the strongest to the weakest.
const (
	// Freeze leaves every object of the composite as it is. It is for when the function can't tell what should exist.
	Freeze Effect = "Freeze"
	// Stop sets the replicas to 0, even those of a frozen Deployment.
	Stop Effect = "Stop"
	// ScaleToZero sets the replicas to 0, unless the Deployment is frozen.
	ScaleToZero Effect = "ScaleToZero"
	// StayDown delays any start: the first, or one from 0 replicas. It does nothing to pods that run.
	StayDown Effect = "StayDown"
	// StopKeptPods sets the replicas to 0 if KeepPods applies too. It is for old pods that must not go on running while
	// their successors wait.
	StopKeptPods Effect = "StopKeptPods"
	// KeepPods holds an edit back: the Deployment keeps the pod template that it has, so the old pods go on serving.
	// If it has never started, its first start is delayed instead.
	KeepPods Effect = "KeepPods"
	// Pause delays the first start, and does nothing after that.
	Pause Effect = "Pause"
	// Recreate stops all old pods before a new one starts. It delays nothing, and so combines with the others.
	Recreate Effect = "Recreate"
)

// A Constraint is what a rule returns: an effect and its cause.
type Constraint struct {
	Effect Effect
	// Cause tells the user why. It is nil for Recreate and StopKeptPods, since nobody waits for those.
	Cause *plan.Cause
}

// For returns the effect as a constraint if there is a cause. Like the functions below it returns a slice, so that a
// rule is one statement, and the results of several rules can be concatenated.
func (e Effect) For(cause *plan.Cause) []Constraint {
	if cause == nil {
		return nil
	}
	return []Constraint{{Effect: e, Cause: cause}}
}

// If returns the effect as a constraint if it applies, with a reason and a message as its cause.
func (e Effect) If(applies bool, reason v1alpha1.Reason, message string) []Constraint {
	if !applies {
		return nil
	}
	return e.For(&plan.Cause{Reason: reason, Message: message})
}

// RecreateIf returns the constraint Recreate if it applies.
func RecreateIf(applies bool) []Constraint {
	if !applies {
		return nil
	}
	return []Constraint{{Effect: Recreate}}
}

// StopKeptPodsIf returns the constraint StopKeptPods if it applies.
func StopKeptPodsIf(applies bool) []Constraint {
	if !applies {
		return nil
	}
	return []Constraint{{Effect: StopKeptPods}}
}
