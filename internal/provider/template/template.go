package template

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of Template.
var Kind = reconciler.Kind{Name: v1alpha1.KindTemplate, Connector: reconciler.WithConnector(connect), CleanUp: cleanUp}

func connect(s *reconciler.Scope, cr *v1alpha1.Template) managed.TypedExternalClient[*v1alpha1.Template] {
	return newExternal(s, cr)
}

func newExternal(s *reconciler.Scope, cr *v1alpha1.Template) *external {
	return &external{scope: s, report: reporter{scope: s, status: &cr.Status.AtProvider}}
}

// An external is the client of one reconcile.
type external struct {
	scope  *reconciler.Scope
	report reporter

	// Observe sets these once, for Create, Update and Delete.
	facts facts
	steps []step
}

// A plan is what a reconcile is to change in Coder.
type plan struct {
	// missing is true if the template is yet to be made. Create then takes the steps, and otherwise Update does.
	missing bool
	// changes bring the template in line with the spec. The resource isn't ready while there are any.
	changes []step
	// maintenance concerns workspaces and old versions, and leaves a ready resource ready.
	maintenance []step
}

// Observe gathers the facts, reports them, and plans the steps.
func (e *external) Observe(ctx context.Context, cr *v1alpha1.Template) (managed.ExternalObservation, error) {
	if e.scope.OnlyObserves() {
		return observeOnly(ctx, e.scope, cr)
	}
	f, err := observe(ctx, e.scope, cr)
	e.report.facts(f)

	var p plan
	if err == nil {
		p, err = e.plan(ctx, f)
	}
	if problem, ok := errors.AsType[*reconciler.Problem](err); ok {
		p, err = e.planAfterProblem(ctx, f, problem)
	}
	if err != nil {
		return managed.ExternalObservation{}, err
	}

	e.facts = f
	e.steps = slices.Concat(p.changes, p.maintenance)
	e.scope.MaintenanceDue = len(p.maintenance) > 0
	return managed.ExternalObservation{ResourceExists: !p.missing, ResourceUpToDate: len(p.changes) == 0}, nil
}

func (e *external) plan(ctx context.Context, f facts) (plan, error) {
	switch {
	case f.org == uuid.Nil:
		// The resource is being deleted, and its organization has gone already.
		return plan{missing: true}, nil
	case f.template == nil:
		return e.planCreation(ctx, f)
	case f.deleting:
		return plan{}, nil
	default:
		return e.planUpdate(ctx, f)
	}
}

// planCreation takes a first version as far as the template that is made from it.
func (e *external) planCreation(ctx context.Context, f facts) (plan, error) {
	e.report.noTemplate()
	if f.deleting {
		return plan{missing: true}, nil
	}
	observed, err := observeCreation(ctx, e.scope, f)
	if err != nil {
		return plan{}, err
	}
	creation := decideCreation(observed)
	e.report.pending(pendingOf(observed.facts))
	e.report.waiting(creation.waiting)

	// While it waits, as for an import, there is nothing for Create to do.
	return plan{missing: creation.waiting == nil, changes: stepsOf(creation.step)}, nil
}

// planUpdate asks each part in turn about a template that exists.
func (e *external) planUpdate(ctx context.Context, f facts) (plan, error) {
	features, err := observeFeatures(ctx, e.scope, f)
	if err != nil {
		return plan{}, err
	}
	settingsStep, ignoredSettings := decideSettings(f, features)

	e.report.pending(pendingOf(f))
	observed, err := observePromotion(ctx, e.scope, f)
	if err != nil {
		return plan{}, err
	}
	promotion := decidePromotion(observed)
	e.report.waiting(cmp.Or(promotion.waiting, ignoredSettings))

	// There is one test workspace. The promotion has the first claim to it, then a pinned Workspace, then the rollout.
	wanted := cmp.Or(promotion.rehearsal, nextPinRehearsal(f))
	var workspaceSteps []step
	if wanted == nil {
		templateChanges := settingsStep != nil || promotion.step != nil || promotion.awaitsImport()
		workspaceSteps, wanted, err = e.planWorkspaces(ctx, f, templateChanges)
		if err != nil {
			return plan{}, err
		}
	}

	rehearsalStep, err := e.planRehearsal(ctx, f, wanted)
	return plan{
		changes:     stepsOf(settingsStep, promotion.step),
		maintenance: append(workspaceSteps, stepsOf(rehearsalStep)...),
	}, err
}

