package template

import (
	"cmp"
	"context"
	"errors"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// All that a run makes in Coder has a name that follows from the run's UID. So runs never meet, and the cleanup finds
// everything with no list, even if the status or the inputs are lost.

func scratchTemplateName(f facts) string { return "coderplane-test-" + f.run }

// runContent has only what names the run's versions.
func runContent(f facts) content { return content{prefix: "test-" + f.run + "-"} }

// factsOfRun returns the facts of a Template that would test the same, and activate nothing.
func factsOfRun(s *reconciler.Scope, cr *v1alpha1.TemplateTestRun) facts {
	spec := cr.Spec.ForProvider
	f := facts{
		now:    s.Now,
		run:    identify(cr.UID),
		mark:   "Tested by coderplane: " + cr.Namespace + "/" + cr.Name,
		stored: v1alpha1.TemplateObservation{TestWorkspace: cr.Status.AtProvider.TestWorkspace.DeepCopy()},
	}
	f.spec = v1alpha1.TemplateParameters{
		Name:                   scratchTemplateName(f),
		Description:            scratchDescription,
		Organization:           spec.Organization,
		OrganizationReferences: spec.OrganizationReferences,
		ProvisionerTags:        spec.ProvisionerTags,
		Variables:              spec.Variables,
		Test:                   &spec.Test,
		Promotion:              v1alpha1.PromotionManual,
	}
	return f
}

// observeRun gathers the facts of a run that has no result yet. They have no template until its own has been made.
func observeRun(ctx context.Context, s *reconciler.Scope, cr *v1alpha1.TemplateTestRun) (f facts, err error) {
	f = factsOfRun(s, cr)
	if err := validate(&f.spec); err != nil {
		return f, err
	}
	f.content, err = loadRunContent(ctx, s, f, cr.Spec.ForProvider.Archive)
	if err != nil {
		return f, err
	}
	f, err = addTemplateOfRun(ctx, s, f, cr)
	if err != nil || f.template == nil {
		return f, err
	}

	f.active, err = s.Coder.TemplateVersion(ctx, f.template.ActiveVersionID)
	if err != nil {
		return f, reconciler.Wrap(err, "get the active version")
	}
	imports, err := getImportsOfRun(ctx, s, f)
	if err != nil {
		return f, err
	}
	f.candidate = f.content.latestOf(imports)
	f.testWorkspace, err = getTestWorkspace(ctx, s, testWorkspacePath(f))
	return f, err
}

// observeLeftovers finds what a run still has in Coder.
func observeLeftovers(ctx context.Context, s *reconciler.Scope, cr *v1alpha1.TemplateTestRun) (f leftovers, err error) {
	f.facts, err = addTemplateOfRun(ctx, s, factsOfRun(s, cr), cr)
	if errors.As(err, new(*reconciler.Problem)) {
		return f, nil // The template or its organization doesn't exist, and so holds nothing.
	}
	if err != nil || f.template == nil {
		return f, err
	}

	f.versions, err = getImportsOfRun(ctx, s, f.facts)
	if err != nil {
		return f, err
	}
	if candidate := runContent(f.facts).latestOf(f.versions); candidate != nil {
		f.stored.PendingVersionID = candidate.ID.String()
	}
	f.testWorkspace, err = getTestWorkspace(ctx, s, testWorkspacePath(f.facts))
	if err != nil {
		return f, err
	}
	if f.testWorkspace != nil {
		// This hides the secret variables. If it fails, the log of a failed deletion just isn't quoted.
		f.content, _ = loadRunContent(ctx, s, f.facts, cr.Spec.ForProvider.Archive)
		return f, nil
	}
	blank, err := getBlankVersion(ctx, s, f.facts)
	if blank != nil {
		f.versions = append(f.versions, *blank)
	}
	return f, err
}

func loadRunContent(ctx context.Context, s *reconciler.Scope, f facts, compressed []byte) (c content, err error) {
	c = runContent(f)
	c.Files, err = templatefiles.Decompress(compressed)
	if err != nil {
		return content{}, invalid(msgBadArchive, err)
	}
	c.archive, err = pack(c.Files, remoteLimits)
	if err != nil {
		return content{}, err
	}
	c.given, err = givenVariables(ctx, s, f.spec)
	if err != nil {
		return content{}, err
	}
	return c, nil
}

// addTemplateOfRun adds the organization, and the template if there is one. A run stays with the template in its
// status, so that no edit can make it forget a workspace.
func addTemplateOfRun(
	ctx context.Context, s *reconciler.Scope, f facts, cr *v1alpha1.TemplateTestRun,
) (_ facts, err error) {
	named := cmp.Or(cr.Status.AtProvider.TemplateID, cr.Spec.ForProvider.TemplateID)
	if named == "" {
		f.org, err = s.Organization(ctx, f.spec.Organization, f.spec.OrganizationReferences)
		if err != nil || f.org == uuid.Nil {
			return f, err
		}
		f.template, err = coder.Found(s.Coder.TemplateByName(ctx, f.org, scratchTemplateName(f)))
		return f, reconciler.Wrap(err, "get the template")
	}

	id, _ := uuid.Parse(named) // The schema has checked it.
	template, err := coder.Found(s.Coder.Template(ctx, id))
	if err != nil {
		return f, reconciler.Wrap(err, "get the template")
	}
	if template == nil {
		return f, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoTemplateOfRun, named)
	}
	f.template = template
	f.org = template.OrganizationID
	f.spec.Name = template.Name
	return f, nil
}

// getImportsOfRun returns a version for each attempt to import the run's files. It asks for them by name, since a
// template's history gains a version with every run.
func getImportsOfRun(ctx context.Context, s *reconciler.Scope, f facts) ([]codersdk.TemplateVersion, error) {
	var all []codersdk.TemplateVersion
	for {
		name := runContent(f).versionName(len(all) + 1)
		v, err := coder.Found(s.Coder.TemplateVersionByOrganizationAndName(ctx, f.org, f.template.Name, name))
		if v == nil {
			return all, reconciler.Wrap(err, "get the version")
		}
		all = append(all, *v)
		if !needsAnotherImport(f, *v) {
			return all, nil
		}
	}
}
