package template

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/volumes"
)

// failuresListed is how many failed workspaces are looked through for a failed stop.
const failuresListed = 100

// maxVolumeProblems is how many workspaces without their volume a reconcile passes over. Each takes two calls to
// check, and with so many a restore is under way, for which the whole rollout may wait.
const maxVolumeProblems = 50

// observeRollout reads what decideRollout needs.
func observeRollout(
	ctx context.Context, s *reconciler.Scope, shared facts, templateChanges bool,
) (f rolloutFacts, err error) {
	f = rolloutFacts{facts: shared, templateChanges: templateChanges}
	if f.paused() {
		return f, nil
	}
	if !f.enabled() {
		f.counts, _, _ = countWorkspaces(ctx, s, f.template) // The counts only inform, and are no reason to be unready.
		return f, nil
	}

	// In this order, a build that moves on between two calls is seen by the later one.
	f.building, err = countStopsUnderWay(ctx, s, f.template)
	if err != nil {
		return f, err
	}
	var failures []codersdk.Workspace
	f.counts, failures, err = countWorkspaces(ctx, s, f.template)
	if err != nil || f.finishedEarlier() {
		return f, err
	}

	f.haltedBy, err = getHaltingWorkspace(ctx, s, f.stored.FailedUpdate)
	if err != nil || f.stillHalted() {
		return f, err
	}
	if i := slices.IndexFunc(failures, lastBuildIsStop); i >= 0 {
		f.failedStop = &failures[i]
		f.failedStopLog, err = readBuildLog(ctx, s, f.failedStop.LatestBuild)
		return f, err
	}

	if f.room() > 0 && f.counts.Outdated > 0 {
		f.stopped, f.volumeProblems, err = listStopped(ctx, s, shared, f.room())
	}
	return f, err
}

// countStopsUnderWay counts those on the active version. People's own are among them, since Coder doesn't always tell
// them from ours.
func countStopsUnderWay(ctx context.Context, s *reconciler.Scope, t *codersdk.Template) (int, error) {
	seen := map[uuid.UUID]bool{}
	for _, status := range []codersdk.WorkspaceStatus{codersdk.WorkspaceStatusPending, codersdk.WorkspaceStatusStopping} {
		for w, err := range s.Coder.EachWorkspace(ctx, workspacesOf(t, "outdated:false status:"+string(status))) {
			if err != nil {
				return 0, err
			}
			if lastBuildIsStop(w) && !isTestWorkspace(w) {
				seen[w.ID] = true
			}
		}
	}
	return len(seen), nil
}

func lastBuildIsStop(w codersdk.Workspace) bool {
	return w.LatestBuild.Transition == codersdk.WorkspaceTransitionStop
}

// countWorkspaces lets Coder count, so that the calls are few and small however many workspaces there are. It also
// returns some of those that have failed on the active version.
func countWorkspaces(
	ctx context.Context, s *reconciler.Scope, t *codersdk.Template,
) (*v1alpha1.WorkspaceCounts, []codersdk.Workspace, error) {
	search := func(query string, limit int) (codersdk.WorkspacesResponse, error) {
		filter := workspacesOf(t, query)
		filter.Limit = limit
		return s.Coder.Workspaces(ctx, filter)
	}
	var outdated, failures codersdk.WorkspacesResponse
	all, err := search("", 1)
	if err == nil && all.Count > 0 {
		outdated, err = search("outdated:true", 1)
	}
	if err == nil && all.Count > outdated.Count {
		failures, err = search("outdated:false status:failed", failuresListed)
	}
	if err != nil {
		return nil, nil, reconciler.Wrap(err, "count the workspaces")
	}
	counts := &v1alpha1.WorkspaceCounts{
		Current:  int32(max(0, all.Count-outdated.Count-failures.Count)),
		Outdated: int32(outdated.Count),
		Failed:   int32(failures.Count),
	}
	if err := discountTestRuns(ctx, s, t, counts); err != nil {
		return nil, nil, err
	}
	return counts, slices.DeleteFunc(failures.Workspaces, isTestWorkspace), nil
}

func getHaltingWorkspace(
	ctx context.Context, s *reconciler.Scope, failure *v1alpha1.FailedUpdate,
) (*codersdk.Workspace, error) {
	if failure == nil {
		return nil, nil
	}
	id, _ := uuid.Parse(failure.WorkspaceID) // The provider wrote it.
	w, err := coder.Found(s.Coder.Workspace(ctx, id))
	return w, reconciler.Wrap(err, "get the workspace")
}

// listStopped lists the outdated workspaces that are stopped and not pinned, and checks the volumes of those that are
// due. It reads no further page once as many of them may be updated as there is room for.
func listStopped(
	ctx context.Context, s *reconciler.Scope, f facts, room int,
) (stopped []codersdk.Workspace, volumeProblems map[uuid.UUID]*reconciler.Problem, err error) {
	volumeProblems = map[uuid.UUID]*reconciler.Problem{}
	guard := volumes.Guard{Scope: s}
	all := s.Coder.EachWorkspace(ctx, workspacesOf(f.template, "outdated:true status:stopped"))
	for w, err := range unpinned(ctx, s.Kube, all) {
		if err != nil {
			return nil, nil, err
		}
		stopped = append(stopped, w)
		if !mayUpdate(f, w) {
			continue
		}
		problem, err := guard.Check(ctx, w)
		if err != nil {
			return nil, nil, err
		}
		if problem != nil {
			volumeProblems[w.ID] = problem
		} else {
			room--
		}
		if room == 0 || len(volumeProblems) == maxVolumeProblems {
			break
		}
	}
	return stopped, volumeProblems, nil
}
