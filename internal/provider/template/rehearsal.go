package template

import (
	"cmp"
	"fmt"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	defaultTimeout = 10 * time.Minute
	// onceStored is the wait for a reconcile that needs only the status to have been stored.
	onceStored = time.Millisecond
	// A build is looked at less often as it grows older.
	fastestPoll = 250 * time.Millisecond
	slowestPoll = 5 * time.Second
)

// A rehearsal tries the update from an old version to a new one, with four builds of the test workspace:
//
//  1. Start on the old version.
//  2. Stop on the old version. What is left is what a person's workspace keeps, such as its home volume.
//  3. Stop on the new version. This is what a rollout does, and whatever it destroys, people would lose.
//  4. Start on the new version. With spec.test, its agents and apps must then become ready.
//
// With no old version there is only the last build. The workspace's last build tells how far a rehearsal is, so a
// crash loses nothing.
type rehearsal struct {
	from, to version
	// key identifies the rehearsal in the status. An edit of spec.test or of the retry annotation makes a new one.
	key string
}

func newRehearsal(f facts, from, to version) *rehearsal {
	return &rehearsal{from: from, to: to, key: identify(from.id, to.id, f.spec.Test, f.retryTest)}
}

// updates reports whether there is an old version.
func (r rehearsal) updates() bool { return r.from.id != uuid.Nil }

// first is the version of the first build.
func (r rehearsal) first() version { return cmp.Or(r.from, r.to) }

// begun reports whether the test workspace that the status names is for a rehearsal.
func begun(f facts, r *rehearsal) bool {
	return r != nil && f.stored.TestWorkspace != nil && f.stored.TestWorkspace.Key == r.key
}

// A stage says how far a rehearsal is.
type stage int

// The stages, in the order in which they are passed. stageAwaitingBuild comes between any two that follow a build.
const (
	stageIdle          stage = iota // No rehearsal is wanted, and there is no test workspace.
	stageRecording                  // The status doesn't name the test workspace yet.
	stageCreating                   // The status names it, and it doesn't exist.
	stageAwaitingBuild              // A build is queued or runs.
	stageOnBlank                    // It was made on the blank version. See blankversion.go.
	stageStartedOnOld               // Build 1 has ended.
	stageStoppedOnOld               // Build 2 has ended.
	stageStoppedOnNew               // Build 3 has ended.
	stageStartedOnNew               // Build 4 has ended.
	stageDeleting                   // The workspace is of no more use, as when its rehearsal has a result.

	// These two end a rehearsal early.
	stageDeprecated      // Coder makes no workspace of a deprecated template.
	stageProvisionerLost // The provisioner died during a build.
)

// stageOf says which stage the wanted rehearsal is in. wanted is nil if there is none.
func stageOf(f facts, wanted *rehearsal) stage {
	if f.testWorkspace == nil {
		switch {
		case wanted == nil:
			return stageIdle
		case f.template.Deprecated:
			return stageDeprecated
		case !begun(f, wanted):
			return stageRecording
		default:
			return stageCreating
		}
	}

	b := f.testWorkspace.LatestBuild
	started := b.Transition == codersdk.WorkspaceTransitionStart
	switch {
	case !begun(f, wanted), b.Transition == codersdk.WorkspaceTransitionDelete:
		return stageDeleting
	case b.Job.Status.Active():
		return stageAwaitingBuild
	case hung(b.Job):
		return stageProvisionerLost
	case interrupted(b.Job), b.Reason != codersdk.BuildReasonInitiator:
		// Something other than the template, such as an autostop, has spoilt this try. A new workspace follows.
		return stageDeleting
	case b.TemplateVersionID == wanted.to.id && started:
		return stageStartedOnNew
	case b.TemplateVersionID == wanted.to.id:
		return stageStoppedOnNew
	case b.TemplateVersionID != wanted.from.id:
		return stageOnBlank
	case started:
		return stageStartedOnOld
	default:
		return stageStoppedOnOld
	}
}

