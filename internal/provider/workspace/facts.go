package workspace

import (
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// The transitions of a build.
const (
	start   = codersdk.WorkspaceTransitionStart
	stop    = codersdk.WorkspaceTransitionStop
	destroy = codersdk.WorkspaceTransitionDelete
)

// facts are what both an update and a deletion go by.
type facts struct {
	now       time.Time
	spec      v1alpha1.WorkspaceParameters
	memory    memory
	workspace codersdk.Workspace
}

// updateFacts are what decide goes by.
type updateFacts struct {
	facts
	ttlMillis     *int64                             // The spec's TTL, if it has one.
	parameters    []codersdk.WorkspaceBuildParameter // Those of the last build. Read only if one of the spec's may be due.
	move          *moveFacts                         // Read only if a move is due, and no build is under way.
	pendingUpdate *v1alpha1.PendingUpdate            // What the status has asked the Template to rehearse so far.
	volumeProblem *reconciler.Problem                // Why no build may be made. Read only if one is due.
}

func (f facts) lastBuild() codersdk.WorkspaceBuild { return f.workspace.LatestBuild }

// lastBuildIsOurs reports whether we asked for the last build.
func (f facts) lastBuildIsOurs() bool {
	number := f.lastBuild().BuildNumber
	return f.memory.Asked.First <= number && number <= f.memory.Asked.Last
}

func succeeded(b codersdk.WorkspaceBuild) bool {
	return b.Job.Status == codersdk.ProvisionerJobSucceeded
}

func enforces(spec v1alpha1.WorkspaceParameters, field v1alpha1.WorkspaceField) bool {
	return slices.Contains(spec.Enforce, field)
}
