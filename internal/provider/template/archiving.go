package template

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// spec.keepVersions has our old versions archived one by one. Coder's own sweep would take a candidate too.

// observeUnusedVersions lists our versions that nothing needs. It stops looking for their workspaces once so few are
// left that none would be archived.
func observeUnusedVersions(ctx context.Context, s *reconciler.Scope, f facts) ([]codersdk.TemplateVersion, error) {
	if f.spec.KeepVersions == nil {
		return nil, nil
	}
	keep := int(*f.spec.KeepVersions)
	all, err := s.Coder.TemplateVersionsByTemplate(ctx, codersdk.TemplateVersionsByTemplateRequest{
		TemplateID: f.template.ID,
	})
	if err != nil {
		return nil, reconciler.Wrap(err, "list the versions")
	}
	unused := slices.DeleteFunc(all, func(v codersdk.TemplateVersion) bool { return !mayArchive(f, v) })
	if len(unused) <= keep {
		return nil, nil
	}
	for w, err := range s.Coder.EachWorkspace(ctx, workspacesOf(f.template, "outdated:true")) {
		if err != nil {
			return nil, err
		}
		unused = slices.DeleteFunc(unused, func(v codersdk.TemplateVersion) bool {
			return v.ID == w.LatestBuild.TemplateVersionID
		})
		if len(unused) <= keep {
			return nil, nil
		}
	}
	return unused, nil
}

// mayArchive reports whether a version is ours, and needed by nothing but the workspaces that may be on it.
func mayArchive(f facts, v codersdk.TemplateVersion) bool {
	current := v.ID == f.active.ID || v.ID.String() == pendingOf(f).id
	awaitedByPin := slices.ContainsFunc(f.pins, func(r *rehearsal) bool { return r.to.id == v.ID })
	return hasMark(v, f.mark) && !current && !awaitedByPin && !v.Job.Status.Active()
}

// decideArchiving archives all but the newest of the unused versions.
func decideArchiving(f facts, unused []codersdk.TemplateVersion) []step {
	newestFirst := slices.SortedStableFunc(slices.Values(unused), func(a, b codersdk.TemplateVersion) int {
		return b.CreatedAt.Compare(a.CreatedAt)
	})
	var steps []step
	for i, v := range newestFirst {
		if i >= int(*f.spec.KeepVersions) {
			steps = append(steps, archiveVersion(versionOf(v)))
		}
	}
	return steps
}

// archiveVersion takes a version out of Coder's lists.
type archiveVersion version

func (s archiveVersion) take(ctx context.Context, p performer) error {
	return reconciler.Wrap(p.Coder.SetArchiveTemplateVersion(ctx, s.id, true), "archive version "+s.name)
}
