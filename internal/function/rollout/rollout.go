// Package rollout says what becomes of a Deployment when several rules constrain it.
package rollout

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// An Effect is what a rule asks of a Deployment.
type Effect string

// The effects. Resolve says which wins.
const (
	// Freeze leaves every object as it is, because what should exist can't be told.
	Freeze Effect = "Freeze"
	// Stop takes the pods away, even from a frozen Deployment.
	Stop Effect = "Stop"
	// ScaleToZero takes the pods away.
	ScaleToZero Effect = "ScaleToZero"
	// StayDown delays any start: the first, or one from no replica.
	StayDown Effect = "StayDown"
	// KeepPods delays the first start, and later leaves the pod template as it is: new pods could not
	// work, and starting them may stop the old.
	KeepPods Effect = "KeepPods"
	// StopKeptPods takes away the pods that KeepPods would leave.
	StopKeptPods Effect = "StopKeptPods"
	// Pause delays the first start.
	Pause Effect = "Pause"
	// Recreate stops all old pods before a new one starts.
	Recreate Effect = "Recreate"
)

// A Constraint is an effect and its cause. Recreate and StopKeptPods have none, since nobody waits for them.
type Constraint struct {
	Effect Effect
	Cause  *plan.Cause
}

// For returns the effect as a constraint if there is a cause.
func (e Effect) For(cause *plan.Cause) []Constraint { return only(cause != nil, Constraint{e, cause}) }

// If returns the effect as a constraint if it applies, with a reason and a message as its cause.
func (e Effect) If(applies bool, reason v1alpha1.Reason, message string) []Constraint {
	return only(applies, Constraint{e, &plan.Cause{Reason: reason, Message: message}})
}

// RecreateIf returns that effect as a constraint if it applies.
func RecreateIf(applies bool) []Constraint { return only(applies, Constraint{Effect: Recreate}) }

// StopKeptPodsIf returns that effect as a constraint if it applies.
func StopKeptPodsIf(applies bool) []Constraint {
	return only(applies, Constraint{Effect: StopKeptPods})
}

func only(applies bool, c Constraint) []Constraint {
	if !applies {
		return nil
	}
	return []Constraint{c}
}

// Frozen returns why the constraints freeze everything, if they do.
func Frozen(all []Constraint) *plan.Cause {
	if r := Resolve(NeverStarted, all); r.Effect == Freeze {
		return r.Cause
	}
	return nil
}

// A State is how far the Deployment in the cluster has come.
type State int

// The states. Once a Deployment has been unpaused, it is never paused again.
const (
	NeverStarted State = iota
	ScaledDown
	ScaledUp
)

// A Rollout is what all constraints together do to a Deployment.
type Rollout struct {
	// Effect is the one that keeps the spec from running, if any, and Cause says why.
	Effect Effect
	Cause  *plan.Cause

	Paused, Stopped, KeepPods, Recreate bool
}

// Resolve combines constraints. Their order only picks the cause among those with the winning effect.
func Resolve(state State, all []Constraint) Rollout {
	first := func(effects ...Effect) int {
		return slices.IndexFunc(all, func(c Constraint) bool { return slices.Contains(effects, c.Effect) })
	}
	has := func(effects ...Effect) bool { return first(effects...) >= 0 }
	cause := func(effects ...Effect) *plan.Cause { return all[first(effects...)].Cause }

	started := state != NeverStarted
	if has(Freeze) {
		return Rollout{Effect: Freeze, Cause: cause(Freeze), Stopped: started && has(Stop)}
	}
	r := Rollout{
		Paused:   !started && has(StayDown, KeepPods, Pause),
		KeepPods: started && has(KeepPods),
		Recreate: has(Recreate),
	}
	switch {
	case has(Stop):
		r.Effect, r.Cause, r.Stopped = Stop, cause(Stop), true
	case has(ScaleToZero):
		r.Effect, r.Cause, r.Stopped = ScaleToZero, cause(ScaleToZero), true
	case state == ScaledDown && has(StayDown):
		r.Effect, r.Cause, r.Stopped = StayDown, cause(StayDown), true
	case r.KeepPods && has(StopKeptPods):
		r.Effect, r.Cause, r.Stopped = StopKeptPods, cause(KeepPods), true
	case r.KeepPods:
		r.Effect, r.Cause = KeepPods, cause(KeepPods)
	case r.Paused:
		r.Effect, r.Cause = Pause, cause(StayDown, KeepPods, Pause)
	}
	return r
}
