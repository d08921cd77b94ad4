package template

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// planWorkspaces counts and moves people's workspaces, and archives the versions that they have left. It returns the
// rehearsal that a rollout waits for. All this rests while a version is imported or a test workspace exists.
func (e *external) planWorkspaces(ctx context.Context) (*rehearsal, error) {
	moves := e.spec.MovesWorkspaces() && e.spec.Test != nil && !e.status.Untested && e.Owns(e.identity(e.active))
	if !moves {
		e.status.FailedUpdate = nil
		e.RemoveCondition(v1alpha1.ConditionRolledOut)
	}
	switch {
	case e.workspace != nil && moves:
		return e.rolloutRehearsal(), nil
	case e.workspace != nil, len(e.steps) > 0, e.Waiting != nil && e.Waiting.Reason == v1alpha1.ReasonImporting:
		return nil, nil
	case moves:
		if wanted, err := e.planRollout(ctx); err != nil || wanted != nil || len(e.steps) > 0 {
			return wanted, err
		}
	default:
		if _, err := e.count(ctx); err != nil {
			e.status.Workspaces = nil // The counts only inform, and are no reason to be unready.
		}
	}
	return nil, e.planArchiving(ctx)
}

// matching returns the filter of the template's workspaces that match a search.
func (e *external) matching(search string, limit int) codersdk.WorkspaceFilter {
	return codersdk.WorkspaceFilter{
		Template: e.template.Name, Organization: e.org.String(), FilterQuery: search, Limit: limit,
	}
}

// count lets Coder count, so that the calls are few and small however many workspaces there are. It returns some of
// those that have failed.
func (e *external) count(ctx context.Context) (failed []codersdk.Workspace, err error) {
	var outdated, failures codersdk.WorkspacesResponse
	all, err := e.Coder.Workspaces(ctx, e.matching("", 1))
	if err == nil && all.Count > 0 {
		outdated, err = e.Coder.Workspaces(ctx, e.matching("outdated:true", 1))
	}
	if err == nil && all.Count > outdated.Count {
		failures, err = e.Coder.Workspaces(ctx, e.matching("outdated:false status:failed", 100))
	}
	if err != nil {
		return nil, reconciler.Wrap(err, "count the workspaces")
	}
	e.status.Workspaces = &v1alpha1.WorkspaceCounts{
		Current: int32(max(0, all.Count-outdated.Count-failures.Count)), Outdated: int32(outdated.Count),
		Failed: int32(failures.Count),
	}
	return failures.Workspaces, nil
}

// planArchiving keeps the newest of our unused versions. Coder's own sweep would take a candidate too.
func (e *external) planArchiving(ctx context.Context) error {
	if e.spec.KeepVersions == nil {
		return nil
	}
	keep := int(*e.spec.KeepVersions)
	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: e.template.ID}
	unused, err := e.Coder.TemplateVersionsByTemplate(ctx, req)
	if err != nil {
		return reconciler.Wrap(err, "list the versions")
	}
	drop := func(id uuid.UUID) {
		unused = slices.DeleteFunc(unused, func(v codersdk.TemplateVersion) bool { return v.ID == id })
	}
	unused = slices.DeleteFunc(unused, func(v codersdk.TemplateVersion) bool {
		return v.ID == e.active.ID || v.ID.String() == e.status.PendingVersionID || v.Job.Status.Active() ||
			!e.identity(v).Proven
	})
	for _, r := range e.pins {
		drop(r.to.id)
	}
	if len(unused) <= keep {
		return nil
	}
	for w, err := range e.Coder.EachWorkspace(ctx, e.matching("outdated:true", 0)) {
		if err != nil {
			return err
		}
		if drop(w.LatestBuild.TemplateVersionID); len(unused) <= keep {
			return nil
		}
	}
	slices.SortStableFunc(unused, func(a, b codersdk.TemplateVersion) int { return b.CreatedAt.Compare(a.CreatedAt) })
	for _, v := range unused[keep:] {
		e.plan(func(ctx context.Context) error {
			return reconciler.Wrap(e.Coder.SetArchiveTemplateVersion(ctx, v.ID, true), "archive version "+v.Name)
		})
	}
	return nil
}
