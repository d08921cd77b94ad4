package template

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The workspace of a TemplateTestRun belongs to the template that people use. It must not count among theirs, be moved
// by a rollout, or halt one.

// isTestWorkspace reports whether a workspace is the provider's own.
func isTestWorkspace(w codersdk.Workspace) bool {
	return w.OwnerName == testerOf(w.OrganizationID).name()
}

// discountTestRuns takes the workspaces of runs out of a template's counts. It calls Coder only while a run has one.
func discountTestRuns(
	ctx context.Context, s *reconciler.Scope, t *codersdk.Template, counts *v1alpha1.WorkspaceCounts,
) error {
	runs, err := listActive(ctx, s.Kube, v1alpha1.KindTemplateTestRun)
	hasWorkspaceHere := func(mg reconciler.Managed) bool {
		status := mg.(*v1alpha1.TemplateTestRun).Status.AtProvider
		return status.TemplateID == t.ID.String() && status.TestWorkspace != nil
	}
	if !slices.ContainsFunc(runs, hasWorkspaceHere) {
		return err
	}

	for w, err := range s.Coder.EachWorkspace(ctx, workspacesOf(t, "owner:"+testerOf(t.OrganizationID).name())) {
		if err != nil {
			return err
		}
		count := &counts.Current
		if w.Outdated {
			count = &counts.Outdated
		} else if w.LatestBuild.Status == codersdk.WorkspaceStatusFailed {
			count = &counts.Failed
		}
		*count = max(0, *count-1)
	}
	return nil
}
