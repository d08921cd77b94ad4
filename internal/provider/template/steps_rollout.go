package template

import (
	"context"
	"fmt"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// updateWorkspace moves a stopped workspace to the active version, and leaves it stopped.
type updateWorkspace struct {
	id        uuid.UUID
	lastBuild uuid.UUID // As it was when the workspace was chosen.
}

func (s updateWorkspace) take(ctx context.Context, p performer) error {
	// It looks again first, since a stop of a workspace that its owner has started meanwhile would succeed.
	w, err := coder.Found(p.Coder.Workspace(ctx, s.id))
	if err != nil {
		return reconciler.Wrap(err, "get the workspace")
	}
	haltedByEarlierStep := p.report.status.FailedUpdate != nil
	if w == nil || w.LatestBuild.ID != s.lastBuild || haltedByEarlierStep {
		return nil
	}

	_, err = p.Coder.CreateWorkspaceBuild(ctx, w.ID, codersdk.CreateWorkspaceBuildRequest{
		TemplateVersionID: p.facts.active.ID, Transition: codersdk.WorkspaceTransitionStop,
	})
	switch {
	case coder.Is(err, coder.Invalid, coder.Forbidden):
		message := fmt.Sprintf(msgUpdateRefused, w.FullName(), coder.ErrorMessage(err))
		p.report.failedUpdate(newFailedUpdate(p.facts, *w, message))
		return nil
	case coder.Is(err, coder.Conflict): // Its owner was quicker.
		return nil
	default:
		return reconciler.Wrap(err, "update workspace "+w.FullName())
	}
}
