package template

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A build is looked at less often as it grows older.
const (
	fastestPoll = 250 * time.Millisecond
	slowestPoll = 5 * time.Second
)

func (e *external) testWorkspaceName() string { return "test-" + identify(e.template.ID) }

func (e *external) testWorkspacePath() string { return e.tester() + "/" + e.testWorkspaceName() }

// mayHaveLostTestWorkspace reports whether one may be left that the status doesn't know of, as after a restore. With no
// test in the spec, a template at rest isn't worth that call.
func (e *external) mayHaveLostTestWorkspace() bool {
	stored := e.status.TestWorkspace
	if e.workspace != nil || (stored != nil && stored.Name == e.testWorkspacePath()) {
		return false
	}
	atRest := e.version != nil && e.version.ID == e.active.ID && len(e.pins) == 0
	return e.spec.Test != nil || !atRest || e.Deleting()
}

func (e *external) observeTestWorkspace(ctx context.Context, path string) (err error) {
	owner, name, _ := strings.Cut(path, "/")
	e.workspace, err = coder.Found(e.Coder.WorkspaceByOwnerAndName(ctx, owner, name, codersdk.WorkspaceOptions{}))
	return reconciler.Wrap(err, "get the test workspace")
}

// awaitBuild cancels a build only once it is overdue, since Terraform may then lose track of what it has made.
func (e *external) awaitBuild(b codersdk.WorkspaceBuild) {
	e.requeueIn(min(max(e.Now.Sub(b.CreatedAt)/20, fastestPoll), slowestPoll))
	switch matched := b.MatchedProvisioners; {
	case b.Job.Status == codersdk.ProvisionerJobPending && matched != nil && matched.Available == 0:
		tags := codersdk.ProvisionerKeyTags(b.Job.Tags)
		e.reportTest(reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoBuilder, e.workspace.FullName(), tags))
	case b.Job.Status == codersdk.ProvisionerJobRunning && e.overdue(b) &&
		b.Transition != codersdk.WorkspaceTransitionDelete:
		e.plan(func(ctx context.Context) error {
			err := e.Coder.CancelWorkspaceBuild(ctx, b.ID, codersdk.CancelWorkspaceBuildParams{})
			if coder.Is(err, coder.Invalid) { // It has just ended.
				return nil
			}
			return reconciler.Wrap(err, "cancel the test workspace's build")
		})
	}
}

// reportTest puts a test's trouble in the condition that waits for that test.
func (e *external) reportTest(p *reconciler.Problem) {
	if e.Waiting == nil && e.spec.MovesWorkspaces() && !e.Deleting() {
		e.SetCondition(v1alpha1.ConditionRolledOut, p)
	} else {
		e.Waiting = p
	}
}

// planDeletion deletes the test workspace with Terraform. It is never orphaned, which would leave its volumes.
func (e *external) planDeletion(ctx context.Context) error {
	stored := cmp.Or(e.status.TestWorkspace, &v1alpha1.TestWorkspace{})
	stored.Name, stored.Step, e.status.TestWorkspace = e.workspace.FullName(), v1alpha1.TestStepDeleting, stored

	b := e.workspace.LatestBuild
	if b.Job.Status.Active() || coder.JustDeleted(b) {
		e.awaitBuild(b)
		return nil
	}
	req := codersdk.CreateWorkspaceBuildRequest{Transition: codersdk.WorkspaceTransitionDelete}
	if b.Transition == codersdk.WorkspaceTransitionDelete {
		if waits, err := e.backOff(ctx, b); waits {
			return err
		}
		// A version that can't plan can't delete either, so the active one takes turns with the candidate.
		if req.TemplateVersionID = e.workspace.TemplateActiveVersionID; req.TemplateVersionID == b.TemplateVersionID {
			req.TemplateVersionID, _ = uuid.Parse(e.status.PendingVersionID)
		}
	}
	e.plan(func(ctx context.Context) error {
		_, err := e.Coder.CreateWorkspaceBuild(ctx, e.workspace.ID, req)
		if coder.Is(err, coder.Invalid) && req.TemplateVersionID != uuid.Nil {
			req.TemplateVersionID = uuid.Nil // The other version won't take this workspace.
			_, err = e.Coder.CreateWorkspaceBuild(ctx, e.workspace.ID, req)
		}
		return reconciler.Wrap(err, "delete the test workspace")
	})
	return nil
}

// backOff reports a failed deletion until half of the workspace's age at that time has passed, up to an hour.
func (e *external) backOff(ctx context.Context, b codersdk.WorkspaceBuild) (waits bool, err error) {
	ended := *cmp.Or(b.Job.CompletedAt, &b.CreatedAt)
	left := ended.Add(min(max(ended.Sub(e.workspace.CreatedAt)/2, 30*time.Second), time.Hour)).Sub(e.Now)
	if left <= 0 {
		return false, nil
	}
	why := msgSeeCoder
	if e.content.prefix != "" { // Else the secrets that Terraform may repeat haven't been read, and can't be hidden.
		var log []codersdk.ProvisionerJobLog
		log, err = e.Coder.BuildLog(ctx, b.ID)
		why = coder.Diagnostics(log, b.Job)
	}
	e.reportTest(reconciler.Problemf(v1alpha1.ReasonDeleteFailed, msgDeleteFailed, e.workspace.FullName(), why))
	e.requeueIn(left)
	return true, reconciler.Wrap(err, "read the build's log")
}

// removeTestWorkspace is the part of the resource's deletion that comes first. It fails until the workspace is gone.
func (e *external) removeTestWorkspace(ctx context.Context) error {
	if e.workspace == nil {
		return nil
	}
	if err := e.planDeletion(ctx); err != nil {
		return err
	}
	if err := e.takeSteps(ctx); err != nil {
		return err
	}
	return cmp.Or(e.Waiting, reconciler.Problemf(v1alpha1.ReasonInUse, msgDeleting, e.workspace.FullName()))
}

// cleanUp removes the test workspace of a resource that goes and leaves its template in Coder.
func cleanUp(ctx context.Context, s *reconciler.Scope) error {
	cr := s.Resource.(*v1alpha1.Template)
	if cr.Status.AtProvider.TestWorkspace == nil {
		return nil
	}
	if err := s.Connect(ctx); err != nil {
		return err
	}
	e := newExternal(s, cr)
	if err := e.observeTestWorkspace(ctx, e.status.TestWorkspace.Name); err != nil {
		return err
	}
	return e.removeTestWorkspace(ctx)
}
