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
func (e *external) observeDeletion(ctx context.Context) (exists bool, err error) {
	retains := e.spec.DeletionPolicy != v1alpha1.WorkspaceDelete
	if retains && e.Resource.GetAnnotations()[v1alpha1.AnnotationCreating] == "" {
		return false, e.LeaveMarker(ctx)
	}
	if _, err := e.findKnown(ctx); err != nil || e.workspace == nil {
		return false, err
	}
	id := e.workspace.ID.String()
	if e.made() {
		e.memory = memory{ID: id}
		if err := e.record(ctx); err != nil {
			return false, err
		}
	}
	if retains {
		return false, e.LeaveMarker(ctx)
	}
	e.show()
	// An external name that was never found to fit the spec may be a slip, and costs no one their data.
	return e.Owns(reconciler.Identity{ID: id}) && e.memory.ID == id, nil
}

// Delete has Terraform destroy the workspace. It never orphans one, which would leave its volumes with no one to know
// of them. It fails with InUse until the workspace is gone, since only that reason outlasts the time for a deletion.
func (e *external) Delete(ctx context.Context, _ *v1alpha1.Workspace) (d managed.ExternalDelete, err error) {
	b := e.workspace.LatestBuild
	switch {
	case b.Job.Status.Active(), coder.JustDeleted(b):
		return d, reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleting, underWay(b).Message)
	case e.pauses(destroy):
		why, err := e.failure(ctx)
		if err != nil {
			return d, err
		}
		return d, reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleteFailed, why)
	}
	req := codersdk.CreateWorkspaceBuildRequest{Transition: destroy}
	if b.Transition == destroy { // A version that never built may not delete either.
		req.TemplateVersionID = e.followedVersion()
	}
	if err := e.build(ctx, req); err != nil {
		return d, err
	}
	return d, reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleting, "a build has been asked for")
}
