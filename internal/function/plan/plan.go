// Package plan is the vocabulary that the stages share: desired objects, causes, conditions, and the Plan.
package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/prose"
)

const msgApplying = "Waiting for the API server to take %s. " +
	"If this lasts, it was refused: the composite's events say why."

// A Composed resource is a desired object that is ours.
type Composed struct {
	// Object is nil if the observed object is to stay as it is.
	Object k8s.Object
	// Owners, if set, replace those of an object that otherwise stays as it is.
	Owners *[]metav1.OwnerReference
	// Applied is true once the cluster holds this very object, and New while the composite has none of its key.
	Applied, New bool
	// Until is that of the Desired object.
	Until string
}

// Objects are the desired ones, compared with the cluster.
type Objects struct {
	ByKey map[string]Composed
	// Obstacles say which were left out, since their names are someone else's.
	Obstacles []string
	// ApplyError is why Crossplane's last pass failed, if the status doesn't show that yet.
	ApplyError string
	// Unsynced is true if Crossplane's last pass has left something unapplied.
	Unsynced bool
}

// ToApply returns what Crossplane is to apply. An object that it can't apply keeps it from writing the status, which
// would stay Ready. So for one pass after such an error, nothing changes but the status.
func (o Objects) ToApply() map[string]Composed {
	if o.ApplyError == "" {
		return o.ByKey
	}
	held := map[string]Composed{}
	for key, c := range o.ByKey {
		if !c.Applied {
			c.Object = nil
		}
		if !c.New {
			held[key] = c
		}
	}
	return held
}

// Obstructed reports whether a name that is needed is someone else's.
func (o Objects) Obstructed() bool { return len(o.Obstacles) > 0 }

// A Report says how one part of a composite is doing.
type Report struct {
	Conditions Conditions
	// Warnings are advice that holds nothing back.
	Warnings []string
	// Unready are the keys of objects that don't do their job, even if they are applied.
	Unready Keys
	// Idle is true if the user has asked for no pod, and none is left.
	Idle bool
	// Partial leaves the conditions that no report mentions as they are.
	Partial bool
}

// A Plan is what should exist for one composite, and how it is doing.
type Plan struct {
	Objects Objects
	// Status of the composite, without conditions.
	Status any

	report Report
}

// New returns the plan that has some objects, and the reports on them. It leaves out an object that was
// kept Until another is ready, once the reports say so.
func New(objects Objects, reports ...Report) *Plan {
	p := &Plan{Objects: objects}
	for _, r := range reports {
		p.report.Conditions = append(p.report.Conditions, r.Conditions...)
		p.report.Warnings = append(p.report.Warnings, r.Warnings...)
		p.report.Unready = append(p.report.Unready, r.Unready...)
		p.report.Idle = p.report.Idle || r.Idle
		p.report.Partial = p.report.Partial || r.Partial
	}
	maps.DeleteFunc(objects.ByKey, func(_ string, c Composed) bool { return p.ObjectReady(c.Until) })
	return p
}

// ObjectReady reports whether the object with a key is applied and does its job.
func (p *Plan) ObjectReady(key string) bool {
	return p.Objects.ByKey[key].Applied && !slices.Contains(p.report.Unready, key)
}

// Awaited reports whether Crossplane is to name the object with a key as one that Ready waits for.
func (p *Plan) Awaited(key string) bool {
	return slices.Contains(p.report.Unready, key) || !p.Objects.ByKey[key].Applied && p.showsUnapplied()
}

// showsUnapplied is false while another condition explains the wait, and Crossplane has applied all so far. Most
// passes of a start apply something, and to say so each time would take enough writes to open its circuit breaker.
func (p *Plan) showsUnapplied() bool {
	return p.Objects.Unsynced || p.Objects.ApplyError != "" || !slices.ContainsFunc(p.report.Conditions, Condition.blocks)
}

// Ready reports whether people can use the composite.
func (p *Plan) Ready() bool {
	for key := range p.Objects.ByKey {
		if !p.ObjectReady(key) {
			return false
		}
	}
	return !p.Objects.Obstructed() && !slices.ContainsFunc(p.report.Conditions, Condition.blocks)
}

