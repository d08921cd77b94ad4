package workspace

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
)

// moveFacts are what decides whether a workspace may move to the version that it is pinned to.
type moveFacts struct {
	unusable *reconciler.Problem // Why the spec names no version that can be built. Nothing else is set then.
	to       uuid.UUID
	update   v1alpha1.PendingUpdate
	approved bool               // The spec's approvedVersion names the version.
	unbuilt  bool               // No build has ever succeeded, so no one has kept anything in the workspace.
	manager  *v1alpha1.Template // Nil if no resource manages the template.
}

// updateToRehearse returns what the status asks the Template to rehearse. It asks until the move has been made.
func updateToRehearse(f updateFacts) *v1alpha1.PendingUpdate {
	switch {
	case !versionValue(f.facts).due():
		return nil
	case f.move == nil: // A build is under way, and the move is looked at after it.
		return f.pendingUpdate
	case f.move.unusable == nil && needsRehearsal(*f.move):
		return &f.move.update
	default:
		return nil
	}
}

func needsRehearsal(f moveFacts) bool {
	optedOut := f.manager != nil && f.manager.Spec.ForProvider.SkipRehearsal
	return !f.approved && !f.unbuilt && !optedOut
}

// holdMove returns why a workspace stays on its version, or nil. A move is an update, which may destroy its volumes.
func holdMove(f moveFacts) *reconciler.Problem {
	if f.unusable != nil {
		return f.unusable
	}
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