// rehearsalFacts are what decideRehearsal goes by. observeRehearsal reads each only in the stages that need it.
type rehearsalFacts struct {
	facts
	wanted *rehearsal // Nil if no rehearsal is wanted.

	oldNeedsAuth bool                      // The old version requires external authentication.
	newNeedsAuth bool                      // The new version does.
	blank        *codersdk.TemplateVersion // The blank version, if it is needed and exists.
	parameters   parameterFacts            // For the next build.

	buildLog      []codersdk.ProvisionerJobLog // Of the last build, once that is to be judged.
	agentLog      []string                     // The last lines of the agent that isn't ready, without secrets.
	newParameters []string                     // Those that the new version adds, and that have no default.
}

// build returns the test workspace's last build.
func (f rehearsalFacts) build() codersdk.WorkspaceBuild { return f.testWorkspace.LatestBuild }

// progress is the decision about the test workspace. It has at most one of step, verdict and waiting.
type progress struct {
	step         step
	verdict      *verdict                // Ends the rehearsal.
	waiting      *reconciler.Problem     // Trouble that a person should know of. An ordinary wait has none.
	record       *v1alpha1.TestWorkspace // What the status is to say of the test workspace.
	requeueAfter time.Duration
}

// decideRehearsal returns the next step of the wanted rehearsal, or its verdict, or how long to wait.
func decideRehearsal(f rehearsalFacts) progress {
	current := stageOf(f.facts, f.wanted)
	switch current {
	case stageIdle:
		if f.stored.TestWorkspace != nil {
			return progress{step: freeTesterSeat{}} // The test workspace has just gone.
		}
		return progress{}
	case stageDeprecated:
		return progress{verdict: notRehearsed(msgDeprecated)}
	case stageRecording:
		// The status names the workspace before it exists, so that a deletion of the resource knows to look for it.
		return progress{record: newRecord(f), requeueAfter: onceStored}
	case stageCreating:
		decision := decideFirstBuild(f)
		decision.record = f.stored.TestWorkspace.DeepCopy()
		decision.record.LacksExternalAuth = f.lacksAuth()
		return decision
	case stageDeleting:
		return decideDeletion(f.facts, pendingOf(f.facts).id, f.buildLog)
	default:
		decision := decideAfterBuild(f, current)
		decision.record = f.stored.TestWorkspace.DeepCopy()
		decision.record.Step = shownStep(f)
		return decision
	}
}

// decideFirstBuild has the test workspace created.
func decideFirstBuild(f rehearsalFacts) progress {
	// The status must have this before the workspace exists, since its failures are judged by it.
	if !f.authIsRecorded() {
		return progress{requeueAfter: onceStored}
	}
	on, ready := f.creationVersion()
	if !ready {
		return decideBlankVersion(f)
	}
	values, missing := chooseParameters(f.parameters)
	if len(missing) > 0 {
		return progress{verdict: parametersMissing(f, on, missing)}
	}
	return progress{step: createTestWorkspace{of: *f.wanted, on: on, parameters: values}}
}

// decideAfterBuild judges the last build, and asks for the next one if nothing speaks against that.
func decideAfterBuild(f rehearsalFacts, current stage) progress {
	switch current {
	case stageAwaitingBuild:
		return awaitBuild(f.facts)
	case stageProvisionerLost:
		return progress{verdict: failedOrInconclusive(f.facts, fmt.Sprintf(msgProvisionerLost, f.testWorkspace.ID))}
	case stageOnBlank, stageStartedOnOld:
		// Neither is judged. The old version needn't work, since the new one may be its repair.
	case stageStoppedOnOld:
		if job := f.build().Job; coder.Failed(job) {
			why := fmt.Sprintf(msgNoRehearsal, f.wanted.from.name, coder.Diagnostics(f.buildLog, job))
			return progress{verdict: notRehearsed(why)}
		}
	case stageStoppedOnNew:
		if broken := firstBroken(buildRules, f); broken != nil {
			return progress{verdict: broken}
		}
	case stageStartedOnNew:
		if awaitsAgents(f.facts) {
			return awaitBuild(f.facts)
		}
		return progress{verdict: finalVerdict(f)}
	}

	on, transition := nextBuild(*f.wanted, current)
	values, missing := chooseParameters(f.parameters)
	if len(missing) > 0 {
		return progress{verdict: parametersMissing(f, on, missing)}
	}
	return progress{step: buildTestWorkspace{of: *f.wanted, on: on, transition: transition, parameters: values}}
}

