// Package group manages Coder's groups, with their members and quota.
//
// group.go is the external client, find.go picks the resource's group, and members.go compares the members with the
// spec. restrict.go removes members after the resource has gone.
package group

import (
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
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

	// Observe sets these for the call that follows it.
	org     uuid.UUID       // The organization that the spec names.
	group   *codersdk.Group // Nil if Coder has none of ours.
	members memberChanges
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Group) (managed.ExternalObservation, error) {
	if licensed.NothingToDelete(e.Scope) {
		return managed.ExternalObservation{}, nil
	}
	err := licensed.Require(ctx, e.Scope, codersdk.FeatureTemplateRBAC)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.group, err = e.find(ctx, e.org)
	if err != nil || e.group == nil {
		return managed.ExternalObservation{}, err
	}
	*e.status = observation(e.group)

	if e.Deleting() {
		// The group Everyone can't be deleted, so it stays and the resource goes.
		return managed.ExternalObservation{ResourceExists: !e.group.IsEveryone()}, nil
	}
	if e.group.OrganizationID != e.org && !e.OnlyObserves() {
		return managed.ExternalObservation{}, reconciler.Problemf(v1alpha1.ReasonInvalid, msgMoved, e.group.OrganizationName)
	}
	e.members, err = e.planMembers(ctx, e.group)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	upToDate := e.members.none() && !e.settingsDiffer(e.group)
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, nil
}

// settingsDiffer compares all but the members with the spec.
func (e *external) settingsDiffer(group *codersdk.Group) bool {
	// For a resource that only observes, the name just serves to find the group.
	renamed := e.spec.Name != group.Name && !e.OnlyObserves()
	return renamed ||
		licensed.Differs(e.spec.DisplayName, group.DisplayName) ||
		licensed.Differs(e.spec.AvatarURL, group.AvatarURL) ||
		licensed.Differs(e.spec.QuotaAllowance, int32(group.QuotaAllowance))
}

func observation(group *codersdk.Group) v1alpha1.GroupObservation {
	var usernames []string
	for _, member := range group.Members {
		usernames = append(usernames, member.Username)
	}
	return v1alpha1.GroupObservation{
		ID:             group.ID.String(),
		OrganizationID: group.OrganizationID.String(),
		Name:           group.Name,
		DisplayName:    group.DisplayName,
		AvatarURL:      group.AvatarURL,
		QuotaAllowance: int32(group.QuotaAllowance),
		Source:         string(group.Source),
		MemberCount:    int32(group.TotalMemberCount),
		Members:        licensed.ForStatus(usernames, func(name string) string { return name }),
	}
}

// Create makes the group without members, which the next reconcile adds.
func (e *external) Create(ctx context.Context, _ *v1alpha1.Group) (managed.ExternalCreation, error) {
	req := codersdk.CreateGroupRequest{
		Name:           e.spec.Name,
		DisplayName:    ptr.Deref(e.spec.DisplayName, ""),
		AvatarURL:      ptr.Deref(e.spec.AvatarURL, ""),
		QuotaAllowance: int(ptr.Deref(e.spec.QuotaAllowance, 0)),
	}
	err := e.CreateNamed(ctx, qualifiedName(e.org, e.spec.Name), func() error {
		_, err := e.Coder.CreateGroup(ctx, e.org, req)
		return err
	})
	return managed.ExternalCreation{}, reconciler.Wrap(err, "create the group")
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.Group) (managed.ExternalUpdate, error) {
	req := codersdk.PatchGroupRequest{
		AddUsers:    e.members.add,
		RemoveUsers: e.members.remove,
		DisplayName: e.spec.DisplayName,
		AvatarURL:   e.spec.AvatarURL,
	}
	// The name is sent only to change it, since group sync makes names that Coder would refuse here.
	if e.spec.Name != e.group.Name {
		req.Name = e.spec.Name
	}
	if quota := e.spec.QuotaAllowance; quota != nil {
		req.QuotaAllowance = new(int(*quota))
	}
	_, err := e.Coder.PatchGroup(ctx, e.group.ID, req)
	return managed.ExternalUpdate{}, reconciler.Wrap(err, "edit the group")
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.Group) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, reconciler.Wrap(e.Coder.DeleteGroup(ctx, e.group.ID), "delete the group")
}
