package template

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// observe gathers the facts that all parts share. With an error it returns those that it has so far, since a test
// workspace must be deleted even if the spec is invalid.
func observe(ctx context.Context, s *reconciler.Scope, cr *v1alpha1.Template) (f facts, err error) {
	f = factsOf(cr)
	f.now = s.Now
	if stored := f.stored.TestWorkspace; stored != nil {
		f.testWorkspace, err = getTestWorkspace(ctx, s, stored.Name)
		if err != nil {
			return f, err
		}
	}

	// A deletion must work without the spec's inputs, which may be gone.
	if !f.deleting {
		if err := validate(&f.spec); err != nil {
			return f, err
		}
		f.content, f.source, err = loadContent(ctx, s, f)
		if err != nil {
			return f, err
		}
	}

	f.org, err = s.Organization(ctx, f.spec.Organization, f.spec.OrganizationReferences)
	if err != nil || f.org == uuid.Nil {
		return f, err
	}
	f.template, err = findTemplate(ctx, s, f)
	if err != nil {
		return f, err
	}
	// The spec has come to name another template while a test was under way.
	if w := f.testWorkspace; w != nil && (f.template == nil || w.TemplateID != f.template.ID) {
		return f, reconciler.Problemf(v1alpha1.ReasonTesting, msgDeleting, w.FullName())
	}
	if f.template == nil {
		return f, nil
	}

	f.active, err = s.Coder.TemplateVersion(ctx, f.template.ActiveVersionID)
	if err != nil {
		return f, reconciler.Wrap(err, "get the active version")
	}
	f.candidate, f.owned, err = findCandidate(ctx, s, f)
	if err != nil {
		return f, err
	}
	f.pins, err = pinRehearsals(ctx, s.Kube, cr, f.template.ID)
	if err != nil {
		return f, err
	}
	if mayHaveLostTestWorkspace(f) {
		f.testWorkspace, err = getTestWorkspace(ctx, s, testWorkspacePath(f))
	}
	return f, err
}

// findTemplate prefers the template with the external name. An ID that Coder doesn't have counts for nothing.
func findTemplate(ctx context.Context, s *reconciler.Scope, f facts) (*codersdk.Template, error) {
	t, err := findByExternalName(ctx, s)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return findByName(ctx, s, f)
	}
	if t.OrganizationID != f.org && !f.deleting {
		return nil, invalid(msgOtherOrganization, t.OrganizationName)
	}
	return t, nil
}

// findByExternalName finds the template that the user has imported by its ID. The provider never sets the external
// name: its versions prove what it made, and each write counts towards a composite's circuit breaker.
func findByExternalName(ctx context.Context, s *reconciler.Scope) (*codersdk.Template, error) {
	id, _ := uuid.Parse(s.ExternalName()) // Anything else names no template.
	if id == uuid.Nil {
		return nil, nil
	}
	t, err := coder.Found(s.Coder.Template(ctx, id))
	return t, reconciler.Wrap(err, "get the template")
}

// findByName looks by the spec's name, and then for the template that the status knows under another name. A deletion
// prefers the latter, since a rename may have failed because someone else's template has the new name.
func findByName(ctx context.Context, s *reconciler.Scope, f facts) (*codersdk.Template, error) {
	named, err := coder.Found(s.Coder.TemplateByName(ctx, f.org, f.spec.Name))
	if err != nil {
		return nil, reconciler.Wrap(err, "get the template")
	}
	knownID, _ := uuid.Parse(f.stored.ID)
	// A template that was only observed must not pass for one that we managed under another name.
	if knownID == uuid.Nil || f.stored.Observed != nil {
		return named, nil
	}
	if named != nil && (named.ID == knownID || !f.deleting) {
		return named, nil
	}

	known, err := coder.Found(s.Coder.Template(ctx, knownID))
	if err != nil {
		return nil, reconciler.Wrap(err, "get the template")
	}
	if known == nil || known.OrganizationID != f.org {
		return named, nil
	}
	return known, nil
}

// findCandidate returns the latest version with the spec's content, if any, and whether the template is ours. At rest
// the active version answers both, and the history isn't read.
func findCandidate(
	ctx context.Context, s *reconciler.Scope, f facts,
) (candidate *codersdk.TemplateVersion, owned bool, err error) {
	hasContent := f.content.attempt(f.active.Name) > 0
	if hasMark(f.active, f.mark) && (hasContent || f.deleting) {
		return &f.active, true, nil
	}

	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: f.template.ID, IncludeArchived: true}
	all, err := s.Coder.TemplateVersionsByTemplate(ctx, req)
	if err != nil {
		return nil, false, reconciler.Wrap(err, "list the versions")
	}
	ours, _ := reconciler.Find(s, all, f.spec.AdoptExisting, func(v codersdk.TemplateVersion) reconciler.Identity {
		return reconciler.Identity{Proven: hasMark(v, f.mark), Wanted: true}
	})
	importedByID := f.template.ID.String() == s.ExternalName()
	if ours == nil && !importedByID {
		return nil, false, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, f.spec.Name)
	}

	candidate = f.content.latestOf(all)
	if candidate == nil || candidate.Job.Status != codersdk.ProvisionerJobPending {
		return candidate, true, nil
	}
	// The list doesn't say whether any provisioner can take a job.
	detailed, err := s.Coder.TemplateVersion(ctx, candidate.ID)
	return &detailed, true, reconciler.Wrap(err, "get the version")
}

// mayHaveLostTestWorkspace reports whether one may be left that the status doesn't know of, as after a restore. With no
// test in the spec, a template at rest isn't worth that call.
func mayHaveLostTestWorkspace(f facts) bool {
	stored := f.stored.TestWorkspace
	lookedAlready := stored != nil && stored.Name == testWorkspacePath(f)
	if f.testWorkspace != nil || lookedAlready {
		return false
	}
	atRest := f.candidateIsActive() && len(f.pins) == 0
	return f.spec.Test != nil || !atRest || f.deleting
}

// getTestWorkspace returns the workspace at OWNER/NAME, or nil.
func getTestWorkspace(ctx context.Context, s *reconciler.Scope, path string) (*codersdk.Workspace, error) {
	owner, name, _ := strings.Cut(path, "/")
	w, err := coder.Found(s.Coder.WorkspaceByOwnerAndName(ctx, owner, name, codersdk.WorkspaceOptions{}))
	return w, reconciler.Wrap(err, "get the test workspace")
}

func readBuildLog(
	ctx context.Context, s *reconciler.Scope, b codersdk.WorkspaceBuild,
) ([]codersdk.ProvisionerJobLog, error) {
	log, err := s.Coder.BuildLog(ctx, b.ID)
	return log, reconciler.Wrap(err, "read the build's log")
}

// workspacesOf returns the filter of a template's workspaces that match a search.
func workspacesOf(t *codersdk.Template, search string) codersdk.WorkspaceFilter {
	return codersdk.WorkspaceFilter{Template: t.Name, Organization: t.OrganizationID.String(), FilterQuery: search}
}