// nextBuild returns the build that follows a stage.
func nextBuild(r rehearsal, after stage) (version, codersdk.WorkspaceTransition) {
	switch after {
	case stageOnBlank:
		return r.first(), codersdk.WorkspaceTransitionStart
	case stageStartedOnOld:
		return r.from, codersdk.WorkspaceTransitionStop
	case stageStoppedOnOld:
		return r.to, codersdk.WorkspaceTransitionStop
	default: // stageStoppedOnNew
		return r.to, codersdk.WorkspaceTransitionStart
	}
}

// awaitBuild cancels a build only once it is overdue, since Terraform may then lose track of what it has made.
func awaitBuild(f facts) progress {
	b := f.testWorkspace.LatestBuild
	age := f.now.Sub(b.CreatedAt)
	decision := progress{requeueAfter: min(max(age/20, fastestPoll), slowestPoll)}

	mayCancel := b.Job.Status == codersdk.ProvisionerJobRunning && b.Transition != codersdk.WorkspaceTransitionDelete
	if mayCancel && overdue(f, b) {
		decision.step = cancelBuild{id: b.ID}
	}
	if b.Job.Status == codersdk.ProvisionerJobPending && noneAvailable(b.MatchedProvisioners) {
		decision.waiting = noBuilder(f.testWorkspace.FullName(), b.Job)
	}
	return decision
}

func noBuilder(workspace string, job codersdk.ProvisionerJob) *reconciler.Problem {
	tags := codersdk.ProvisionerKeyTags(job.Tags)
	return reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoBuilder, workspace, tags)
}

// awaitsAgents reports whether the last start has an agent that may yet become ready. Only spec.test cares.
func awaitsAgents(f facts) bool {
	b := f.testWorkspace.LatestBuild
	if f.spec.Test == nil || coder.Failed(b.Job) || overdue(f, b) {
		return false
	}
	agent := unreadyAgent(b)
	return agent != nil && !coder.ScriptFailed(*agent)
}

func timeout(f facts) time.Duration { return duration(f.test().Timeout, defaultTimeout) }

// overdue counts from a build's own start, so that neither a queue nor an outage of the provider fails a test.
func overdue(f facts, b codersdk.WorkspaceBuild) bool {
	return b.Job.StartedAt != nil && f.now.Sub(*b.Job.StartedAt) > timeout(f)
}

func newRecord(f rehearsalFacts) *v1alpha1.TestWorkspace {
	record := &v1alpha1.TestWorkspace{Name: testWorkspacePath(f.facts), Key: f.wanted.key, Step: v1alpha1.TestStepStarting}
	if f.wanted.updates() {
		record.From = f.wanted.from.name
		record.FromID = f.wanted.from.id.String()
		record.Step = v1alpha1.TestStepBuilding
	}
	return record
}

// shownStep names the last build for people who read the status. No decision goes by it.
func shownStep(f rehearsalFacts) v1alpha1.TestStep {
	b := f.build()
	onNew := b.TemplateVersionID == f.wanted.to.id
	starts := b.Transition == codersdk.WorkspaceTransitionStart
	switch {
	case onNew && starts && b.Job.Status == codersdk.ProvisionerJobSucceeded:
		return v1alpha1.TestStepChecking
	case onNew && starts:
		return v1alpha1.TestStepStarting
	case onNew:
		return v1alpha1.TestStepUpdating
	case starts:
		return v1alpha1.TestStepBuilding
	default:
		return v1alpha1.TestStepStopping
	}
}
