package workspace

import (
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// observeDeletion reports whether there is a workspace to delete.
func (e *external) observeDeletion(ctx context.Context, cr *v1alpha1.Workspace) (exists bool, err error) {
	s := e.scope
	spec := cr.Spec.ForProvider
	retains := spec.DeletionPolicy != v1alpha1.WorkspaceDelete
	mayHaveCreated := cr.Annotations[v1alpha1.AnnotationCreating] != ""
	if retains && !mayHaveCreated {
		return false, s.LeaveMarker(ctx)
	}

	m := recall(s)
	w, _, err := findKnown(ctx, s, spec, m)
	if err != nil || w == nil {
		return false, err
	}
	id := w.ID.String()
	if justCreated(s, *w) {
		m = memory{ID: id}
		if err := record(ctx, s, m); err != nil {
			return false, err
		}
	}
	if retains {
		return false, s.LeaveMarker(ctx)
	}

	show(&cr.Status.AtProvider, *w)
	e.toDelete = facts{now: s.Now, spec: spec, memory: m, workspace: *w}
	// An external name that was never found to fit the spec may be a slip, and costs no one their data.
	return s.Owns(reconciler.Identity{ID: id}) && m.ID == id, nil
}

// Delete has Terraform destroy the workspace. It never orphans one, which would leave its volumes with no one to know
// of them. It fails with InUse until the workspace is gone, since only that reason outlasts the time for a deletion.
func (e *external) Delete(ctx context.Context, _ *v1alpha1.Workspace) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, deleteWorkspace(ctx, e.scope, e.toDelete)
}

func deleteWorkspace(ctx context.Context, s *reconciler.Scope, f facts) error {
	b := f.lastBuild()
	if b.Job.Status.Active() || coder.JustDeleted(b) {
		return reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleting, underWay(b).Message)
	}
	if until, paused := pausedUntil(f, destroy); paused {
		s.RequeueAt = until
		why, err := readFailure(ctx, s, f.workspace)
		if err != nil {
			return err
		}
		return reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleteFailed, why)
	}

	req := codersdk.CreateWorkspaceBuildRequest{Transition: destroy}
	if b.Transition == destroy { // A version that never built may not delete either.
		req.TemplateVersionID = followedVersion(f)
	}
	if err := newRequestBuild(f, req).take(ctx, s); err != nil {
		return err
	}
	return reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleting, "a build has been asked for")
}
