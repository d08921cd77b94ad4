package template

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

const (
	defaultTimeout = 10 * time.Minute
	// once is the wait for a reconcile that needs only the status to have been stored.
	once = time.Millisecond
)

// A rehearsal tests a version with four builds of one workspace: a start and a stop on the version that it comes
// from, and then a stop and a start on the new one. The second stop is what a rollout does, and shows what the new
// version drops from a stopped workspace. With no version to come from, there is only the last start.
//
// The workspace's last build tells how far it is, so a crash loses nothing.
type rehearsal struct {
	from, to version
	key      string
}

func (e *external) rehearsal(from, to version) *rehearsal {
	return &rehearsal{from, to, identify(from.id, to.id, e.spec.Test, e.retryTest())}
}

func (e *external) retryTest() string {
	return e.Resource.GetAnnotations()[v1alpha1.AnnotationRetryTest]
}

func (e *external) result(r *rehearsal) *v1alpha1.Rehearsal {
	if i := slices.IndexFunc(e.status.Rehearsals, func(x v1alpha1.Rehearsal) bool { return x.Key == r.key }); i >= 0 {
		return &e.status.Rehearsals[i]
	}
	return nil
}

// conclude stores a result. The workspace goes in a later reconcile, once that can't be lost.
func (e *external) conclude(r *rehearsal, result v1alpha1.Rehearsal) {
	result.Key, result.From, result.To, result.Message = r.key, r.from.name, r.to.name, e.Redact(result.Message)
	earlier := func(x v1alpha1.Rehearsal) bool { return x.From == result.From && x.To == result.To }
	e.status.Rehearsals = append(slices.DeleteFunc(e.status.Rehearsals, earlier), result)
	e.requeueIn(once)
}

