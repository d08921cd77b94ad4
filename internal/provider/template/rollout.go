package template

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	// quietTime is how long a workspace is left alone after its last build or use, and around a scheduled start.
	quietTime = 2 * time.Minute
	// rolloutPoll keeps the status, which each update changes, from opening a composite's circuit breaker.
	rolloutPoll = 3 * time.Second
)

// planRollout plans as many updates as maxParallel leaves room for, and sets the condition RolledOut.
func (e *external) planRollout(ctx context.Context) (*rehearsal, error) {
	// In this order, a build that moves on between two calls is seen by the later one.
	building, err := e.building(ctx)
	if err != nil {
		return nil, err
	}
	failures, err := e.count(ctx)
	if err != nil {
		return nil, err
	}
	if e.status.Workspaces.Outdated == 0 && e.IsTrue(v1alpha1.ConditionRolledOut) {
		e.SetCondition(v1alpha1.ConditionRolledOut, nil) // What people's own stops do now is no news of the rollout.
		return nil, nil
	}
	state, err := e.halt(ctx, failures)
	if err != nil {
		return nil, err
	}

	var wanted *rehearsal
	if room := int(ptr.Deref(e.spec.Rollout.MaxParallel, 1)) - building; state == nil {
		if room > 0 && e.status.Workspaces.Outdated > 0 {
			if wanted, state, err = e.planUpdates(ctx, room); err != nil {
				return nil, err
			}
		}
		if building > 0 || len(e.steps) > 0 {
			wanted, state = nil, reconciler.Problemf(v1alpha1.ReasonUpdating, msgUpdating, e.active.Name)
			e.requeueIn(rolloutPoll)
		}
	}
	e.SetCondition(v1alpha1.ConditionRolledOut, state)
	return wanted, nil
}

// building counts the stops on the active version that are under way. People's own are among them, since Coder
// doesn't always tell them from ours.
func (e *external) building(ctx context.Context) (int, error) {
	seen := map[uuid.UUID]bool{}
	for _, status := range []codersdk.WorkspaceStatus{codersdk.WorkspaceStatusPending, codersdk.WorkspaceStatusStopping} {
		for w, err := range e.Coder.EachWorkspace(ctx, e.matching("outdated:false status:"+string(status), 0)) {
			if err != nil {
				return 0, err
			}
			if isStop(w) {
				seen[w.ID] = true
			}
		}
	}
	return len(seen), nil
}

func isStop(w codersdk.Workspace) bool {
	return w.LatestBuild.Transition == codersdk.WorkspaceTransitionStop
}

// halt returns the failure that halts the rollout, if any. That lasts until a later build of its workspace succeeds.
func (e *external) halt(ctx context.Context, failures []codersdk.Workspace) (*reconciler.Problem, error) {
	if f := e.status.FailedUpdate; f != nil {
		id, _ := uuid.Parse(f.WorkspaceID)
		w, err := coder.Found(e.Coder.Workspace(ctx, id))
		if err != nil {
			return nil, reconciler.Wrap(err, "get the workspace")
		}
		if w == nil || f.Key != e.rolloutKey() ||
			(w.LatestBuild.ID.String() != f.BuildID && w.LatestBuild.Job.Status == codersdk.ProvisionerJobSucceeded) {
			e.status.FailedUpdate = nil
		}
	}
	if i := slices.IndexFunc(failures, isStop); i >= 0 && e.status.FailedUpdate == nil {
		b := failures[i].LatestBuild
		log, err := e.Coder.BuildLog(ctx, b.ID)
		if err != nil {
			return nil, reconciler.Wrap(err, "read the build's log")
		}
		e.recordFailure(failures[i], msgHalted, coder.Diagnostics(log, b.Job))
	}
	if f := e.status.FailedUpdate; f != nil {
		return reconciler.Problemf(v1alpha1.ReasonHalted, "%s", f.Message), nil
	}
	return nil, nil
}

func (e *external) recordFailure(w codersdk.Workspace, format, why string) {
	e.status.FailedUpdate = &v1alpha1.FailedUpdate{
		WorkspaceID: w.ID.String(), BuildID: w.LatestBuild.ID.String(), Key: e.rolloutKey(),
		Message: e.Redact(fmt.Sprintf(format, w.FullName(), why)),
	}
}

