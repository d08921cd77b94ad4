package template

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A TemplateTestRun is a candidate that never becomes active. It has three phases, which its status tells apart:
//
//  1. Until it has a result, it goes through a Template's own promotion and rehearsal.
//  2. With a result, or once it is deleted, it removes what it has made (testrun_cleanup.go).
//  3. With a completion time, it no longer calls Coder.
//
// So it ends by itself, whatever becomes of the command that created it.

// TestRunKind is the controller of TemplateTestRun.
var TestRunKind = reconciler.Kind{Name: v1alpha1.KindTemplateTestRun, Connector: reconciler.WithConnector(connectRun)}

const defaultRunTimeout = time.Hour

// forRun changes the cures that name a Template's annotations.
var forRun = strings.NewReplacer(tryAgain, runAgain, tryImportAgain, runAgain)

func connectRun(
	s *reconciler.Scope, cr *v1alpha1.TemplateTestRun,
) managed.TypedExternalClient[*v1alpha1.TemplateTestRun] {
	status := &cr.Status.AtProvider
	asTemplate := &v1alpha1.TemplateObservation{TestWorkspace: status.TestWorkspace}
	return &runExternal{external: &external{scope: s, report: reporter{scope: s, status: asTemplate}}, status: status}
}

// A runExternal is the client of one reconcile of a run. It lets a Template's client plan and report, and then keeps
// what matters of that report.
type runExternal struct {
	*external
	status *v1alpha1.TemplateTestRunObservation
}

// Observe plans the steps of the phase that the run is in.
func (e *runExternal) Observe(ctx context.Context, cr *v1alpha1.TemplateTestRun) (managed.ExternalObservation, error) {
	var err error
	switch {
	case e.status.CompletionTime != nil:
	case e.status.Result != nil || e.scope.Deleting():
		err = e.planCleanup(ctx, cr)
	default:
		err = e.endOnProblem(e.planTest(ctx, cr))
	}
	e.keepReport()

	if e.status.CompletionTime != nil {
		e.report.waiting(refusalOfRun(e.status.Result))
		return managed.ExternalObservation{ResourceExists: !e.scope.Deleting(), ResourceUpToDate: true}, nil
	}
	// Ready means that the files have passed, so it is false until the very end.
	e.report.waiting(cmp.Or(e.scope.Waiting, reconciler.Problemf(v1alpha1.ReasonTesting, msgRunUnderWay)))
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: len(e.steps) == 0}, err
}

// planTest takes the run one step towards its result. It returns a Problem if there will be none.
func (e *runExternal) planTest(ctx context.Context, cr *v1alpha1.TemplateTestRun) error {
	limit := duration(cr.Spec.ForProvider.Timeout, defaultRunTimeout)
	left := cr.CreationTimestamp.Add(limit).Sub(e.scope.Now)
	if left <= 0 {
		last := cmp.Or(cr.GetCondition(xpv2.TypeReady).Message, msgRunUnderWay)
		return reconciler.Problemf(v1alpha1.ReasonNotRehearsed, msgRunTimeout, limit, last)
	}
	e.report.requeueAfter(left)

	f, err := observeRun(ctx, e.scope, cr)
	if err != nil {
		return err
	}
	if f.template == nil {
		return e.planScratchTemplate(ctx, f)
	}
	e.facts = f
	e.status.TemplateID = f.template.ID.String()
	e.report.pending(pendingOf(f))

	observed, err := observePromotion(ctx, e.scope, f)
	if err != nil {
		return err
	}
	// The facts of a run never have a rehearsal's result, so this gets no further than to ask for one.
	promotion := decidePromotion(observed)
	if promotion.importHasFailed() {
		return promotion.waiting
	}
	e.report.waiting(promotion.waiting)

	wanted := promotion.rehearsal
	if wanted != nil && cr.Spec.ForProvider.SkipRehearsal {
		wanted = newRehearsal(f, version{}, wanted.to)
	}
	rehearsalStep, err := e.planRehearsal(ctx, f, wanted)
	e.steps = stepsOf(promotion.step, rehearsalStep)
	return err
}

