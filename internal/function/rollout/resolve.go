package rollout

import (
	"slices"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// A State is how far the Deployment in the cluster has come. What an effect does depends on it.
type State int

// The states. Once a Deployment has been unpaused, it is never paused again.
const (
	// NeverStarted is that of a Deployment that doesn't exist, or has been paused since it was made.
	NeverStarted State = iota
	// ScaledDown is that of one that has been unpaused, and asks for no pod.
	ScaledDown
	// ScaledUp is that of one that has been unpaused and asks for pods, whether or not they run.
	ScaledUp
)

// A Rollout is what all constraints together do to a Deployment.
type Rollout struct {
	// Effect is the winner among those that keep the spec from running. It is empty if none does.
	Effect Effect
	// Cause is the one to show for the Effect.
	Cause *plan.Cause

	// Each of the following sets one field of the Deployment. They hold whichever effect wins: a suspended server whose
	// Secret is missing is Stopped, and keeps its template too.

	// Paused sets spec.paused, so that a first render shows the Deployment whole, and nothing crash-loops.
	Paused bool
	// Stopped sets spec.replicas to 0.
	Stopped bool
	// KeepPods leaves spec.template as it is in the cluster.
	KeepPods bool
	// Recreate sets spec.strategy to Recreate, once the pods are no longer kept.
	Recreate bool
}

// Resolve combines constraints. Their order only picks the cause among those with the winning effect.
func Resolve(state State, all []Constraint) Rollout {
	started := state != NeverStarted
	if freeze := first(all, Freeze); freeze != nil {
		return Rollout{Effect: Freeze, Cause: freeze.Cause, Stopped: started && has(all, Stop)}
	}
	effect, cause := winner(state, all)
	return Rollout{
		Effect:   effect,
		Cause:    cause,
		Paused:   !started && has(all, StayDown, KeepPods, Pause),
		Stopped:  slices.Contains([]Effect{Stop, ScaleToZero, StayDown, StopKeptPods}, effect),
		KeepPods: started && has(all, KeepPods),
		Recreate: has(all, Recreate),
	}
}

// winner returns the strongest effect that does something in a state, and its cause. Freeze has been dealt with.
func winner(state State, all []Constraint) (Effect, *plan.Cause) {
	if stop := first(all, Stop); stop != nil {
		return Stop, stop.Cause
	}
	if zero := first(all, ScaleToZero); zero != nil {
		return ScaleToZero, zero.Cause
	}
	// Before the first start there is no pod to keep, or to keep down, so all three come to a pause.
	if state == NeverStarted {
		if delay := first(all, StayDown, KeepPods, Pause); delay != nil {
			return Pause, delay.Cause
		}
		return "", nil
	}
	if down := first(all, StayDown); down != nil && state == ScaledDown {
		return StayDown, down.Cause
	}
	keep := first(all, KeepPods)
	if keep == nil {
		return "", nil
	}
	if has(all, StopKeptPods) {
		return StopKeptPods, keep.Cause
	}
	return KeepPods, keep.Cause
}

// Frozen returns why the constraints freeze everything, or nil if they don't.
func Frozen(all []Constraint) *plan.Cause {
	if freeze := first(all, Freeze); freeze != nil {
		return freeze.Cause
	}
	return nil
}

// first returns the first constraint that has one of the effects, or nil.
func first(all []Constraint, effects ...Effect) *Constraint {
	for i := range all {
		if slices.Contains(effects, all[i].Effect) {
			return &all[i]
		}
	}
	return nil
}

func has(all []Constraint, effects ...Effect) bool { return first(all, effects...) != nil }