func (e *external) refuse(r *rehearsal, reason, format string, args ...any) {
	e.conclude(r, v1alpha1.Rehearsal{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// planTest takes the wanted rehearsal one step on, or removes the workspace of any other.
func (e *external) planTest(ctx context.Context, wanted *rehearsal) error {
	e.status.Rehearsals = slices.DeleteFunc(e.status.Rehearsals, func(r v1alpha1.Rehearsal) bool {
		return e.spec.Test == nil || (r.To != e.active.Name && r.To != e.status.PendingVersion)
	})
	stored := e.status.TestWorkspace
	begun := wanted != nil && stored != nil && stored.Key == wanted.key
	switch {
	case e.workspace != nil && (!begun || e.workspace.LatestBuild.Transition == codersdk.WorkspaceTransitionDelete):
		return e.planDeletion(ctx)
	case e.workspace != nil:
		return e.planBuild(ctx, wanted)
	case wanted == nil:
		e.status.TestWorkspace = nil
	case e.template.Deprecated:
		e.status.TestWorkspace = nil
		e.reportTest(reconciler.Problemf(v1alpha1.ReasonInvalid, msgDeprecated, e.spec.Name))
	case begun:
		e.plan(func(ctx context.Context) error { return e.begin(ctx, wanted) })
	default:
		// The status names the workspace before it exists, so that a deletion knows to look for it.
		stored = &v1alpha1.TestWorkspace{Name: e.testWorkspacePath(), Key: wanted.key, Step: v1alpha1.TestStepStarting}
		if wanted.from.id != uuid.Nil {
			stored.From, stored.FromID, stored.Step = wanted.from.name, wanted.from.id.String(), v1alpha1.TestStepBuilding
		}
		e.status.TestWorkspace = stored
		e.requeueIn(once)
	}
	return nil
}

func (e *external) begin(ctx context.Context, r *rehearsal) error {
	required, err := e.requiredParameters(ctx, version{}, r.to)
	if err != nil {
		return err
	}
	given := func(name string) bool { return e.spec.Test.Parameters[name] != "" }
	if missing := slices.DeleteFunc(required, given); len(missing) > 0 {
		e.refuse(r, v1alpha1.ReasonParameterRequired, msgParameterRequired, missing)
		return nil
	}
	if err := e.ensureTester(ctx); err != nil {
		return err
	}
	first := r.from
	if first.id == uuid.Nil {
		first = r.to
	}
	_, err = e.Coder.CreateUserWorkspace(ctx, e.tester(), codersdk.CreateWorkspaceRequest{
		Name: e.testWorkspaceName(), TemplateVersionID: first.id, RichParameterValues: e.testParameters(),
	})
	return e.judgeRequest(r, first, err)
}

// judgeRequest takes Coder's refusal of a build for the test's result.
func (e *external) judgeRequest(r *rehearsal, on version, err error) error {
	if coder.Is(err, coder.Invalid, coder.Forbidden) {
		e.refuse(r, v1alpha1.ReasonTestFailed, msgBuildRefused, on.name, coder.Said(err))
		return nil
	}
	return reconciler.Wrap(err, "build the test workspace")
}

func (e *external) testParameters() (all []codersdk.WorkspaceBuildParameter) {
	for _, name := range slices.Sorted(maps.Keys(e.spec.Test.Parameters)) {
		all = append(all, codersdk.WorkspaceBuildParameter{Name: name, Value: e.spec.Test.Parameters[name]})
	}
	return all
}

// requiredParameters lists those of a version that have no default, and that the version before it lacks.
func (e *external) requiredParameters(ctx context.Context, from, to version) (names []string, err error) {
	var known []codersdk.TemplateVersionParameter
	all, err := e.Coder.TemplateVersionRichParameters(ctx, to.id)
	for _, p := range all {
		if p.Required {
			names = append(names, p.Name)
		}
	}
	if len(names) > 0 && from.id != uuid.Nil {
		known, err = e.Coder.TemplateVersionRichParameters(ctx, from.id)
	}
	for _, p := range known {
		names = slices.DeleteFunc(names, func(name string) bool { return name == p.Name })
	}
	return names, reconciler.Wrap(err, "list the version's parameters")
}

// planBuild judges the last build, and plans the next.
func (e *external) planBuild(ctx context.Context, r *rehearsal) error {
	b, stored := e.workspace.LatestBuild, e.status.TestWorkspace
	updated, started := b.TemplateVersionID == r.to.id, b.Transition == codersdk.WorkspaceTransitionStart
	next := func(on version, transition codersdk.WorkspaceTransition) {
		req := codersdk.CreateWorkspaceBuildRequest{
			TemplateVersionID: on.id, Transition: transition, RichParameterValues: e.testParameters(),
		}
		e.plan(func(ctx context.Context) error {
			_, err := e.Coder.CreateWorkspaceBuild(ctx, e.workspace.ID, req)
			return e.judgeRequest(r, on, err)
		})
	}
	switch {
	case updated && started && b.Job.Status == codersdk.ProvisionerJobSucceeded:
		stored.Step = v1alpha1.TestStepChecking
	case updated && started:
		stored.Step = v1alpha1.TestStepStarting
	case updated:
		stored.Step = v1alpha1.TestStepUpdating
	case started:
		stored.Step = v1alpha1.TestStepBuilding
	default:
		stored.Step = v1alpha1.TestStepStopping
	}

	switch {
	case b.Job.Status.Active():
		e.awaitBuild(b)
	case strings.HasPrefix(b.Job.Error, reaped+" hung"):
		e.refuse(r, v1alpha1.ReasonTestFailed, msgProvisionerLost, e.workspace.ID)
	case interrupted(b.Job.Error), b.Reason != codersdk.BuildReasonInitiator: // Such as an autostop.
		return e.planDeletion(ctx) // And then it begins again.
	case !updated && started:
		// It needn't work: the new version may be its repair. The stop makes what a workspace keeps.
		next(r.from, codersdk.WorkspaceTransitionStop)
	case !updated && coder.Failed(b.Job):
		log, err := e.Coder.BuildLog(ctx, b.ID)
		if err != nil {
			return reconciler.Wrap(err, "read the build's log")
		}
		e.refuse(r, v1alpha1.ReasonTestFailed, msgNoRehearsal, r.from.name, coder.Diagnostics(log, b.Job))
	case !updated:
		next(r.to, codersdk.WorkspaceTransitionStop)
	case started:
		return e.judgeStart(ctx, r)
	default:
		if passed, err := e.judgeBuild(ctx, r); !passed {
			return err
		}
		next(r.to, codersdk.WorkspaceTransitionStart)
	}
	return nil
}

func (e *external) timeout() time.Duration {
	if e.spec.Test == nil {
		return defaultTimeout
	}
	return duration(e.spec.Test.Timeout, defaultTimeout)
}

// overdue counts from a build's own start, so that neither a queue nor an outage of the provider fails a test.
func (e *external) overdue(b codersdk.WorkspaceBuild) bool {
	return b.Job.StartedAt != nil && e.Now.Sub(*b.Job.StartedAt) > e.timeout()
}
