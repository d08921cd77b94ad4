// Package templateacl manages who may use and administer a template.
//
// Every template has an access list, so a resource neither creates nor deletes one: it takes the list over, and leaves
// it as it is when it goes. templateacl.go is the external client, and grants.go compares the list with the spec.
// restrict.go takes grants away after the resource has gone.
package templateacl

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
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

	LeavesMarker:    true,
	ManagesSettings: true,
	Restricts:       restricts,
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

	// Observe sets these for the call that follows it.
	template codersdk.Template
	acl      codersdk.TemplateACL       // As Coder has it.
	patch    codersdk.UpdateTemplateACL // What would make it the spec's.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.TemplateACL) (managed.ExternalObservation, error) {
	// The list stays: Coder's default would open the template, and an empty list would lock its users out.
	if e.Deleting() {
		return managed.ExternalObservation{}, e.LeaveMarker(ctx)
	}
	err := licensed.Require(ctx, e.Scope, codersdk.FeatureTemplateRBAC)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.template, err = e.findTemplate(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	// A Template grants access once, just before it takes lineHidden off the version. Reading the version first makes
	// sure that a list which is judged has that grant already.
	active, err := e.Coder.TemplateVersion(ctx, e.template.ActiveVersionID)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "get the active version")
	}
	e.acl, err = e.Coder.TemplateACL(ctx, e.template.ID)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "get the access list")
	}
	*e.status = observation(e.template, e.acl)

	if strings.HasSuffix(active.Message, lineHidden) && !e.OnlyObserves() {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonTesting, msgHidden, e.template.Name)
		e.RequeueAt = e.Now.Add(pollWhileHidden)
		return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, nil
	}
	isOurs := e.Owns(reconciler.Identity{ID: e.template.ID.String(), Wanted: true})
	mayTake := e.spec.AdoptExisting || e.OnlyObserves() || untouched(e.acl, active)
	if !isOurs && !mayTake {
		return managed.ExternalObservation{}, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgTaken, e.template.Name)
	}

	e.patch, err = e.planPatch(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	if err := licensed.Claim(ctx, e.Scope, v1alpha1.KindTemplateACL, e.template.ID); err != nil {
		return managed.ExternalObservation{}, err
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: isEmpty(e.patch)}, nil
}

// findTemplate returns the template that the spec names, or else the external name. If Coder has none such, it empties
// the status.
func (e *external) findTemplate(ctx context.Context) (codersdk.Template, error) {
	inSpec, err := e.Template(ctx, e.spec.Template, e.spec.TemplateReferences)
	if err != nil {
		return codersdk.Template{}, err
	}
	name := cmp.Or(inSpec, e.ExternalName())
	if name == "" {
		return codersdk.Template{}, reconciler.Problemf(v1alpha1.ReasonInvalid, msgUnnamed)
	}
	template, err := e.FindTemplate(ctx, name, e.spec.Organization, e.spec.OrganizationReferences)
	if problem, ok := errors.AsType[*reconciler.Problem](err); ok && problem.Reason == v1alpha1.ReasonInputMissing {
		*e.status = v1alpha1.TemplateACLObservation{}
	}
	return template, err
}

// untouched reports whether a list is still that of a new template, and so is nobody's work.
func untouched(acl codersdk.TemplateACL, active codersdk.TemplateVersion) bool {
	if len(acl.Users) > 0 {
		return false
	}
	// A Template may make its template closed. Any other with an empty list was closed by someone on purpose.
	if len(acl.Groups) == 0 {
		return strings.HasPrefix(active.Message, markPrefix)
	}
	// Coder lets everyone use a new template.
	return len(acl.Groups) == 1 && acl.Groups[0].IsEveryone() && acl.Groups[0].Role == codersdk.TemplateRoleUse
}

func observation(template codersdk.Template, acl codersdk.TemplateACL) v1alpha1.TemplateACLObservation {
	var users, groups []v1alpha1.ObservedGrant
	for _, user := range acl.Users {
		users = append(users, v1alpha1.ObservedGrant{Name: user.Username, Role: string(user.Role)})
	}
	for _, group := range acl.Groups {
		groups = append(groups, v1alpha1.ObservedGrant{Name: group.Name, Role: string(group.Role)})
	}
	name := func(grant v1alpha1.ObservedGrant) string { return grant.Name }
	return v1alpha1.TemplateACLObservation{
		ID:       template.ID.String(),
		Template: template.Name,
		Users:    licensed.ForStatus(users, name),
		Groups:   licensed.ForStatus(groups, name),
	}
}

// Create is never called, since every template has a list.
func (e *external) Create(context.Context, *v1alpha1.TemplateACL) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, nil
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.TemplateACL) (managed.ExternalUpdate, error) {
	err := e.Coder.UpdateTemplateACL(ctx, e.template.ID, e.patch)
	return managed.ExternalUpdate{}, reconciler.Wrap(err, "edit the access list")
}

// Delete is never called, since the list stays as it is.
func (e *external) Delete(context.Context, *v1alpha1.TemplateACL) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, nil
}
