package template

import (
	"context"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// cleanupPoll is the wait between the steps of a cleanup, and for an import that has been cancelled.
const cleanupPoll = 500 * time.Millisecond

// leftovers are what decideCleanup goes by.
type leftovers struct {
	facts
	versions []codersdk.TemplateVersion // Those that the run has made.
}

// decideCleanup returns the next steps for a run whose test workspace has gone, and whether nothing is left to do.
func decideCleanup(f leftovers) (steps []step, done bool) {
	if f.template == nil {
		return nil, true
	}
	importing := false
	for _, v := range f.versions {
		switch {
		case v.Job.Status.Active():
			// Coder archives no version until its import has ended.
			importing = true
			if v.Job.CanceledAt == nil {
				steps = append(steps, cancelImport{id: v.ID})
			}
		case !v.Archived && v.ID != f.template.ActiveVersionID:
			steps = append(steps, archiveVersion(versionOf(v)))
		}
	}
	if importing {
		return steps, false
	}
	if len(steps) == 0 && f.template.Name == scratchTemplateName(f.facts) {
		steps = append(steps, deleteTemplate{id: f.template.ID})
	}
	if len(steps) == 0 {
		return nil, true
	}
	return append([]step{freeTesterSeat{}}, steps...), false
}

// cancelImport ends the import of a version that is no longer wanted.
type cancelImport struct{ id uuid.UUID }

func (s cancelImport) take(ctx context.Context, p performer) error {
	err := p.Coder.CancelTemplateVersion(ctx, s.id)
	if coder.Is(err, coder.Invalid) { // It has just ended.
		return nil
	}
	return reconciler.Wrap(err, "cancel the import")
}

// deleteTemplate removes the template that a run has made for itself.
type deleteTemplate struct{ id uuid.UUID }

func (s deleteTemplate) take(ctx context.Context, p performer) error {
	return reconciler.Wrap(p.Coder.DeleteTemplate(ctx, s.id), "delete the template")
}
