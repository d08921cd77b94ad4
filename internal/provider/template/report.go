package template

import (
	"slices"
	"time"

	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/evidence"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A reporter writes facts and decisions to the resource's status, and decides nothing itself. Each part is reported as
// soon as it is decided, so that an error in a later part doesn't lose it.
type reporter struct {
	scope  *reconciler.Scope
	status *v1alpha1.TemplateObservation
}

// facts reports as much as observe has found out, which after an error isn't all.
func (r reporter) facts(f facts) {
	if f.source != nil {
		r.source(*f.source)
	}
	// The resource only observed until now, and what it showed may be someone else's template.
	if f.stored.Observed != nil && f.org != uuid.Nil {
		r.status.Observed = nil
		r.status.ID = ""
		r.activeVersion("", "")
	}
	if f.active.ID == uuid.Nil {
		return
	}

	r.status.Untested = f.untested()
	activeIsOurs := hasMark(f.active, f.mark)
	if f.owned || activeIsOurs {
		r.status.ID = f.template.ID.String()
	}
	if activeIsOurs && !f.untested() {
		r.activeVersion(f.active.ID.String(), f.active.Name)
	}
}

func (r reporter) activeVersion(id, name string) {
	r.status.ActiveVersionID = id
	r.status.ActiveVersion = name
}

func (r reporter) source(state sourceState) {
	r.status.Source = state.lastRead
	if !state.remote {
		r.scope.RemoveCondition(v1alpha1.ConditionSourceAvailable)
		return
	}
	r.scope.SetCondition(v1alpha1.ConditionSourceAvailable, state.problem)
	r.requeueAfter(state.interval)
}

// noTemplate drops all that the status says of a template, and keeps what it says of the first version.
func (r reporter) noTemplate() {
	*r.status = v1alpha1.TemplateObservation{
		Source:           r.status.Source,
		PendingVersionID: r.status.PendingVersionID,
		RefusedContent:   r.status.RefusedContent,
	}
	r.scope.RemoveCondition(v1alpha1.ConditionRolledOut)
}

func (r reporter) noTestWorkspace() { r.status.TestWorkspace = nil }

func (r reporter) pending(p pending) {
	r.status.PendingVersionID = p.id
	r.status.PendingVersion = p.name
	r.status.RefusedContent = p.refusedContent
}

// waiting gives the reason why the resource isn't ready, or nil.
func (r reporter) waiting(problem *reconciler.Problem) { r.scope.Waiting = problem }

func (r reporter) rollout(decision rollout) {
	r.status.Workspaces = decision.counts
	r.failedUpdate(decision.failedUpdate)
	r.requeueAfter(decision.requeueAfter)
	switch decision.stage {
	case rolloutOff:
		r.scope.RemoveCondition(v1alpha1.ConditionRolledOut)
	case rolloutPaused:
		// The condition goes on saying what it said.
	default:
		r.scope.SetCondition(v1alpha1.ConditionRolledOut, decision.waiting)
	}
}

func (r reporter) failedUpdate(failure *v1alpha1.FailedUpdate) {
	if ptr.Equal(failure, r.status.FailedUpdate) {
		return // It was redacted when it was stored.
	}
	r.status.FailedUpdate = failure.DeepCopy()
	if failure != nil {
		r.status.FailedUpdate.Message = r.scope.Redact(failure.Message)
	}
}

func (r reporter) results(results []v1alpha1.Rehearsal) { r.status.Rehearsals = results }

func (r reporter) rehearsal(f rehearsalFacts, decision progress) {
	r.status.TestWorkspace = decision.record
	r.requeueAfter(decision.requeueAfter)
	if decision.verdict != nil {
		r.verdict(*f.wanted, *decision.verdict)
	}
	if decision.waiting == nil {
		return
	}

	// A test's trouble goes in the condition that waits for that test.
	onlyRolloutWaits := r.scope.Waiting == nil && f.spec.MovesWorkspaces() && !f.deleting
	if onlyRolloutWaits {
		r.scope.SetCondition(v1alpha1.ConditionRolledOut, decision.waiting)
		return
	}
	r.waiting(decision.waiting)
}

// verdict stores a rehearsal's result, in place of any earlier one for the same two versions. The test workspace goes
// in a later reconcile, when the result can no longer be lost.
func (r reporter) verdict(of rehearsal, v verdict) {
	result := v1alpha1.Rehearsal{
		Key:                of.key,
		From:               of.from.name,
		To:                 of.to.name,
		Reason:             v.reason,
		Message:            r.scope.Redact(v.message),
		RequiredParameters: v.requiredParameters,
	}
	others := slices.DeleteFunc(r.status.Rehearsals, func(earlier v1alpha1.Rehearsal) bool {
		return earlier.From == result.From && earlier.To == result.To
	})
	r.results(append(others, result))
	r.requeueAfter(onceStored)
}

// evidence adds to the result that has just been stored.
func (r reporter) evidence(found evidence.Evidence) {
	result := &r.status.Rehearsals[len(r.status.Rehearsals)-1]
	result.Events = found.Events
	result.Log = found.Log
}

// requeueAfter asks for the next reconcile after that time at the latest. Zero asks for nothing.
func (r reporter) requeueAfter(wait time.Duration) {
	if wait == 0 {
		return
	}
	at := r.scope.Now.Add(wait)
	if r.scope.RequeueAt.IsZero() || at.Before(r.scope.RequeueAt) {
		r.scope.RequeueAt = at
	}
}
