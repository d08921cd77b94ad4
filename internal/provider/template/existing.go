package template

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// imported reports whether the user has made the template ours by its ID. The provider never sets the external name:
// its versions prove what it made, and each write counts towards a composite's circuit breaker.
func (e *external) imported() bool { return e.template.ID.String() == e.ExternalName() }

func (e *external) byExternalName(ctx context.Context) (*codersdk.Template, error) {
	id, _ := uuid.Parse(e.ExternalName()) // Anything else names no template.
	if id == uuid.Nil {
		return nil, nil
	}
	t, err := coder.Found(e.Coder.Template(ctx, id))
	return t, reconciler.Wrap(err, "get the template")
}

// findManaged prefers the template with the external name. An ID that Coder doesn't have counts for nothing.
func (e *external) findManaged(ctx context.Context) (*codersdk.Template, error) {
	// A template that was only looked at must not pass for one that we knew under another name.
	if s := e.status; s.Observed != nil {
		s.Observed, s.ID, s.ActiveVersionID, s.ActiveVersion = nil, "", "", ""
	}
	switch t, err := e.byExternalName(ctx); {
	case err != nil:
		return nil, err
	case t == nil:
		return e.find(ctx)
	case t.OrganizationID != e.org && !e.Deleting():
		return nil, invalid(msgOtherOrganization, t.OrganizationName)
	default:
		return t, nil
	}
}

// look reports anyone's template. It compares the settings that the spec gives, and reads no source.
func (e *external) look(ctx context.Context) (o managed.ExternalObservation, err error) {
	t, err := e.findObserved(ctx)
	if err != nil {
		return o, err
	}
	if t == nil {
		*e.status = v1alpha1.TemplateObservation{}
		return o, nil
	}
	active, err := e.Coder.TemplateVersion(ctx, t.ActiveVersionID)
	if err != nil {
		return o, reconciler.Wrap(err, "get the active version")
	}
	e.status.ID, e.status.ActiveVersionID, e.status.ActiveVersion = t.ID.String(), active.ID.String(), active.Name
	e.status.Observed = &v1alpha1.ObservedTemplate{
		Name: t.Name, Organization: t.OrganizationName, DisplayName: t.DisplayName, Description: t.Description,
		Deprecated: t.Deprecated,
	}
	e.template, e.org, e.spec.Name = t, t.OrganizationID, t.Name
	o.ResourceExists = true
	o.ResourceUpToDate = !slices.ContainsFunc(settings(&e.spec, t), func(s setting) bool { return s.differs })
	_, err = e.count(ctx)
	return o, err
}

func (e *external) findObserved(ctx context.Context) (*codersdk.Template, error) {
	if e.ExternalName() != "" {
		return e.byExternalName(ctx)
	}
	org, err := e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences)
	if err != nil {
		return nil, err
	}
	t, err := coder.Found(e.Coder.TemplateByName(ctx, org, e.spec.Name))
	return t, reconciler.Wrap(err, "get the template")
}
