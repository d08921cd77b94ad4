package template

import (
	"cmp"
	"fmt"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A rollout moves stopped workspaces to the active version, by stopping them once more on that version. It moves a
// workspace only after the update from its own version has passed a rehearsal, and halts at the first failure.

const (
	// quietTime is how long a workspace is left alone after its last build or use, and around a scheduled start.
	quietTime = 2 * time.Minute
	// rolloutPoll keeps the status, which each update changes, from opening a composite's circuit breaker.
	rolloutPoll = 3 * time.Second
)

// rolloutFacts are what decideRollout goes by. observeRollout stops reading as soon as the decision is clear.
type rolloutFacts struct {
	facts
	templateChanges bool // A version is being imported, or this reconcile changes the template.

	counts   *v1alpha1.WorkspaceCounts // Nil if they couldn't be read.
	building int                       // How many stops on the active version are under way.

	haltedBy      *codersdk.Workspace          // The workspace that status.failedUpdate names, if it still exists.
	failedStop    *codersdk.Workspace          // One whose stop on the active version has failed.
	failedStopLog []codersdk.ProvisionerJobLog // Read only if that failure is news.

	stopped []codersdk.Workspace // Outdated, stopped and not pinned. The list ends once it has enough to update.
	// volumeProblems say, by ID, why some of those must not be built. Only those that mayUpdate are checked.
	volumeProblems map[uuid.UUID]*reconciler.Problem
}

// A rolloutStage says how far a rollout is.
type rolloutStage int

const (
	rolloutOff        rolloutStage = iota // The spec asks for none, or the active version isn't fit for one.
	rolloutPaused                         // The template changes, or the test workspace is busy with something else.
	rolloutRehearsing                     // An update must be rehearsed first.
	rolloutUpdating                       // This reconcile updates workspaces.
	rolloutBuilding                       // Earlier updates are still under way.
	rolloutHeld                           // Outdated workspaces are left, and none may be moved now.
	rolloutHalted                         // An update has failed.
	rolloutDone                           // No workspace is outdated.
)

// A rollout is the decision about people's workspaces.
type rollout struct {
	stage        rolloutStage
	steps        []step
	waiting      *reconciler.Problem // Why the condition RolledOut is false.
	rehearsal    *rehearsal          // The one whose result it waits for.
	requeueAfter time.Duration

	// These are for the status.
	counts       *v1alpha1.WorkspaceCounts
	failedUpdate *v1alpha1.FailedUpdate
}

// decideRollout returns the workspaces to update now, or the reason to wait.
func decideRollout(f rolloutFacts) rollout {
	decision := nextOfRollout(f)
	decision.counts = f.counts
	if f.paused() {
		decision.counts = f.stored.Workspaces
	}
	return decision
}

func nextOfRollout(f rolloutFacts) rollout {
	switch {
	case !f.enabled():
		return rollout{stage: rolloutOff}
	case f.paused():
		decision := decideWhilePaused(f.facts)
		decision.failedUpdate = f.stored.FailedUpdate
		return decision
	case f.finishedEarlier():
		return rollout{stage: rolloutDone, failedUpdate: f.stored.FailedUpdate}
	}

	if failure := f.haltingFailure(); failure != nil {
		halted := &reconciler.Problem{Reason: v1alpha1.ReasonHalted, Message: failure.Message}
		return rollout{stage: rolloutHalted, waiting: halted, failedUpdate: failure}
	}

	updating := reconciler.Problemf(v1alpha1.ReasonUpdating, msgUpdating, f.active.Name)
	if updates := chooseUpdates(f); updates != nil {
		return rollout{stage: rolloutUpdating, steps: updates, waiting: updating, requeueAfter: rolloutPoll}
	}
	if f.building > 0 {
		return rollout{stage: rolloutBuilding, waiting: updating, requeueAfter: rolloutPoll}
	}
	if f.counts.Outdated == 0 {
		return rollout{stage: rolloutDone}
	}
	return explainOutdated(f)
}

// enabled reports whether workspaces are moved at all. They go only to a version that we made and tested.
func (f rolloutFacts) enabled() bool {
	return f.spec.MovesWorkspaces() && f.spec.Test != nil && !f.untested() && hasMark(f.active, f.mark)
}

// paused reports whether workspaces are neither counted nor moved just now.
func (f rolloutFacts) paused() bool { return f.testWorkspace != nil || f.templateChanges }

// finishedEarlier reports whether the rollout is over. What people's own stops do after that is no news of it.
func (f rolloutFacts) finishedEarlier() bool { return f.rolledOut && f.counts.Outdated == 0 }

// room is how many more updates maxParallel allows.
func (f rolloutFacts) room() int { return int(ptr.Deref(f.spec.Rollout.MaxParallel, 1)) - f.building }

// decideWhilePaused goes on with the rehearsal that the test workspace is for, if that is one of the rollout's.
func decideWhilePaused(f facts) rollout {
	record := f.stored.TestWorkspace
	if f.testWorkspace == nil || record == nil {
		return rollout{stage: rolloutPaused}
	}
	fromID, _ := uuid.Parse(record.FromID) // There may be none.
	r := newRehearsal(f, version{id: fromID, name: record.From}, versionOf(f.active))
	if !begun(f, r) {
		return rollout{stage: rolloutPaused}
	}
	if resultOf(f, r) != nil {
		// It is no longer wanted, and so its workspace is deleted.
		return rollout{stage: rolloutRehearsing, waiting: rehearsing(r)}
	}
	return rollout{stage: rolloutRehearsing, waiting: rehearsing(r), rehearsal: r}
}

// haltingFailure returns the failed update that halts the rollout, or nil.
func (f rolloutFacts) haltingFailure() *v1alpha1.FailedUpdate {
	if f.stillHalted() {
		return f.stored.FailedUpdate
	}
	if w := f.failedStop; w != nil {
		why := coder.Diagnostics(f.failedStopLog, w.LatestBuild.Job)
		return newFailedUpdate(f.facts, *w, fmt.Sprintf(msgHalted, w.FullName(), why))
	}
	return nil
}

// stillHalted reports whether the failure in the status stands. It ends when its workspace is deleted or has a later
// build that succeeds, and with a new active version or a retry.
func (f rolloutFacts) stillHalted() bool {
	failure := f.stored.FailedUpdate
	if failure == nil || f.haltedBy == nil || failure.Key != rolloutKey(f.facts) {
		return false
	}
	b := f.haltedBy.LatestBuild
	recovered := b.ID.String() != failure.BuildID && b.Job.Status == codersdk.ProvisionerJobSucceeded
	return !recovered
}

func newFailedUpdate(f facts, w codersdk.Workspace, message string) *v1alpha1.FailedUpdate {
	return &v1alpha1.FailedUpdate{
		WorkspaceID: w.ID.String(), BuildID: w.LatestBuild.ID.String(), Key: rolloutKey(f), Message: message,
	}
}

func rolloutKey(f facts) string { return identify(f.active.ID, f.retryTest) }

// chooseUpdates returns as many updates as there is room for, or nil.
func chooseUpdates(f rolloutFacts) []step {
	var updates []step
	for _, w := range f.stopped {
		if len(updates) < f.room() && mayUpdate(f.facts, w) && f.volumeProblems[w.ID] == nil {
			updates = append(updates, updateWorkspace{id: w.ID, lastBuild: w.LatestBuild.ID})
		}
	}
	return updates
}

// mayUpdate has the rules for moving a stopped workspace now.
func mayUpdate(f facts, w codersdk.Workspace) bool {
	if exempt(w) || !quiet(w, f.now) {
		return false
	}
	result := resultOf(f, updateOf(f, w))
	return result != nil && heldBy(*result, w) == nil
}

// exempt reports whether a workspace is neither moved nor worth a rehearsal.
func exempt(w codersdk.Workspace) bool {
	return w.DormantAt != nil || w.IsPrebuild || isTestWorkspace(w)
}

// quiet reports whether no one seems to be about to start a workspace. A build just after the time of a scheduled
// start would make Coder skip that start.
func quiet(w codersdk.Workspace, now time.Time) bool {
	for _, t := range []*time.Time{w.LatestBuild.Job.CompletedAt, &w.LastUsedAt, w.NextStartAt} {
		if t != nil && now.Sub(*t).Abs() < quietTime {
			return false
		}
	}
	return true
}

// heldBy returns why the result of its update's rehearsal keeps a workspace on its version, or nil.
func heldBy(result v1alpha1.Rehearsal, w codersdk.Workspace) *reconciler.Problem {
	from := w.LatestBuild.TemplateVersionName
	if result.Reason != v1alpha1.ReasonPassed {
		return reconciler.Problemf(result.Reason, msgHeld, from, w.FullName(), result.Message)
	}
	if len(result.RequiredParameters) > 0 {
		why := fmt.Sprintf(msgOwnersMustUpdate, result.RequiredParameters)
		return reconciler.Problemf(v1alpha1.ReasonParameterRequired, msgHeld, from, w.FullName(), why)
	}
	return nil
}

// explainOutdated is for when no workspace may be moved. It asks for a rehearsal that is missing, or says why not.
func explainOutdated(f rolloutFacts) rollout {
	var held *reconciler.Problem
	for _, w := range f.stopped {
		if exempt(w) {
			continue
		}
		r := updateOf(f.facts, w)
		result := resultOf(f.facts, r)
		if result == nil {
			return rollout{stage: rolloutRehearsing, waiting: rehearsing(r), rehearsal: r}
		}
		held = cmp.Or(held, f.volumeProblems[w.ID], heldBy(*result, w))
	}
	inUse := reconciler.Problemf(v1alpha1.ReasonWorkspacesInUse, msgWorkspacesInUse)
	return rollout{stage: rolloutHeld, waiting: cmp.Or(held, inUse)}
}

// updateOf returns the rehearsal of a workspace's update to the active version.
func updateOf(f facts, w codersdk.Workspace) *rehearsal {
	return newRehearsal(f, versionOfBuild(w.LatestBuild), versionOf(f.active))
}

func rehearsing(r *rehearsal) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonTesting, msgRehearsing, r.from.name, r.to.name)
}
