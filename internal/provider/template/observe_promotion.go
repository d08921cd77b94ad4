package template

import (
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// recentJobs is how far back to look for a version that has no template yet.
const recentJobs = 200

// observePromotion reads what decidePromotion needs. At rest that is nothing.
func observePromotion(ctx context.Context, s *reconciler.Scope, shared facts) (f promotionFacts, err error) {
	f.facts = shared
	if promoted(shared) {
		return f, nil
	}
	if rehearsalDependsOnUse(shared) {
		f.hasWorkspaces, err = anyoneHasWorkspace(ctx, s, shared)
		return f, err
	}
	f.importLog, err = readFailedImport(ctx, s, shared)
	return f, err
}

// observeCreation reads what decideCreation needs, beginning with the candidate.
func observeCreation(ctx context.Context, s *reconciler.Scope, shared facts) (f creationFacts, err error) {
	f.facts = shared
	f.candidate, err = findFirstVersion(ctx, s, shared)
	if err != nil {
		return f, err
	}
	if !imported(f.facts) {
		f.importLog, err = readFailedImport(ctx, s, f.facts)
		return f, err
	}
	if creationNeedsApproval(f.facts) {
		return f, nil
	}
	f.restriction, err = findRestriction(ctx, s, f.facts)
	if err != nil || !f.wantsClosed() {
		return f, err
	}
	f.canClose, err = canEditAccess(ctx, s)
	return f, err
}

// readFailedImport returns the log of the candidate's import, if that has failed and isn't tried again.
func readFailedImport(ctx context.Context, s *reconciler.Scope, f facts) ([]codersdk.ProvisionerJobLog, error) {
	if needsUpload(f) || !coder.Failed(f.candidate.Job) {
		return nil, nil
	}
	log, err := s.Coder.ImportLog(ctx, f.candidate.ID)
	return log, reconciler.Wrap(err, "read the import's log")
}

// anyoneHasWorkspace reports whether any person has a workspace of the template.
func anyoneHasWorkspace(ctx context.Context, s *reconciler.Scope, f facts) (bool, error) {
	for w, err := range s.Coder.EachWorkspace(ctx, workspacesOf(f.template, "")) {
		if err != nil {
			return false, err
		}
		if !isTestWorkspace(w) && !w.IsPrebuild {
			return true, nil
		}
	}
	return false, nil
}

// findFirstVersion finds the version that a template is yet to be made from. Coder lists such versions nowhere, but it
// lists their jobs.
func findFirstVersion(ctx context.Context, s *reconciler.Scope, f facts) (*codersdk.TemplateVersion, error) {
	if id, err := uuid.Parse(f.stored.PendingVersionID); err == nil {
		v, err := getFirstVersion(ctx, s, f, id)
		if err != nil {
			return nil, err
		}
		// If it needs another import, a reconcile that crashed may have begun that already.
		if v != nil && !needsAnotherImport(f, *v) {
			return v, nil
		}
	}

	recent := &codersdk.OrganizationProvisionerJobsOptions{Limit: recentJobs}
	newestFirst, err := s.Coder.OrganizationProvisionerJobs(ctx, f.org, recent)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the import jobs")
	}
	for _, job := range newestFirst {
		isImport := job.Type == codersdk.ProvisionerJobTypeTemplateVersionImport && job.Input.TemplateVersionID != nil
		hasContent := f.content.attempt(job.Metadata.TemplateVersionName) > 0
		if isImport && hasContent && job.Metadata.TemplateID == uuid.Nil {
			return getFirstVersion(ctx, s, f, *job.Input.TemplateVersionID)
		}
	}
	return nil, nil
}

// getFirstVersion returns a version if it has the spec's content and no template, or else nil.
func getFirstVersion(
	ctx context.Context, s *reconciler.Scope, f facts, id uuid.UUID,
) (*codersdk.TemplateVersion, error) {
	v, err := coder.Found(s.Coder.TemplateVersion(ctx, id))
	if v == nil {
		return nil, reconciler.Wrap(err, "get the version")
	}
	hasTemplate := ptr.Deref(v.TemplateID, uuid.Nil) != uuid.Nil
	if hasTemplate || v.OrganizationID != f.org || f.content.attempt(v.Name) == 0 {
		return nil, nil
	}
	return v, nil
}