func (e *external) rolloutKey() string { return identify(e.active.ID, retryTest(e.cr)) }

// planUpdates looks for stopped workspaces whose update has passed its rehearsal. If there is none, it returns the
// rehearsal to do next, and why workspaces are left.
func (e *external) planUpdates(ctx context.Context, room int) (wanted *rehearsal, left *reconciler.Problem, err error) {
	var held *reconciler.Problem
	for w, err := range unpinned(ctx, e.Kube, e.Coder.EachWorkspace(ctx, e.matching("outdated:true status:stopped", 0))) {
		if err != nil {
			return nil, nil, err
		}
		r := e.rehearsal(version{w.LatestBuild.TemplateVersionID, w.LatestBuild.TemplateVersionName}, e.activeVersion())
		switch result := e.result(r); {
		case w.DormantAt != nil || w.IsPrebuild:
		case result == nil:
			wanted = cmp.Or(wanted, r)
		case result.Reason != v1alpha1.ReasonPassed:
			held = cmp.Or(held, reconciler.Problemf(result.Reason, msgHeld, r.from.name, w.FullName(), result.Message))
		case len(result.RequiredParameters) > 0:
			why := fmt.Sprintf(msgOwnersMustUpdate, result.RequiredParameters)
			held = cmp.Or(held, reconciler.Problemf(v1alpha1.ReasonParameterRequired, msgHeld, r.from.name, w.FullName(), why))
		case e.quiet(w):
			if e.plan(func(ctx context.Context) error { return e.update(ctx, w) }); len(e.steps) == room {
				return nil, nil, nil
			}
		}
	}
	if wanted != nil {
		return wanted, e.rehearsing(wanted), nil
	}
	return nil, cmp.Or(held, reconciler.Problemf(v1alpha1.ReasonWorkspacesInUse, msgWorkspacesInUse)), nil
}

func (e *external) activeVersion() version { return version{e.active.ID, e.active.Name} }

func (e *external) rehearsing(r *rehearsal) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonTesting, msgRehearsing, r.from.name, r.to.name)
}

// rolloutRehearsal returns the rehearsal that the test workspace is for, if the rollout began it and still needs it.
func (e *external) rolloutRehearsal() *rehearsal {
	stored := ptr.Deref(e.status.TestWorkspace, v1alpha1.TestWorkspace{})
	from, _ := uuid.Parse(stored.FromID)
	r := e.rehearsal(version{from, stored.From}, e.activeVersion())
	if r.key != stored.Key {
		return nil
	}
	if e.SetCondition(v1alpha1.ConditionRolledOut, e.rehearsing(r)); e.result(r) != nil {
		return nil
	}
	return r
}

// quiet reports whether no one seems to be about to start a workspace. A build just after the time of a scheduled
// start would make Coder skip that start.
func (e *external) quiet(w codersdk.Workspace) bool {
	times := []*time.Time{w.LatestBuild.Job.CompletedAt, &w.LastUsedAt, w.NextStartAt}
	return !slices.ContainsFunc(times, func(t *time.Time) bool { return t != nil && e.Now.Sub(*t).Abs() < quietTime })
}

// update looks again first, since a stop of a workspace that its owner has started meanwhile would succeed.
func (e *external) update(ctx context.Context, listed codersdk.Workspace) error {
	w, err := coder.Found(e.Coder.Workspace(ctx, listed.ID))
	if w == nil || w.LatestBuild.ID != listed.LatestBuild.ID || e.status.FailedUpdate != nil {
		return reconciler.Wrap(err, "get the workspace")
	}
	req := codersdk.CreateWorkspaceBuildRequest{
		TemplateVersionID: e.active.ID, Transition: codersdk.WorkspaceTransitionStop,
	}
	switch _, err := e.Coder.CreateWorkspaceBuild(ctx, w.ID, req); {
	case coder.Is(err, coder.Invalid, coder.Forbidden):
		e.recordFailure(*w, msgUpdateRefused, coder.ErrorMessage(err))
	case !coder.Is(err, coder.Conflict): // Its owner was quicker.
		return reconciler.Wrap(err, "update workspace "+w.FullName())
	}
	return nil
}
