package plan

import (
	"maps"
	"slices"
)

// A Plan is what should exist for one composite, and how it is doing.
type Plan struct {
	Objects Objects
	// Status of the composite, without conditions. Each kind has its own type.
	Status any

	// report is the sum of the reports of all parts.
	report Report
}

// New returns the plan that has some objects, and the reports on them. It leaves out an object that was
// kept Until another is ready, once the reports say so.
func New(objects Objects, reports ...Report) *Plan {
	p := &Plan{Objects: objects}
	for _, report := range reports {
		p.report.Conditions = append(p.report.Conditions, report.Conditions...)
		p.report.Warnings = append(p.report.Warnings, report.Warnings...)
		p.report.Unready = append(p.report.Unready, report.Unready...)
		p.report.Idle = p.report.Idle || report.Idle
		p.report.Partial = p.report.Partial || report.Partial
	}
	maps.DeleteFunc(p.Objects.ByKey, func(_ string, composed Composed) bool { return p.ObjectReady(composed.Until) })
	return p
}

// With sets the composite's status, and returns the plan.
func (p *Plan) With(status any) *Plan {
	p.Status = status
	return p
}

// Warn adds advice that no part of a kind can give.
func (p *Plan) Warn(warnings ...string) { p.report.Warnings = append(p.report.Warnings, warnings...) }

// Warnings returns all advice.
func (p *Plan) Warnings() []string { return p.report.Warnings }

// Ready reports whether people can use the composite.
func (p *Plan) Ready() bool {
	for key := range p.Objects.ByKey {
		if !p.ObjectReady(key) {
			return false
		}
	}
	return !p.Objects.Obstructed() && !p.blockedByCondition()
}

// AtRest reports whether the composite is as the user asked, which may be that it is stopped.
func (p *Plan) AtRest() bool {
	if p.Ready() {
		return true
	}
	return p.report.Idle && p.unapplied() == nil
}

// ObjectReady reports whether the object with a key is applied and does its job.
func (p *Plan) ObjectReady(key string) bool {
	return p.Objects.ByKey[key].Applied && !slices.Contains(p.report.Unready, key)
}

// Awaited reports whether Crossplane is to name the object with a key as one that Ready waits for.
func (p *Plan) Awaited(key string) bool {
	if slices.Contains(p.report.Unready, key) {
		return true
	}
	return !p.Objects.ByKey[key].Applied && p.showsUnapplied()
}

// showsUnapplied reports whether the composite is to say which objects the cluster doesn't hold yet. Most passes of a
// start apply something, and to say so each time would take enough writes to open Crossplane's circuit breaker. So it
// is said only if an apply has failed, or if no condition explains the wait.
func (p *Plan) showsUnapplied() bool {
	applyFailed := p.Objects.Unsynced || p.Objects.ApplyError != ""
	return applyFailed || !p.blockedByCondition()
}

func (p *Plan) blockedByCondition() bool {
	return slices.ContainsFunc(p.report.Conditions, Condition.blocksReady)
}