// AtRest reports whether the composite is as the user asked, be that stopped.
func (p *Plan) AtRest() bool { return p.Ready() || p.report.Idle && p.unapplied() == nil }

// With returns the plan with the composite's status.
func (p *Plan) With(status any) *Plan {
	p.Status = status
	return p
}

// Warn adds advice that no part of a kind can give.
func (p *Plan) Warn(warnings ...string) { p.report.Warnings = append(p.report.Warnings, warnings...) }

// Summary returns the part of the status that all kinds share. A composite that has started before
// is Degraded by any wait that won't pass by itself.
func (p *Plan) Summary(xr Composite, started bool) v1alpha1.Status {
	s := v1alpha1.Status{ObservedGeneration: xr.Generation, SpecHash: xr.SpecHash, ApplyError: p.Objects.ApplyError}
	degrades := func(c Condition) bool {
		return !c.True && c.Stuck || c.blocks() && started && !slices.Contains(passing, c.Reason)
	}
	switch {
	case p.Ready():
		s.Phase = v1alpha1.PhaseReady
	case slices.ContainsFunc(p.report.Conditions, degrades), started && p.Objects.Obstructed(), s.ApplyError != "":
		s.Phase = v1alpha1.PhaseDegraded
	default:
		s.Phase = v1alpha1.PhasePending
	}
	// Crossplane writes the status before Ready, so for a moment the old Ready would pass for that of this spec.
	if xr.WasReady && !p.Ready() && s.ApplyError == "" {
		s.ObservedGeneration = xr.Last.ObservedGeneration
	}
	if p.report.Partial { // The spec has not been held to the policy.
		s.SpecHash = xr.Last.SpecHash
	}
	return s
}

// Conditions returns all that are to be set on a composite that has some already.
func (p *Plan) Conditions(last Conditions) Conditions {
	valid := Cause{Reason: v1alpha1.ReasonValid}
	var unapplied *Cause
	if p.showsUnapplied() {
		unapplied = p.unapplied()
	}
	all := append(Conditions{
		valid.TrueCondition(v1alpha1.TypeSpecValid),
		p.obstacles().Condition(v1alpha1.TypeObjectsOwned),
		unapplied.Condition(v1alpha1.TypeObjectsApplied),
	}, p.report.Conditions...)
	if warnings := p.report.Warnings; len(warnings) > 0 {
		advice := Cause{Reason: v1alpha1.ReasonAdvice, Message: strings.Join(warnings, " ")}
		all = append(all, advice.TrueCondition(v1alpha1.TypeWarnings))
	}
	// Crossplane never removes a condition, so one that no longer applies is put to rest.
	for _, c := range last {
		if slices.Contains(allTypes, c.Type) && !p.report.Partial && all.Get(c.Type).Type == "" {
			all = append(all, Condition{c.Type, !slices.Contains(negative, c.Type), Cause{Reason: v1alpha1.ReasonNotApplicable}})
		}
	}
	return all
}

// Events returns the warnings that the composite doesn't show yet, since repeating one would be a write at
// rest. This is the one use of an earlier message, and no object or condition depends on it.
func (p *Plan) Events(last Conditions) []string {
	shown := last.Get(v1alpha1.TypeWarnings).Message
	return slices.DeleteFunc(slices.Clone(p.report.Warnings), func(w string) bool { return strings.Contains(shown, w) })
}

func (p *Plan) obstacles() *Cause {
	if !p.Objects.Obstructed() {
		return nil
	}
	return Because(v1alpha1.ReasonNameTaken, "%s", strings.Join(p.Objects.Obstacles, " "))
}

func (p *Plan) unapplied() *Cause {
	if p.Objects.ApplyError != "" {
		return Because(v1alpha1.ReasonApplyFailed, "%s", p.Objects.ApplyError)
	}
	var waiting []string
	for _, key := range slices.Sorted(maps.Keys(p.Objects.ByKey)) {
		if c := p.Objects.ByKey[key]; !c.Applied {
			waiting = append(waiting, fmt.Sprintf("%s %q", k8s.TypeOf(c.Object).Kind, c.Object.GetName()))
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return Because(v1alpha1.ReasonApplying, msgApplying, prose.List(waiting))
}
