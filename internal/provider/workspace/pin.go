package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
)

// moveFacts are what decides whether a workspace may move to the version that it is pinned to.
type moveFacts struct {
	update   v1alpha1.PendingUpdate
	approved bool               // The spec's approvedVersion names the version.
	unbuilt  bool               // No build has ever succeeded, so no one has kept anything in the workspace.
	manager  *v1alpha1.Template // Nil if no resource manages the template.
}

// planMove returns the version that the spec pins, and why the workspace may not move there yet, if it may not. The
// status asks the Template for the rehearsal, until the move has been made.
func (e *external) planMove(ctx context.Context) (to uuid.UUID, held *reconciler.Problem, err error) {
	w := e.workspace
	v, err := e.pin(ctx, codersdk.Template{ID: w.TemplateID, Name: w.TemplateName, OrganizationID: w.OrganizationID})
	if problem, ok := errors.AsType[*reconciler.Problem](err); ok {
		e.status.PendingUpdate = nil
		return uuid.Nil, problem, nil
	}
	if err != nil {
		return uuid.Nil, nil, err
	}
	facts := moveFacts{
		update: v1alpha1.PendingUpdate{
			TemplateID: w.TemplateID.String(),
			From:       w.LatestBuild.TemplateVersionName, FromID: w.LatestBuild.TemplateVersionID.String(),
			To: v.Name, ToID: v.ID.String(),
		},
		approved: strings.TrimSpace(e.spec.ApprovedVersion) == v.Name,
		unbuilt:  e.memory.Asked.Unbuilt && e.asked(w.LatestBuild) && !succeeded(w.LatestBuild),
	}
	facts.manager, err = template.Manager(ctx, e.Kube, e.Resource, facts.update.TemplateID)
	if err != nil {
		return uuid.Nil, nil, err
	}
	e.status.PendingUpdate = nil
	if needsRehearsal(facts) {
		e.status.PendingUpdate = &facts.update
	}
	return v.ID, holdMove(facts), nil
}

func needsRehearsal(f moveFacts) bool {
	optedOut := f.manager != nil && f.manager.Spec.ForProvider.SkipRehearsal
	return !f.approved && !f.unbuilt && !optedOut
}

// holdMove returns why a workspace stays on its version, or nil. A move is an update, which may destroy its volumes.
func holdMove(f moveFacts) *reconciler.Problem {
	if !needsRehearsal(f) {
		return nil
	}
	held := func(reason, why string) *reconciler.Problem {
		return reconciler.Problemf(reason, msgMoveHeld, f.update.From, f.update.To, f.update.To, why)
	}
	if f.manager == nil {
		return held(v1alpha1.ReasonAwaitingApproval, msgNoManager)
	}
	result := template.Result(f.manager, f.update)
	switch {
	case result == nil:
		return held(v1alpha1.ReasonTesting, fmt.Sprintf(msgRehearsing, f.manager.Namespace, f.manager.Name))
	case result.Reason == v1alpha1.ReasonPassed:
		return nil
	case result.Reason == v1alpha1.ReasonNotRehearsed:
		return held(v1alpha1.ReasonAwaitingApproval, msgNotRehearsed+result.Message)
	}
	return held(result.Reason, msgRehearsalFailed+result.Message)
}