// planWorkspaces counts and moves people's workspaces, and archives the versions that they have left. It also returns
// the rehearsal that the rollout waits for, if any.
func (e *external) planWorkspaces(ctx context.Context, f facts, templateChanges bool) ([]step, *rehearsal, error) {
	observed, err := observeRollout(ctx, e.scope, f, templateChanges)
	if err != nil {
		return nil, nil, err
	}
	rollout := decideRollout(observed)
	e.report.rollout(rollout)

	if observed.paused() || rollout.stage == rolloutRehearsing || rollout.stage == rolloutUpdating {
		return rollout.steps, rollout.rehearsal, nil
	}
	unused, err := observeUnusedVersions(ctx, e.scope, f)
	if err != nil {
		return nil, nil, err
	}
	return decideArchiving(f, unused), nil, nil
}

// planRehearsal takes the wanted rehearsal one step on, or removes the workspace of any other.
func (e *external) planRehearsal(ctx context.Context, f facts, wanted *rehearsal) (step, error) {
	e.report.results(resultsToKeep(f))
	observed, err := observeRehearsal(ctx, e.scope, f, wanted)
	if err != nil {
		return nil, err
	}
	progress := decideRehearsal(observed)
	e.report.rehearsal(observed, progress)
	if progress.verdict != nil {
		e.report.evidence(observeEvidence(ctx, e.scope, f, *progress.verdict))
	}
	return progress.step, nil
}

// planAfterProblem lets no problem with the spec keep a test workspace running. With none, it returns the problem.
func (e *external) planAfterProblem(ctx context.Context, f facts, problem *reconciler.Problem) (plan, error) {
	if f.testWorkspace == nil {
		e.report.noTestWorkspace()
		return plan{}, problem
	}
	if f.deleting {
		return plan{}, nil // Delete removes the test workspace.
	}
	e.report.waiting(problem)
	deletion, err := e.planTestWorkspaceDeletion(ctx, f)
	return plan{maintenance: stepsOf(deletion.step)}, err
}

// planTestWorkspaceDeletion needs no facts but the test workspace, so it works whatever else has gone wrong.
func (e *external) planTestWorkspaceDeletion(ctx context.Context, f facts) (progress, error) {
	log, err := observeFailedDeletion(ctx, e.scope, f)
	if err != nil {
		return progress{}, err
	}
	deletion := decideDeletion(f, f.stored.PendingVersionID, log)
	e.report.rehearsal(rehearsalFacts{facts: f}, deletion)
	return deletion, nil
}

// Create takes the steps that Observe has planned.
func (e *external) Create(ctx context.Context, _ *v1alpha1.Template) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, newPerformer(e.report, e.facts).take(ctx, e.steps)
}

// Update takes the steps that Observe has planned.
func (e *external) Update(ctx context.Context, _ *v1alpha1.Template) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, newPerformer(e.report, e.facts).take(ctx, e.steps)
}

// Delete removes the test workspace first, since Coder deletes no template that has a workspace.
func (e *external) Delete(ctx context.Context, _ *v1alpha1.Template) (managed.ExternalDelete, error) {
	if err := e.removeTestWorkspace(ctx, e.facts); err != nil {
		return managed.ExternalDelete{}, err
	}
	err := e.scope.Coder.DeleteTemplate(ctx, e.facts.template.ID)
	return managed.ExternalDelete{}, reconciler.Wrap(err, "delete the template")
}

// removeTestWorkspace takes the deletion of the test workspace one step on, and fails until that is gone.
func (e *external) removeTestWorkspace(ctx context.Context, f facts) error {
	if f.testWorkspace == nil {
		return nil
	}
	deletion, err := e.planTestWorkspaceDeletion(ctx, f)
	if err != nil {
		return err
	}
	if err := newPerformer(e.report, f).take(ctx, stepsOf(deletion.step)); err != nil {
		return err
	}
	if deletion.waiting != nil {
		return deletion.waiting
	}
	return reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleting, f.testWorkspace.FullName())
}

// cleanUp removes the test workspace of a resource that goes and leaves its template in Coder.
func cleanUp(ctx context.Context, s *reconciler.Scope) error {
	cr := s.Resource.(*v1alpha1.Template)
	stored := cr.Status.AtProvider.TestWorkspace
	if stored == nil {
		return nil
	}
	if err := s.Connect(ctx); err != nil {
		return err
	}
	workspace, err := getTestWorkspace(ctx, s, stored.Name)
	if err != nil {
		return err
	}
	f := factsOf(cr)
	f.now = s.Now
	f.testWorkspace = workspace
	return newExternal(s, cr).removeTestWorkspace(ctx, f)
}

// Disconnect has nothing to close, since connections outlive a reconcile.
func (e *external) Disconnect(context.Context) error { return nil }
