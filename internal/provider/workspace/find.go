package workspace

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A target is the owner and the template that the spec names, as Coder has them.
type target struct {
	owner    uuid.UUID
	template codersdk.Template
}

// path names a workspace that has no ID yet.
func path(owner uuid.UUID, name string) string { return owner.String() + "/" + name }

// findKnown returns the workspace that this resource was creating or has recorded, or nil. It needs no input, which a
// deletion may lack. deleted is true if someone has deleted the workspace that this resource had.
func findKnown(
	ctx context.Context, s *reconciler.Scope, spec v1alpha1.WorkspaceParameters, m memory,
) (w *codersdk.Workspace, deleted bool, err error) {
	if owner, name, ok := strings.Cut(s.Resource.GetAnnotations()[v1alpha1.AnnotationCreating], "/"); ok {
		w, err = getByName(ctx, s, owner, name)
		if err != nil || w != nil {
			return w, false, err
		}
	}

	known := s.ExternalName()
	recorded := known != ""
	// A resource that only observes, or whose namespace was lost, knows its workspace from the memory alone.
	lostAnnotations := s.Resource.GetAnnotations()[v1alpha1.AnnotationApplied] == ""
	if !recorded && (s.OnlyObserves() || lostAnnotations) && m.Identity == identity(spec) {
		known = m.ID
	}
	id, err := uuid.Parse(known)
	if err != nil {
		if recorded && !s.Deleting() {
			return nil, false, reconciler.Problemf(v1alpha1.ReasonInvalid, msgNotAnID, known)
		}
		return nil, false, nil
	}

	got, err := s.Coder.Workspace(ctx, id)
	deleted = recorded && coder.WasDeleted(err) && m.ID == id.String()
	w, err = coder.Found(got, err)
	return w, deleted, reconciler.Wrap(err, "get the workspace")
}

// findNamed returns the workspace that the spec names, or nil, and in either case its owner and template.
func findNamed(
	ctx context.Context, s *reconciler.Scope, spec v1alpha1.WorkspaceParameters,
) (*codersdk.Workspace, *target, error) {
	named, err := resolve(ctx, s, spec)
	if err != nil {
		return nil, nil, err
	}
	w, err := getByName(ctx, s, named.owner.String(), spec.Name)
	return w, named, err
}

func getByName(ctx context.Context, s *reconciler.Scope, owner, name string) (*codersdk.Workspace, error) {
	w, err := coder.Found(s.Coder.WorkspaceByOwnerAndName(ctx, owner, name, codersdk.WorkspaceOptions{}))
	return w, reconciler.Wrap(err, "get the workspace")
}

// resolve looks up the owner and the template.
func resolve(ctx context.Context, s *reconciler.Scope, spec v1alpha1.WorkspaceParameters) (*target, error) {
	userName, err := s.User(ctx, spec.User, spec.UserReferences)
	if err != nil {
		return nil, err
	}
	owner, err := s.Coder.User(ctx, userName)
	if coder.Is(err, coder.NotFound) {
		return nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoUser, userName)
	}
	if err != nil {
		return nil, reconciler.Wrap(err, "get the owner")
	}

	templateName, err := s.Template(ctx, spec.Template, spec.TemplateReferences)
	if err != nil {
		return nil, err
	}
	t, err := s.FindTemplate(ctx, templateName, spec.Organization, spec.OrganizationReferences)
	if err != nil {
		return nil, err
	}
	return &target{owner: owner.ID, template: t}, nil
}

// findVersion returns a version of a template, or a Problem if there is none that can be built.
func findVersion(
	ctx context.Context, s *reconciler.Scope, t codersdk.Template, nameOrID string,
) (v *codersdk.TemplateVersion, err error) {
	if id, ok := coder.AsID(nameOrID); ok {
		v, err = coder.Found(s.Coder.TemplateVersion(ctx, id))
	} else {
		v, err = coder.Found(s.Coder.TemplateVersionByOrganizationAndName(ctx, t.OrganizationID, t.Name, nameOrID))
	}
	switch {
	case err != nil:
		return nil, reconciler.Wrap(err, "get the pinned version")
	case v == nil || v.TemplateID == nil || *v.TemplateID != t.ID:
		return nil, reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoVersion, t.Name, nameOrID)
	case v.Archived: // Coder would answer with a 500.
		return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgArchived, nameOrID, t.Name)
	}
	return v, nil
}
