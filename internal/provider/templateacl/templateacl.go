// Package templateacl manages who may use and administer a template.
package templateacl

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of TemplateACL.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindTemplateACL,
	Connector: reconciler.WithConnector(connect),
	Feature:   "access lists",

	LeavesMarker: true,
	Restricts:    restricts,
}

const (
	// markPrefix is how a Template begins the message of each version.
	markPrefix = "Managed by coderplane: "
	// lineHidden is how a Template ends the message of a first version until its test has passed.
	lineHidden = "\nUntested, and hidden from users"
	// The list is applied soon after that test, since no one whom it names can use the template before.
	pollWhileHidden = 5 * time.Second
)

func connect(s *reconciler.Scope, cr *v1alpha1.TemplateACL) managed.TypedExternalClient[*v1alpha1.TemplateACL] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.TemplateACLParameters
	status *v1alpha1.TemplateACLObservation

	template codersdk.Template
	acl      codersdk.TemplateACL
	changes  codersdk.UpdateTemplateACL
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.TemplateACL) (o managed.ExternalObservation, err error) {
	if e.Deleting() { // Coder's default would open the template, and an empty list would lock its users out.
		return o, e.LeaveMarker(ctx)
	}
	if err := licensed.Require(ctx, e.Scope, codersdk.FeatureTemplateRBAC); err != nil {
		return o, err
	}
	if err := e.findTemplate(ctx); err != nil {
		return o, err
	}
	// The version comes first: once its line is gone, the Template has made its one grant.
	active, err := e.Coder.TemplateVersion(ctx, e.template.ActiveVersionID)
	if err != nil {
		return o, reconciler.Wrap(err, "get the active version")
	}
	if e.acl, err = e.Coder.TemplateACL(ctx, e.template.ID); err != nil {
		return o, reconciler.Wrap(err, "get the access list")
	}
	e.report()
	o.ResourceExists, o.ResourceUpToDate = true, true
	switch {
	case e.OnlyObserves():
	case strings.HasSuffix(active.Message, lineHidden):
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonTesting, msgHidden, e.template.Name)
		e.RequeueAt = e.Now.Add(pollWhileHidden)
		return o, nil
	case licensed.Recorded(e.Resource) != e.template.ID && !e.untouched(active) && !e.spec.AdoptExisting:
		return o, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTaken, e.template.Name)
	}
	if err := e.planUsers(ctx); err != nil {
		return o, err
	}
	if err := e.planGroups(ctx); err != nil {
		return o, err
	}
	o.ResourceUpToDate = len(e.changes.UserPerms)+len(e.changes.GroupPerms) == 0
	return o, licensed.Claim(ctx, e.Scope, v1alpha1.KindTemplateACL, e.template.ID)
}

func (e *external) findTemplate(ctx context.Context) error {
	name, err := e.Template(ctx, e.spec.Template, e.spec.TemplateReferences)
	if err != nil {
		return err
	}
	if name = cmp.Or(name, meta.GetExternalName(e.Resource)); name == "" {
		return reconciler.Problemf(v1alpha1.ReasonInvalid, msgUnnamed)
	}
	e.template, err = e.FindTemplate(ctx, name, e.spec.Organization, e.spec.OrganizationReferences)
	if p, ok := errors.AsType[*reconciler.Problem](err); ok && p.Reason == v1alpha1.ReasonInputMissing {
		*e.status = v1alpha1.TemplateACLObservation{}
	}
	return err
}

// untouched reports whether the list is that of a new template. Coder makes that open, and a Template may make it
// closed. Any other template with an empty list was closed by someone on purpose.
func (e *external) untouched(active codersdk.TemplateVersion) bool {
	groups := e.acl.Groups
	open := len(groups) == 1 && groups[0].IsEveryone() && groups[0].Role == codersdk.TemplateRoleUse
	madeClosed := len(groups) == 0 && strings.HasPrefix(active.Message, markPrefix)
	return len(e.acl.Users) == 0 && (open || madeClosed)
}

func (e *external) report() {
	var users, groups []v1alpha1.ObservedGrant
	for _, u := range e.acl.Users {
		users = append(users, v1alpha1.ObservedGrant{Name: u.Username, Role: string(u.Role)})
	}
	for _, g := range e.acl.Groups {
		groups = append(groups, v1alpha1.ObservedGrant{Name: g.Name, Role: string(g.Role)})
	}
	name := func(g v1alpha1.ObservedGrant) string { return g.Name }
	*e.status = v1alpha1.TemplateACLObservation{
		ID: e.template.ID.String(), Template: e.template.Name,
		Users: licensed.Listed(users, name), Groups: licensed.Listed(groups, name),
	}
}

// Create is never called, since every template has a list.
func (e *external) Create(context.Context, *v1alpha1.TemplateACL) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.TemplateACL) (managed.ExternalUpdate, error) {
	err := e.Coder.UpdateTemplateACL(ctx, e.template.ID, e.changes)
	return managed.ExternalUpdate{}, reconciler.Wrap(err, "edit the access list")
}

// Delete is never called, since the list stays as it is.
func (e *external) Delete(context.Context, *v1alpha1.TemplateACL) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, nil
}
