package template

import (
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// observeOnly reports anyone's template, for a resource whose management policies are [Observe]. It compares the
// settings that the spec gives, and reads no source.
func observeOnly(ctx context.Context, s *reconciler.Scope, cr *v1alpha1.Template) (managed.ExternalObservation, error) {
	spec := cr.Spec.ForProvider
	status := &cr.Status.AtProvider
	t, err := findToObserve(ctx, s, spec)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if t == nil {
		*status = v1alpha1.TemplateObservation{}
		return managed.ExternalObservation{}, nil
	}
	active, err := s.Coder.TemplateVersion(ctx, t.ActiveVersionID)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "get the active version")
	}
	status.ID = t.ID.String()
	status.ActiveVersionID = active.ID.String()
	status.ActiveVersion = active.Name
	status.Observed = &v1alpha1.ObservedTemplate{
		Name: t.Name, Organization: t.OrganizationName, DisplayName: t.DisplayName, Description: t.Description,
		Deprecated: t.Deprecated,
	}
	counts, _, err := countWorkspaces(ctx, s, t)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	status.Workspaces = counts

	spec.Name = t.Name // One that was found by its ID may have any name.
	upToDate := len(differingSettings(&spec, t)) == 0
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, nil
}

func findToObserve(
	ctx context.Context, s *reconciler.Scope, spec v1alpha1.TemplateParameters,
) (*codersdk.Template, error) {
	if s.ExternalName() != "" {
		return findByExternalName(ctx, s)
	}
	org, err := s.Organization(ctx, spec.Organization, spec.OrganizationReferences)
	if err != nil {
		return nil, err
	}
	t, err := coder.Found(s.Coder.TemplateByName(ctx, org, spec.Name))
	return t, reconciler.Wrap(err, "get the template")
}
