package workspace

import (
	"cmp"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A decision says what a workspace needs.
type decision struct {
	schedule []step        // The changes of its TTL and its autostart.
	build    *requestBuild // The one build that gives Coder all else that is due.

	buildWanted bool                // A build is due, even if it can't be asked for yet.
	retryAt     time.Time           // When a build that has failed may be tried again.
	waiting     *reconciler.Problem // What keeps the spec from being applied.

	memory        memory
	pendingUpdate *v1alpha1.PendingUpdate // The update that the Template is asked to rehearse.
}

func (d decision) steps() []step {
	if d.build == nil {
		return d.schedule
	}
	return append(slices.Clone(d.schedule), *d.build)
}

// decide returns the steps that bring a workspace in line with the spec, or the reason to wait. It goes by the last
// build, which shows what was asked for as soon as Coder has taken it, so a lost reply makes no second one.
func decide(f updateFacts) decision {
	b := f.lastBuild()
	due := dueChanges(f)
	retries := f.lastBuildIsOurs() && b.Job.Status == codersdk.ProvisionerJobFailed
	buildWanted := (due.needsBuild || retries) && due.transition != destroy

	// What follows goes by the memory as this reconcile leaves it.
	next := f.facts
	next.memory.Applied = applied(f)
	if requestIsOver(f.facts, buildWanted) {
		next.memory.Asked = request{}
	}
	d := decision{
		schedule:      decideSchedule(f),
		buildWanted:   buildWanted,
		memory:        next.memory,
		pendingUpdate: updateToRehearse(f),
	}

	if buildWanted && f.volumeProblem != nil {
		d.waiting = f.volumeProblem
		return d
	}
	if buildWanted && !b.Job.Status.Active() {
		until, paused := pausedUntil(next, due.transition)
		if !paused {
			d.build = newRequestBuild(next, codersdk.CreateWorkspaceBuildRequest{
				Transition:          due.transition,
				TemplateVersionID:   cmp.Or(due.version, followedVersion(next)),
				RichParameterValues: due.parameters,
			})
			return d
		}
		d.retryAt = until
	}

	switch {
	case due.held != nil:
		d.waiting = due.held
	case len(due.unknown) > 0 && succeeded(b):
		d.waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgUnknownParameters, b.TemplateVersionName, due.unknown)
	}
	return d
}

// changes are what the next build is to give Coder.
type changes struct {
	needsBuild bool
	transition codersdk.WorkspaceTransition
	version    uuid.UUID // Nil keeps the last build's.
	parameters []codersdk.WorkspaceBuildParameter
	unknown    []string            // The parameters among those that the last build lacks.
	held       *reconciler.Problem // Why the move to the pinned version isn't among them.
}

func dueChanges(f updateFacts) changes {
	// Unless running calls for a start or a stop, the workspace stays as it is.
	due := changes{transition: f.lastBuild().Transition}
	if runningValue(f.facts).due() {
		due.needsBuild = true
		due.transition = transitionFor(*f.spec.Running)
	}

	if f.move != nil {
		due.held = holdMove(*f.move)
		if due.held != nil {
			// A start or a stop doesn't wait. The parameters do, since they may be meant for the new version.
			return due
		}
		due.version = f.move.to
	}

	due.parameters, due.unknown = dueParameters(f)
	// Coder drops a parameter that the version lacks, so a build for that alone would be repeated for ever.
	knownParameterIsDue := len(due.parameters) > len(due.unknown)
	if knownParameterIsDue || versionValue(f.facts).due() {
		due.needsBuild = true
	}
	return due
}

func decideSchedule(f updateFacts) []step {
	var steps []step
	if ttlValue(f).due() {
		steps = append(steps, setTTL{workspace: f.workspace.ID, millis: *f.ttlMillis})
	}
	if autostartValue(f.facts).due() {
		steps = append(steps, setAutostart{workspace: f.workspace.ID, schedule: *f.spec.AutostartSchedule})
	}
	return steps
}
