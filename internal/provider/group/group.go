// Package group manages Coder's groups, with their members and quota.
package group

import (
	"context"
	"net/url"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of Group.
var Kind = reconciler.Kind{
	Name:      v1alpha1.KindGroup,
	Connector: reconciler.WithConnector(connect),
	Feature:   "groups",
	Revokes:   true,
	Restricts: restricts,
}

func connect(s *reconciler.Scope, cr *v1alpha1.Group) managed.TypedExternalClient[*v1alpha1.Group] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.GroupParameters
	status *v1alpha1.GroupObservation

	org         uuid.UUID
	group       *codersdk.Group
	add, remove []string // IDs of users
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Group) (o managed.ExternalObservation, err error) {
	if licensed.NothingToDelete(e.Scope) {
		return o, nil
	}
	if err := licensed.Require(ctx, e.Scope, codersdk.FeatureTemplateRBAC); err != nil {
		return o, err
	}
	if e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences); err != nil {
		return o, err
	}
	if err := e.find(ctx); err != nil || e.group == nil {
		return o, err
	}
	e.report()
	s, g := e.spec, e.group
	if e.Deleting() {
		// Everyone stays, and the resource goes.
		return managed.ExternalObservation{ResourceExists: !g.IsEveryone()}, nil
	}
	if g.OrganizationID != e.org {
		return o, reconciler.Problemf(v1alpha1.ReasonInvalid, msgMoved, g.OrganizationName)
	}
	err = e.planMembers(ctx)
	o.ResourceExists = true
	o.ResourceUpToDate = len(e.add)+len(e.remove) == 0 && s.Name == g.Name &&
		!licensed.Differs(s.DisplayName, g.DisplayName) && !licensed.Differs(s.AvatarURL, g.AvatarURL) &&
		!licensed.Differs(s.QuotaAllowance, int32(g.QuotaAllowance))
	return o, err
}

// candidates are the group that we recorded and the one of the spec's name. A list would have every group's members.
func (e *external) candidates(ctx context.Context) (all []codersdk.Group, err error) {
	var known, named *codersdk.Group
	if id := licensed.Recorded(e.Resource); id != uuid.Nil {
		if known, err = coder.Found(e.Coder.Group(ctx, id, codersdk.GroupRequest{})); known != nil {
			all = append(all, *known)
		}
	}
	if err == nil && e.org != uuid.Nil && (known == nil || !e.named(*known)) {
		if named, err = coder.Found(e.Coder.GroupByOrgAndName(ctx, e.org, url.PathEscape(e.spec.Name))); named != nil {
			all = append(all, *named)
		}
	}
	return all, reconciler.Wrap(err, "get the group")
}

func (e *external) named(g codersdk.Group) bool {
	return g.OrganizationID == e.org && g.Name == e.spec.Name
}

func within(org uuid.UUID, name string) string { return org.String() + "/" + name }

func (e *external) find(ctx context.Context) error {
	all, err := e.candidates(ctx)
	if err != nil {
		return err
	}
	identify := func(g codersdk.Group) reconciler.Identity {
		return reconciler.Identity{ID: g.ID.String(), Name: within(g.OrganizationID, g.Name), Wanted: e.named(g)}
	}
	var taken bool
	if !e.OnlyObserves() {
		e.group, taken = reconciler.Find(e.Scope, all, e.spec.AdoptExisting, identify)
	} else if e.group = reconciler.FindToObserve(e.Scope, all, identify); e.group != nil {
		e.org, e.spec.Name = e.group.OrganizationID, e.group.Name // They only serve to find the group.
	}
	switch {
	case e.group != nil && taken:
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRenameTaken, e.spec.Name)
	case e.group != nil:
		return licensed.Claim(ctx, e.Scope, v1alpha1.KindGroup, e.group.ID)
	}
	*e.status = v1alpha1.GroupObservation{}
	if taken {
		return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	return nil
}

func (e *external) report() {
	g := e.group
	var names []string
	for _, u := range g.Members {
		names = append(names, u.Username)
	}
	*e.status = v1alpha1.GroupObservation{
		ID: g.ID.String(), OrganizationID: g.OrganizationID.String(), Name: g.Name, DisplayName: g.DisplayName,
		AvatarURL: g.AvatarURL, QuotaAllowance: int32(g.QuotaAllowance), Source: string(g.Source),
		MemberCount: int32(g.TotalMemberCount), Members: licensed.Listed(names, func(name string) string { return name }),
	}
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.Group) (c managed.ExternalCreation, err error) {
	err = e.CreateNamed(ctx, within(e.org, e.spec.Name), func() error {
		_, err := e.Coder.CreateGroup(ctx, e.org, codersdk.CreateGroupRequest{
			Name: e.spec.Name, DisplayName: ptr.Deref(e.spec.DisplayName, ""), AvatarURL: ptr.Deref(e.spec.AvatarURL, ""),
			QuotaAllowance: int(ptr.Deref(e.spec.QuotaAllowance, 0)),
		})
		return err
	})
	return c, reconciler.Wrap(err, "create the group")
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.Group) (u managed.ExternalUpdate, err error) {
	req := codersdk.PatchGroupRequest{
		AddUsers: e.add, RemoveUsers: e.remove, DisplayName: e.spec.DisplayName, AvatarURL: e.spec.AvatarURL,
	}
	if e.spec.Name != e.group.Name { // Group sync makes names that Coder would refuse here.
		req.Name = e.spec.Name
	}
	if quota := e.spec.QuotaAllowance; quota != nil {
		req.QuotaAllowance = new(int(*quota))
	}
	_, err = e.Coder.PatchGroup(ctx, e.group.ID, req)
	return u, reconciler.Wrap(err, "edit the group")
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.Group) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, reconciler.Wrap(e.Coder.DeleteGroup(ctx, e.group.ID), "delete the group")
}
