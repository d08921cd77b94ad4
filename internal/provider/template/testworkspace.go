package template

import (
	"cmp"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The pause after a failed deletion is half of the workspace's age at that time, within these bounds.
const (
	shortestBackoff = 30 * time.Second
	longestBackoff  = time.Hour
)

// testWorkspaceName follows from the run or the template alone, so the workspace is found even if the status is lost.
func testWorkspaceName(f facts) string { return "test-" + cmp.Or(f.run, identify(f.template.ID)) }

func testWorkspacePath(f facts) string { return testerOf(f.org).name() + "/" + testWorkspaceName(f) }

// decideDeletion takes the deletion of the test workspace one step on. log is that of a deletion that has failed.
func decideDeletion(f facts, candidateID string, log []codersdk.ProvisionerJobLog) progress {
	decision := nextOfDeletion(f, candidateID, log)
	record := ptr.Deref(f.stored.TestWorkspace, v1alpha1.TestWorkspace{})
	record.Name = f.testWorkspace.FullName()
	record.Step = v1alpha1.TestStepDeleting
	decision.record = &record
	return decision
}

func nextOfDeletion(f facts, candidateID string, log []codersdk.ProvisionerJobLog) progress {
	w := f.testWorkspace
	b := w.LatestBuild
	if b.Job.Status.Active() || coder.JustDeleted(b) {
		return awaitBuild(f)
	}
	if b.Transition != codersdk.WorkspaceTransitionDelete {
		return progress{step: deleteTestWorkspace{}}
	}

	// The last deletion has failed.
	if backoff := deletionBackoff(f); backoff > 0 {
		why := msgSeeCoder
		if f.content.secretsAreHidden() {
			why = coder.Diagnostics(log, b.Job)
		}
		problem := reconciler.Problemf(v1alpha1.ReasonDeleteFailed, msgDeleteFailed, w.FullName(), why)
		return progress{waiting: problem, requeueAfter: backoff}
	}
	// A version that can't plan can't delete either, so the active one takes turns with the candidate.
	if b.TemplateVersionID != w.TemplateActiveVersionID {
		return progress{step: deleteTestWorkspace{on: w.TemplateActiveVersionID}}
	}
	candidate, _ := uuid.Parse(candidateID) // There may be none.
	return progress{step: deleteTestWorkspace{on: candidate}}
}

// deletionBackoff returns how long it still is until a failed deletion is tried again, or 0.
func deletionBackoff(f facts) time.Duration {
	b := f.testWorkspace.LatestBuild
	if b.Transition != codersdk.WorkspaceTransitionDelete || b.Job.Status.Active() || coder.JustDeleted(b) {
		return 0
	}
	failedAt := ptr.Deref(b.Job.CompletedAt, b.CreatedAt)
	age := failedAt.Sub(f.testWorkspace.CreatedAt)
	pause := min(max(age/2, shortestBackoff), longestBackoff)
	return max(0, failedAt.Add(pause).Sub(f.now))
}
