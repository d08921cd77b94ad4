package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/prose"
)

const msgApplying = "Waiting for the API server to take %s. " +
	"If this lasts, it was refused: the composite's events say why."

// Summary returns the part of the status that all kinds share. It holds the function's verdict: a phase, and unless
// that is Ready, its cause. The command and the health checks of Argo CD and Flux read the verdict, and form none of
// their own. started says whether the composite has run before.
func (p *Plan) Summary(xr Composite, started bool) v1alpha1.Status {
	status := v1alpha1.Status{
		ObservedGeneration: xr.Generation,
		SpecHash:           xr.SpecHash,
		ApplyError:         p.Objects.ApplyError,
		Phase:              v1alpha1.PhaseReady,
	}
	if p.report.Partial {
		// The spec has not been held to the policy, so it must not pass for accepted.
		status.SpecHash = xr.Last.SpecHash
	}
	if p.Ready() {
		return status
	}

	status.Phase = v1alpha1.PhasePending
	if p.degraded(started) {
		status.Phase = v1alpha1.PhaseDegraded
	}
	cause := p.firstCause()
	status.Reason = cause.Reason
	status.Message = cause.Message

	// Crossplane writes the status before Ready, so for a moment the old Ready would pass for that of this spec.
	if xr.WasReady && status.ApplyError == "" {
		status.ObservedGeneration = xr.Last.ObservedGeneration
	}
	return status
}

// degraded reports whether a composite that isn't Ready waits for something that won't come by itself.
func (p *Plan) degraded(started bool) bool {
	lostAName := started && p.Objects.Obstructed()
	if lostAName || p.Objects.ApplyError != "" {
		return true
	}
	return slices.ContainsFunc(p.report.Conditions, func(c Condition) bool { return c.degrades(started) })
}

// firstCause returns the cause that the other unmet conditions wait for. It is empty if none is unmet, and Ready waits
// only for a resource that Crossplane names.
func (p *Plan) firstCause() Cause {
	// Whatever else is unmet, nothing changes until Crossplane can apply every object.
	if p.Objects.ApplyError != "" {
		return *p.unapplied()
	}
	conditions := p.currentConditions()
	for _, conditionType := range v1alpha1.CauseOrder {
		condition := conditions.Get(conditionType)
		if condition.Type != "" && !condition.True {
			return condition.Cause
		}
	}
	return Cause{}
}

// Conditions returns all that are to be set on a composite that has some already.
func (p *Plan) Conditions(last Conditions) Conditions {
	all := p.currentConditions()
	if p.report.Partial {
		return all
	}

	// Crossplane never removes a condition, so one that no longer applies gets the status that says all is well.
	for _, old := range last {
		reported := all.Get(old.Type).Type != ""
		if reported || !slices.Contains(ourConditions, old.Type) {
			continue
		}
		all = append(all, Condition{
			Type:  old.Type,
			True:  !slices.Contains(normallyFalse, old.Type),
			Cause: Cause{Reason: v1alpha1.ReasonNotApplicable},
		})
	}
	return all
}

// currentConditions returns those that every kind has, followed by those that its parts have reported.
func (p *Plan) currentConditions() Conditions {
	// A spec that is refused gets no plan.
	valid := Cause{Reason: v1alpha1.ReasonValid}
	var unapplied *Cause
	if p.showsUnapplied() {
		unapplied = p.unapplied()
	}

	all := Conditions{
		valid.TrueCondition(v1alpha1.TypeSpecValid),
		p.obstacles().Condition(v1alpha1.TypeObjectsOwned),
		unapplied.Condition(v1alpha1.TypeObjectsApplied),
	}
	all = append(all, p.report.Conditions...)
	if len(p.report.Warnings) > 0 {
		advice := Cause{Reason: v1alpha1.ReasonAdvice, Message: strings.Join(p.report.Warnings, " ")}
		all = append(all, advice.TrueCondition(v1alpha1.TypeWarnings))
	}
	return all
}

// Events returns the warnings that the composite doesn't show yet, since repeating one would be a write at
// rest.
func (p *Plan) Events(last Conditions) []string {
	shown := last.Get(v1alpha1.TypeWarnings).Message
	isShown := func(warning string) bool { return strings.Contains(shown, warning) }
	return slices.DeleteFunc(slices.Clone(p.report.Warnings), isShown)
}

// obstacles returns which names are someone else's, or nil.
func (p *Plan) obstacles() *Cause {
	if !p.Objects.Obstructed() {
		return nil
	}
	return &Cause{Reason: v1alpha1.ReasonNameTaken, Message: strings.Join(p.Objects.Obstacles, " ")}
}

// unapplied returns which objects the cluster doesn't hold as they are desired, or nil.
func (p *Plan) unapplied() *Cause {
	if p.Objects.ApplyError != "" {
		return &Cause{Reason: v1alpha1.ReasonApplyFailed, Message: p.Objects.ApplyError}
	}
	var waiting []string
	for _, key := range slices.Sorted(maps.Keys(p.Objects.ByKey)) {
		composed := p.Objects.ByKey[key]
		if !composed.Applied {
			waiting = append(waiting, fmt.Sprintf("%s %q", k8s.TypeOf(composed.Object).Kind, composed.Object.GetName()))
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return Because(v1alpha1.ReasonApplying, msgApplying, prose.List(waiting))
}
