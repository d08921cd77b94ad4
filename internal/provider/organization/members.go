package organization

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

type member = codersdk.OrganizationMemberWithUserData

// managesMembers reports whether the spec has a list that is ours to apply.
func (e *external) managesMembers(ctx context.Context) (bool, error) {
	if e.spec.Members == nil {
		return false, nil
	}
	sync, err := e.Coder.OrganizationIDPSyncSettings(ctx)
	return err == nil && sync.Field == "", reconciler.Wrap(err, "read organization sync")
}

// planMembers removes first, so that a role which Coder refuses keeps no one in.
func (e *external) planMembers(ctx context.Context) error {
	if ours, err := e.managesMembers(ctx); !ours {
		if e.spec.Members != nil {
			e.Waiting = reconciler.Problemf(v1alpha1.ReasonManagedBySync, msgMembersSynced)
		}
		return err
	}
	me, err := e.Coder.User(ctx, codersdk.Me)
	if err != nil {
		return reconciler.Wrap(err, "get the provider's user")
	}
	list, roles := licensed.List{Field: "members"}, map[uuid.UUID][]string{}
	for _, m := range *e.spec.Members {
		list.Members = append(list.Members, m.Member)
	}
	for _, m := range e.members {
		user := codersdk.ReducedUser{MinimalUser: codersdk.MinimalUser{ID: m.UserID, Username: m.Username}}
		list.Present, roles[m.UserID] = append(list.Present, user), rolesOf(m)
	}
	wanted, err := list.Resolve(ctx, e.Scope)
	if err != nil {
		return err
	}
	for _, m := range e.members {
		listed := licensed.Has(wanted, m.UserID) || list.Spares(m.Username)
		if !listed && m.UserID != me.ID && !licensed.IsTester(m.Username, m.Email) {
			e.unlisted = append(e.unlisted, m.UserID)
			e.steps = append(e.steps, func(ctx context.Context) error { return e.remove(ctx, m) })
		}
	}
	for _, u := range wanted {
		if u != nil && !slices.ContainsFunc(e.members, func(m member) bool { return m.UserID == u.ID }) {
			e.steps = append(e.steps, func(ctx context.Context) error {
				_, err := e.Coder.PostOrganizationMember(ctx, e.org.ID, u.ID.String())
				return reconciler.Wrap(err, "add a member")
			})
		}
	}
	return e.planRoles(ctx, me.ID, wanted, roles)
}

// planRoles takes the user of each entry in the spec, and the roles that members have now.
func (e *external) planRoles(
	ctx context.Context, me uuid.UUID, users []*codersdk.ReducedUser, have map[uuid.UUID][]string,
) error {
	if !slices.ContainsFunc(*e.spec.Members, func(m v1alpha1.OrganizationMember) bool { return m.Roles != nil }) {
		return nil
	}
	sync, err := e.Coder.RoleIDPSyncSettings(ctx, e.org.ID.String())
	if err != nil {
		return reconciler.Wrap(err, "read role sync")
	}
	if sync.Field != "" {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonManagedBySync, msgRolesSynced)
		return nil
	}
	for i, m := range *e.spec.Members {
		switch u := users[i]; {
		case u == nil || m.Roles == nil || slices.Equal(explicit(*m.Roles), have[u.ID]):
		case u.ID == me:
			e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgOwnRoles, u.Username)
		default:
			e.newRoles[u.ID] = explicit(*m.Roles)
			e.steps = append(e.steps, func(ctx context.Context) error { return e.setRoles(ctx, u.ID, e.newRoles[u.ID]) })
		}
	}
	return nil
}

func (e *external) setRoles(ctx context.Context, user uuid.UUID, roles []string) error {
	req := codersdk.UpdateRoles{Roles: append([]string{}, roles...)}
	_, err := e.Coder.UpdateOrganizationMemberRoles(ctx, e.org.ID, user.String(), req)
	return reconciler.Wrap(err, "set a member's roles")
}

func rolesOf(m member) (names []string) {
	for _, role := range m.Roles {
		names = append(names, role.Name)
	}
	return explicit(names)
}

// explicit sorts roles, and drops the one that every member has.
func explicit(roles []string) []string {
	roles = slices.Compact(slices.Sorted(slices.Values(roles)))
	return slices.DeleteFunc(roles, func(r string) bool { return r == codersdk.RoleOrganizationMember })
}

func (e *external) remove(ctx context.Context, m member) error {
	return reconciler.Wrap(e.Coder.DeleteOrganizationMember(ctx, e.org.ID, m.UserID.String()), "remove a member")
}

// dismissMembers empties the organization for its deletion. It removes no one if anyone would have to stay.
func (e *external) dismissMembers(ctx context.Context) error {
	ours, err := e.managesMembers(ctx)
	if err != nil {
		return err
	}
	me, err := e.Coder.User(ctx, codersdk.Me)
	if err != nil {
		return reconciler.Wrap(err, "get the provider's user")
	}
	others := slices.DeleteFunc(slices.Clone(e.members), func(m member) bool { return m.UserID == me.ID })
	var staying []string
	for _, m := range others {
		if !ours || licensed.IsTester(m.Username, m.Email) {
			staying = append(staying, m.Username)
		}
	}
	if len(staying) > 0 {
		return reconciler.Problemf(v1alpha1.ReasonInUse, msgInUse, "members ("+licensed.Some(staying)+")")
	}
	for _, m := range others {
		if err := e.remove(ctx, m); err != nil {
			return err
		}
	}
	return nil
}