// planScratchTemplate makes a template for the run alone, since a workspace needs one. Its active version has no
// resources, so the files under test reach nobody, and Coder prebuilds nothing from them.
func (e *runExternal) planScratchTemplate(ctx context.Context, f facts) error {
	archive, err := blankArchive()
	if err != nil {
		return err
	}
	f.content = content{archive: archive, prefix: f.spec.Name + "-"}
	creation, err := e.planCreation(ctx, f)
	e.facts = f
	e.steps = creation.changes
	if waiting := e.scope.Waiting; waiting != nil && waiting.Reason == v1alpha1.ReasonImportFailed {
		return reconciler.Problemf(v1alpha1.ReasonNotRehearsed, "%s", waiting.Message)
	}
	return err
}

// endOnProblem makes a Problem the run's result, since nobody stays to cure it. It returns any other error.
func (e *runExternal) endOnProblem(err error) error {
	problem, ok := errors.AsType[*reconciler.Problem](err)
	if !ok {
		return err
	}
	result := notRehearsed(problem.Message)
	if problem.Reason == v1alpha1.ReasonImportFailed {
		result.reason = problem.Reason
	}
	e.steps = nil
	e.report.verdict(rehearsal{to: version{name: cmp.Or(e.report.status.PendingVersion, e.status.Version)}}, *result)
	return nil
}

// keepReport copies to the run's status what has been reported as if to a Template's.
func (e *runExternal) keepReport() {
	reported := e.report.status
	e.status.TestWorkspace = reported.TestWorkspace
	// Until the run has a template, the pending version is that template's blank one.
	if e.status.TemplateID != "" {
		e.status.Version = cmp.Or(reported.PendingVersion, e.status.Version)
	}
	if len(reported.Rehearsals) > 0 {
		result := reported.Rehearsals[0]
		result.Message = forRun.Replace(result.Message)
		e.status.Result = &result
	}
}

// refusalOfRun returns why a run that has completed isn't ready, or nil.
func refusalOfRun(result *v1alpha1.Rehearsal) *reconciler.Problem {
	if result == nil || result.Reason == v1alpha1.ReasonPassed {
		return nil
	}
	return &reconciler.Problem{Reason: result.Reason, Message: result.Message}
}

// planCleanup plans the next steps that remove what the run has made, or notes that nothing is left.
func (e *runExternal) planCleanup(ctx context.Context, cr *v1alpha1.TemplateTestRun) error {
	f, err := observeLeftovers(ctx, e.scope, cr)
	if err != nil {
		return e.holdDeletion(err)
	}
	e.facts = f.facts
	if f.testWorkspace != nil {
		deletion, err := e.planTestWorkspaceDeletion(ctx, f.facts)
		e.steps = stepsOf(deletion.step)
		return e.holdDeletion(err)
	}

	e.report.noTestWorkspace()
	steps, done := decideCleanup(f)
	e.steps = steps
	if done {
		e.status.CompletionTime = new(metav1.NewTime(e.scope.Now))
	} else {
		e.report.requeueAfter(cleanupPoll)
	}
	return nil
}

// holdDeletion keeps a deleted run for as long as its cleanup takes. With any other reason than InUse, the reconciler
// would let it go after two minutes, and its workspace would run for ever.
func (e *runExternal) holdDeletion(cause error) error {
	if cause == nil || !e.scope.Deleting() {
		return cause
	}
	return reconciler.Problemf(v1alpha1.ReasonInUse, msgRunCleansUp, cause)
}

// Create is never called, since a run counts as existing from the start.
func (e *runExternal) Create(context.Context, *v1alpha1.TemplateTestRun) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

// Update takes the steps that Observe has planned.
func (e *runExternal) Update(ctx context.Context, _ *v1alpha1.TemplateTestRun) (managed.ExternalUpdate, error) {
	err := newPerformer(e.report, e.facts).take(ctx, e.steps)
	if e.status.Result == nil {
		err = e.endOnProblem(err)
	}
	e.keepReport()
	return managed.ExternalUpdate{}, err
}

// Delete takes the steps of the cleanup. It always fails, since only the next Observe can tell that nothing is left.
func (e *runExternal) Delete(ctx context.Context, _ *v1alpha1.TemplateTestRun) (managed.ExternalDelete, error) {
	err := newPerformer(e.report, e.facts).take(ctx, e.steps)
	if err == nil {
		err = e.scope.Waiting
	}
	return managed.ExternalDelete{}, e.holdDeletion(err)
}
