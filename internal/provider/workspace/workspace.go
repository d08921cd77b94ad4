package workspace

import (
	"cmp"
	"context"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/volumes"
)

// Kind is the controller of Workspace.
var Kind = reconciler.Kind{
	Name:         v1alpha1.KindWorkspace,
	Connector:    reconciler.WithConnector(connect),
	MemoryKey:    v1alpha1.AnnotationApplied,
	LeavesMarker: true,
}

func connect(s *reconciler.Scope, _ *v1alpha1.Workspace) managed.TypedExternalClient[*v1alpha1.Workspace] {
	return &external{scope: s}
}

// An external is the client of one reconcile.
type external struct {
	scope *reconciler.Scope

	// Observe sets one of these, for the method that is called after it.
	toCreate *target
	toUpdate []step
	toDelete facts
}

// Observe finds the workspace, and plans what it needs.
func (e *external) Observe(ctx context.Context, cr *v1alpha1.Workspace) (managed.ExternalObservation, error) {
	s := e.scope
	if s.Deleting() {
		exists, err := e.observeDeletion(ctx, cr)
		return managed.ExternalObservation{ResourceExists: exists}, err
	}
	spec := cr.Spec.ForProvider
	remembered := recall(s)

	w, deleted, err := findKnown(ctx, s, spec, remembered)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if deleted && !enforces(spec, v1alpha1.FieldRunning) {
		cr.Status.AtProvider = v1alpha1.WorkspaceObservation{Status: string(codersdk.WorkspaceStatusDeleted)}
		return e.leaveAlone(reconciler.Problemf(v1alpha1.ReasonDeleted, msgDeleted)), nil
	}
	var named *target
	if w == nil {
		cr.Status.AtProvider = v1alpha1.WorkspaceObservation{}
		w, named, err = findNamed(ctx, s, spec)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	if w == nil {
		e.toCreate = named
		return managed.ExternalObservation{ResourceExists: false}, nil
	}

	f := facts{now: s.Now, spec: spec, memory: remembered, workspace: *w}
	claimed, mismatch, err := claim(ctx, s, f, named)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if mismatch != nil {
		return e.leaveAlone(mismatch), nil
	}
	f.memory = claimed
	return e.plan(ctx, f, &cr.Status.AtProvider)
}

// leaveAlone has nothing created or updated, and says why.
func (e *external) leaveAlone(why *reconciler.Problem) managed.ExternalObservation {
	e.scope.Waiting = why
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}
}

// plan decides about a workspace that is this resource's, and reports the decision.
func (e *external) plan(
	ctx context.Context, f facts, status *v1alpha1.WorkspaceObservation,
) (managed.ExternalObservation, error) {
	s := e.scope
	show(status, f.workspace)
	observed, err := observeUpdate(ctx, s, f, status.PendingUpdate)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	d := decide(observed)
	// Only a build that is due is worth the calls that this check takes.
	if d.build != nil {
		guard := volumes.Guard{Scope: s}
		observed.volumeProblem, err = guard.Check(ctx, f.workspace)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
		d = decide(observed)
	}
	status.PendingUpdate = d.pendingUpdate
	s.Waiting = d.waiting
	if !d.retryAt.IsZero() {
		s.RequeueAt = d.retryAt
	}

	// With no build to ask for and nothing in its way, Ready is up to the last build.
	if d.build == nil && d.waiting == nil {
		failure, err := readFailure(ctx, s, f.workspace)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
		s.Waiting = whyNotReady(f, failure, d.buildWanted)
	}

	e.toUpdate = d.steps()
	upToDate := len(e.toUpdate) == 0
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, remember(ctx, s, d.memory)
}

// show leaves out what moves while someone works, such as the deadline, so that nothing is written then.
func show(status *v1alpha1.WorkspaceObservation, w codersdk.Workspace) {
	b := w.LatestBuild
	*status = v1alpha1.WorkspaceObservation{
		ID:                w.ID.String(),
		Name:              w.Name,
		User:              w.OwnerName,
		Template:          w.TemplateName,
		TemplateVersion:   b.TemplateVersionName,
		Outdated:          w.Outdated,
		Status:            string(b.Status),
		BuildNumber:       b.BuildNumber,
		BuildReason:       string(b.Reason),
		AutostartSchedule: ptr.Deref(w.AutostartSchedule, ""),
		PendingUpdate:     status.PendingUpdate, // It stays through a failed reconcile, or its rehearsal would end.
	}
	if w.TTLMillis != nil {
		status.TTL = (time.Duration(*w.TTLMillis) * time.Millisecond).String()
	}
}

// Create makes the workspace, which Coder starts at once.
func (e *external) Create(ctx context.Context, cr *v1alpha1.Workspace) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, create(ctx, e.scope, cr.Spec.ForProvider, *e.toCreate)
}

// Update takes every step, so that a schedule which Coder refuses doesn't keep the workspace from being stopped.
func (e *external) Update(ctx context.Context, _ *v1alpha1.Workspace) (managed.ExternalUpdate, error) {
	var first error
	for _, s := range e.toUpdate {
		err := s.take(ctx, e.scope)
		first = cmp.Or(first, err)
	}
	return managed.ExternalUpdate{}, first
}

// Disconnect has nothing to close, since connections outlive a reconcile.
func (e *external) Disconnect(context.Context) error { return nil }
