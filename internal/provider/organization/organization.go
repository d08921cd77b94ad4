// Package organization manages Coder's organizations, with their members and roles.
package organization

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of Organization.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindOrganization,
	Connector: reconciler.WithConnector(connect),
	Feature:   "organizations",
	Restricts: restricts,
}

func connect(s *reconciler.Scope, cr *v1alpha1.Organization) managed.TypedExternalClient[*v1alpha1.Organization] {
	return &external{
		Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider, newRoles: map[uuid.UUID][]string{},
	}
}

// A step is a change in Coder. Observe plans the steps, and Update takes them.
type step func(context.Context) error

type external struct {
	*reconciler.Scope
	spec   v1alpha1.OrganizationParameters
	status *v1alpha1.OrganizationObservation

	org     *codersdk.Organization
	members []member
	steps   []step

	// Of the steps, Restrict needs to know these.
	unlisted []uuid.UUID
	newRoles map[uuid.UUID][]string
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Organization) (o managed.ExternalObservation, err error) {
	if licensed.NothingToDelete(e.Scope) {
		return o, nil
	}
	if err := licensed.Require(ctx, e.Scope, codersdk.FeatureMultipleOrganizations); err != nil {
		return o, err
	}
	if err := e.find(ctx); err != nil || e.org == nil {
		return o, err
	}
	if e.members, err = e.Coder.Members(ctx, e.org.ID); err != nil {
		return o, reconciler.Wrap(err, "list the members")
	}
	e.report()
	if e.Deleting() {
		// The default organization stays, and the resource goes.
		return managed.ExternalObservation{ResourceExists: !e.org.IsDefault}, nil
	}
	// The members come first, so that a name which Coder refuses keeps no one in.
	err = e.planMembers(ctx)
	e.planEdit()
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: len(e.steps) == 0}, err
}

// find uses the list, since Coder still answers for the ID of a deleted organization.
func (e *external) find(ctx context.Context) error {
	all, err := e.Coder.Organizations(ctx)
	if err != nil {
		return reconciler.Wrap(err, "list the organizations")
	}
	identify := func(o codersdk.Organization) reconciler.Identity {
		return reconciler.Identity{ID: o.ID.String(), Name: o.Name, Wanted: strings.EqualFold(o.Name, e.spec.Name)}
	}
	var taken bool
	if !e.OnlyObserves() {
		e.org, taken = reconciler.Find(e.Scope, all, e.spec.AdoptExisting, identify)
	} else if e.org = reconciler.FindToObserve(e.Scope, all, identify); e.org != nil {
		e.spec.Name = e.org.Name // It only serves to find the organization.
	}
	switch {
	case e.org != nil && taken:
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRenameTaken, e.spec.Name)
	case e.org != nil:
		return licensed.Claim(ctx, e.Scope, v1alpha1.KindOrganization, e.org.ID)
	}
	*e.status = v1alpha1.OrganizationObservation{}
	if taken {
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	return nil
}

func (e *external) report() {
	var members []v1alpha1.ObservedMember
	for _, m := range e.members {
		members = append(members, v1alpha1.ObservedMember{User: m.Username, Roles: rolesOf(m)})
	}
	*e.status = v1alpha1.OrganizationObservation{
		ID: e.org.ID.String(), Name: e.org.Name, DisplayName: e.org.DisplayName, Description: e.org.Description,
		Icon: e.org.Icon, IsDefault: e.org.IsDefault, MemberCount: int32(len(members)),
		Members: licensed.Listed(members, func(m v1alpha1.ObservedMember) string { return m.User }),
	}
}

func (e *external) planEdit() {
	s, org := e.spec, e.org
	if s.Name == org.Name && (s.DisplayName == "" || s.DisplayName == org.DisplayName) &&
		!licensed.Differs(s.Description, org.Description) && !licensed.Differs(s.Icon, org.Icon) {
		return
	}
	e.steps = append(e.steps, func(ctx context.Context) error {
		_, err := e.Coder.UpdateOrganization(ctx, org.ID.String(), codersdk.UpdateOrganizationRequest{
			Name: s.Name, DisplayName: s.DisplayName, Description: s.Description, Icon: s.Icon,
		})
		return reconciler.Wrap(err, "edit the organization")
	})
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.Organization) (c managed.ExternalCreation, err error) {
	err = e.CreateNamed(ctx, e.spec.Name, func() error {
		_, err := e.Coder.CreateOrganization(ctx, codersdk.CreateOrganizationRequest{
			Name: e.spec.Name, DisplayName: e.spec.DisplayName,
			Description: ptr.Deref(e.spec.Description, ""), Icon: ptr.Deref(e.spec.Icon, ""),
		})
		return err
	})
	return c, reconciler.Wrap(err, "create the organization")
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.Organization) (u managed.ExternalUpdate, err error) {
	for _, take := range e.steps {
		if err := take(ctx); err != nil {
			return u, err
		}
	}
	return u, nil
}

// Delete lets Coder judge, since its database refuses to delete an organization with content, and counts what lists
// hide. Members count as content there, so ours are removed, but only once nothing else is left.
func (e *external) Delete(ctx context.Context, _ *v1alpha1.Organization) (d managed.ExternalDelete, err error) {
	err = e.Coder.DeleteOrganization(ctx, e.org.ID.String())
	content := coder.OrganizationContents(err)
	if !strings.Contains(content, ",") && strings.Contains(content, "member") {
		if err := e.dismissMembers(ctx); err != nil {
			return d, err
		}
		err = e.Coder.DeleteOrganization(ctx, e.org.ID.String())
		content = coder.OrganizationContents(err)
	}
	if content != "" {
		return d, reconciler.Problemf(v1alpha1.ReasonInUse, msgInUse, content)
	}
	return d, reconciler.Wrap(err, "delete the organization")
}
