package template

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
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

func newRehearsal(cr *v1alpha1.Template, from, to version) *rehearsal {
	return &rehearsal{from, to, identify(from.id, to.id, cr.Spec.ForProvider.Test, retryTest(cr))}
}

func (e *external) rehearsal(from, to version) *rehearsal { return newRehearsal(e.cr, from, to) }

// first is the version that the workspace first starts on.
func (r *rehearsal) first() version { return cmp.Or(r.from, r.to) }

func retryTest(cr reconciler.Managed) string {
	return cr.GetAnnotations()[v1alpha1.AnnotationRetryTest]
}

// test returns the spec's, or the defaults for a rehearsal that the spec doesn't ask for.
func (e *external) test() v1alpha1.TemplateTest {
	return ptr.Deref(e.spec.Test, v1alpha1.TemplateTest{})
}

func (e *external) result(r *rehearsal) *v1alpha1.Rehearsal { return resultIn(e.status.Rehearsals, r) }

func resultIn(results []v1alpha1.Rehearsal, r *rehearsal) *v1alpha1.Rehearsal {
	i := slices.IndexFunc(results, func(result v1alpha1.Rehearsal) bool { return result.Key == r.key })
	if i < 0 {
		return nil
	}
	return &results[i]
}

// begun reports whether the test workspace that the status names is for a rehearsal.
func (e *external) begun(r *rehearsal) bool {
	return r != nil && e.status.TestWorkspace != nil && e.status.TestWorkspace.Key == r.key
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

// fail stores a failure of the new version that shows no loss of data. It counts against the version only if the spec
// asks for a test, and the workspace had all that a person's would have. Otherwise a person decides.
func (e *external) fail(r *rehearsal, format string, args ...any) {
	switch {
	case e.status.TestWorkspace.LacksExternalAuth:
		e.refuse(r, v1alpha1.ReasonNotRehearsed, msgNoExternalAuth+format, args...)
	case e.spec.Test == nil:
		e.refuse(r, v1alpha1.ReasonNotRehearsed, format, args...)
	default:
		e.refuse(r, v1alpha1.ReasonTestFailed, format, args...)
	}
}

// forgetDeprecation drops the results that said only that the template is deprecated, once it no longer is.
func (e *external) forgetDeprecation() {
	e.status.Rehearsals = slices.DeleteFunc(e.status.Rehearsals, func(result v1alpha1.Rehearsal) bool {
		return result.Message == msgDeprecated && !e.template.Deprecated
	})
}

// needless reports whether nothing could wait for a result any longer.
func (e *external) needless(result v1alpha1.Rehearsal) bool {
	current := result.To == e.active.Name || result.To == e.status.PendingVersion
	forPin := slices.ContainsFunc(e.pins, func(r *rehearsal) bool { return r.key == result.Key })
	return e.spec.SkipRehearsal || (!current && !forPin)
}

// planTest takes the wanted rehearsal one step on, or removes the workspace of any other.
func (e *external) planTest(ctx context.Context, wanted *rehearsal) error {
	e.status.Rehearsals = slices.DeleteFunc(e.status.Rehearsals, e.needless)
	begun := e.begun(wanted)
	switch {
	case e.workspace != nil && (!begun || e.workspace.LatestBuild.Transition == codersdk.WorkspaceTransitionDelete):
		return e.planDeletion(ctx)
	case e.workspace != nil:
		return e.planBuild(ctx, wanted)
	case wanted == nil:
		if e.status.TestWorkspace != nil {
			e.plan(e.freeSeat)
		}
		e.status.TestWorkspace = nil
	case e.template.Deprecated:
		e.status.TestWorkspace = nil
		e.refuse(wanted, v1alpha1.ReasonNotRehearsed, msgDeprecated)
	case begun:
		return e.planFirstBuild(ctx, wanted)
	default:
		// The status names the workspace before it exists, so that a deletion knows to look for it.
		stored := &v1alpha1.TestWorkspace{Name: e.testWorkspacePath(), Key: wanted.key, Step: v1alpha1.TestStepStarting}
		if wanted.from.id != uuid.Nil {
			stored.From, stored.FromID, stored.Step = wanted.from.name, wanted.from.id.String(), v1alpha1.TestStepBuilding
		}
		e.status.TestWorkspace = stored
		e.requeueIn(once)
	}
	return nil
}

// planFirstBuild plans the creation of the test workspace.
func (e *external) planFirstBuild(ctx context.Context, r *rehearsal) error {
	oldNeedsToken, err := e.requiresExternalAuth(ctx, r.from)
	if err != nil {
		return err
	}
	newNeedsToken, err := e.requiresExternalAuth(ctx, r.to)
	if err != nil {
		return err
	}
	// The status must have this before the workspace exists, since its failures are judged by it.
	if lacks := oldNeedsToken || newNeedsToken; lacks != e.status.TestWorkspace.LacksExternalAuth {
		e.status.TestWorkspace.LacksExternalAuth = lacks
		e.requeueIn(once)
		return nil
	}

	on := r.first()
	if oldNeedsToken || (on == r.to && newNeedsToken) {
		blank, err := e.planBlankVersion(ctx, r)
		if blank == nil {
			return err
		}
		on = *blank
	}
	e.plan(func(ctx context.Context) error { return e.createTestWorkspace(ctx, r, on) })
	return nil
}

func (e *external) createTestWorkspace(ctx context.Context, r *rehearsal, on version) error {
	values, complete, err := e.values(ctx, r, version{}, on)
	if !complete {
		return err
	}
	defer e.lockTester()()
	err = e.ensureTester(ctx)
	if err == nil {
		_, err = e.Coder.CreateUserWorkspace(ctx, e.tester(), codersdk.CreateWorkspaceRequest{
			Name: e.testWorkspaceName(), TemplateVersionID: on.id, RichParameterValues: values,
		})
	}
	// Coder hides what a token may not touch behind 404. A template admin's token may publish, but not do this.
	if coder.Is(err, coder.Forbidden, coder.NotFound) {
		e.refuse(r, v1alpha1.ReasonNotRehearsed, msgMayNotTest, coder.ErrorMessage(err))
		return nil
	}
	return e.judgeRequest(r, on, err)
}

// buildTestWorkspace asks for the next build.
func (e *external) buildTestWorkspace(
	ctx context.Context, r *rehearsal, on version, transition codersdk.WorkspaceTransition,
) error {
	last := e.workspace.LatestBuild
	values, complete, err := e.values(ctx, r, version{last.TemplateVersionID, last.TemplateVersionName}, on)
	if !complete {
		return err
	}
	_, err = e.Coder.CreateWorkspaceBuild(ctx, e.workspace.ID, codersdk.CreateWorkspaceBuildRequest{
		TemplateVersionID: on.id, Transition: transition, RichParameterValues: values,
	})
	return e.judgeRequest(r, on, err)
}

// values returns the parameters for a build, and reports whether it has all that it needs. If not, the rehearsal ends.
func (e *external) values(
	ctx context.Context, r *rehearsal, from, to version,
) (values []codersdk.WorkspaceBuildParameter, complete bool, err error) {
	facts, err := e.observeParameters(ctx, from, to)
	if err != nil {
		return nil, false, err
	}
	values, missing := chooseParameters(facts)
	if len(missing) == 0 {
		return values, true, nil
	}
	reason := v1alpha1.ReasonNotRehearsed
	if e.spec.Test != nil && to == r.to {
		reason = v1alpha1.ReasonParameterRequired
	}
	e.refuse(r, reason, msgParameterRequired, missing, to.name, missing[0])
	return nil, false, nil
}

// judgeRequest takes Coder's refusal of a build for the test's result.
func (e *external) judgeRequest(r *rehearsal, on version, err error) error {
	switch {
	case !coder.Is(err, coder.Invalid, coder.Forbidden):
		return reconciler.Wrap(err, "build the test workspace")
	case on == r.to:
		e.fail(r, msgBuildRefused, on.name, coder.ErrorMessage(err))
	default:
		e.refuse(r, v1alpha1.ReasonNotRehearsed, msgBuildRefused, on.name, coder.ErrorMessage(err))
	}
	return nil
}

// planBuild judges the last build, and plans the next.
func (e *external) planBuild(ctx context.Context, r *rehearsal) error {
	b, stored := e.workspace.LatestBuild, e.status.TestWorkspace
	updated, started := b.TemplateVersionID == r.to.id, b.Transition == codersdk.WorkspaceTransitionStart
	next := func(on version, transition codersdk.WorkspaceTransition) {
		e.plan(func(ctx context.Context) error { return e.buildTestWorkspace(ctx, r, on, transition) })
	}
	onBlank := !updated && b.TemplateVersionID != r.from.id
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
		e.fail(r, msgProvisionerLost, e.workspace.ID)
	case interrupted(b.Job.Error), b.Reason != codersdk.BuildReasonInitiator: // Such as an autostop.
		return e.planDeletion(ctx) // And then it begins again.
	case onBlank:
		next(r.first(), codersdk.WorkspaceTransitionStart)
	case !updated && started:
		// It needn't work: the new version may be its repair. The stop makes what a workspace keeps.
		next(r.from, codersdk.WorkspaceTransitionStop)
	case !updated && coder.Failed(b.Job):
		log, err := e.Coder.BuildLog(ctx, b.ID)
		if err != nil {
			return reconciler.Wrap(err, "read the build's log")
		}
		e.refuse(r, v1alpha1.ReasonNotRehearsed, msgNoRehearsal, r.from.name, coder.Diagnostics(log, b.Job))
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
	return duration(e.test().Timeout, defaultTimeout)
}

// overdue counts from a build's own start, so that neither a queue nor an outage of the provider fails a test.
func (e *external) overdue(b codersdk.WorkspaceBuild) bool {
	return b.Job.StartedAt != nil && e.Now.Sub(*b.Job.StartedAt) > e.timeout()
}
