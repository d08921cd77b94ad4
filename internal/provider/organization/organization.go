// Package organization manages Coder's organizations, with their members and roles.
//
// organization.go is the external client. members.go compares the members with the spec, and changes them. delete.go
// deletes an organization, and restrict.go takes memberships and roles away after the resource has gone.
package organization

import (
	"context"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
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
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.OrganizationParameters
	status *v1alpha1.OrganizationObservation

	// Observe sets these for the call that follows it.
	org     *codersdk.Organization // Nil if Coder has none of ours.
	members []member               // As Coder has them.
	changes memberChanges
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Organization) (managed.ExternalObservation, error) {
	if licensed.NothingToDelete(e.Scope) {
		return managed.ExternalObservation{}, nil
	}
	err := licensed.Require(ctx, e.Scope, codersdk.FeatureMultipleOrganizations)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.org, err = e.find(ctx)
	if err != nil || e.org == nil {
		return managed.ExternalObservation{}, err
	}
	e.members, err = e.Coder.Members(ctx, e.org.ID)
	if err != nil {
		return managed.ExternalObservation{}, reconciler.Wrap(err, "list the members")
	}
	*e.status = observation(e.org, e.members)

	if e.Deleting() {
		// The default organization can't be deleted, so it stays and the resource goes.
		return managed.ExternalObservation{ResourceExists: !e.org.IsDefault}, nil
	}
	e.changes, err = e.planMembers(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	upToDate := e.changes.none() && !e.settingsDiffer(e.org)
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, nil
}

// find returns the resource's organization, and records its ID. If there is none, it returns nil and empties the
// status.
func (e *external) find(ctx context.Context) (*codersdk.Organization, error) {
	// Only the list will do, since Coder still answers for the ID of a deleted organization.
	all, err := e.Coder.Organizations(ctx)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the organizations")
	}
	identify := func(org codersdk.Organization) reconciler.Identity {
		return reconciler.Identity{ID: org.ID.String(), Name: org.Name, Wanted: strings.EqualFold(org.Name, e.spec.Name)}
	}

	var org *codersdk.Organization
	var taken bool
	if e.OnlyObserves() {
		org = reconciler.FindToObserve(e.Scope, all, identify)
	} else {
		org, taken = reconciler.Find(e.Scope, all, e.spec.AdoptExisting, identify)
	}
	if org == nil {
		*e.status = v1alpha1.OrganizationObservation{}
		if taken {
			return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
		}
		return nil, nil
	}
	if taken {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRenameTaken, e.spec.Name)
	}
	return org, licensed.Claim(ctx, e.Scope, v1alpha1.KindOrganization, org.ID)
}

func observation(org *codersdk.Organization, members []member) v1alpha1.OrganizationObservation {
	var observed []v1alpha1.ObservedMember
	for _, m := range members {
		observed = append(observed, v1alpha1.ObservedMember{User: m.Username, Roles: rolesOf(m)})
	}
	return v1alpha1.OrganizationObservation{
		ID:          org.ID.String(),
		Name:        org.Name,
		DisplayName: org.DisplayName,
		Description: org.Description,
		Icon:        org.Icon,
		IsDefault:   org.IsDefault,
		MemberCount: int32(len(members)),
		Members:     licensed.ForStatus(observed, func(m v1alpha1.ObservedMember) string { return m.User }),
	}
}

// settingsDiffer compares all but the members with the spec.
func (e *external) settingsDiffer(org *codersdk.Organization) bool {
	// For a resource that only observes, the name just serves to find the organization.
	renamed := e.spec.Name != org.Name && !e.OnlyObserves()
	displayNameDiffers := e.spec.DisplayName != "" && e.spec.DisplayName != org.DisplayName
	return renamed || displayNameDiffers ||
		licensed.Differs(e.spec.Description, org.Description) ||
		licensed.Differs(e.spec.Icon, org.Icon)
}

// Create makes the organization without members, which the next reconcile adds.
func (e *external) Create(ctx context.Context, _ *v1alpha1.Organization) (managed.ExternalCreation, error) {
	req := codersdk.CreateOrganizationRequest{
		Name:        e.spec.Name,
		DisplayName: e.spec.DisplayName,
		Description: ptr.Deref(e.spec.Description, ""),
		Icon:        ptr.Deref(e.spec.Icon, ""),
	}
	err := e.CreateNamed(ctx, e.spec.Name, func() error {
		_, err := e.Coder.CreateOrganization(ctx, req)
		return err
	})
	return managed.ExternalCreation{}, reconciler.Wrap(err, "create the organization")
}

// Update changes the members first, so that a name which Coder refuses doesn't delay anyone's removal.
func (e *external) Update(ctx context.Context, _ *v1alpha1.Organization) (managed.ExternalUpdate, error) {
	if err := e.changeMembers(ctx, e.changes); err != nil {
		return managed.ExternalUpdate{}, err
	}
	if !e.settingsDiffer(e.org) {
		return managed.ExternalUpdate{}, nil
	}
	_, err := e.Coder.UpdateOrganization(ctx, e.org.ID.String(), codersdk.UpdateOrganizationRequest{
		Name:        e.spec.Name,
		DisplayName: e.spec.DisplayName,
		Description: e.spec.Description,
		Icon:        e.spec.Icon,
	})
	return managed.ExternalUpdate{}, reconciler.Wrap(err, "edit the organization")
}
