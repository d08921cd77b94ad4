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

// memberChanges would give an organization the spec's members and roles.
type memberChanges struct {
	remove []uuid.UUID
	add    []uuid.UUID
	roles  []roleChange
}

// A roleChange has all the roles that a member should have.
type roleChange struct {
	user  uuid.UUID
	roles []string
}

func (c memberChanges) none() bool { return len(c.remove)+len(c.add)+len(c.roles) == 0 }

// membersAreSynced reports whether organization sync is on, and so writes the members of every organization.
func (e *external) membersAreSynced(ctx context.Context) (bool, error) {
	sync, err := e.Coder.OrganizationIDPSyncSettings(ctx)
	return sync.Field != "", reconciler.Wrap(err, "read organization sync")
}

// planMembers compares the members with the spec's. What can't be applied it leaves out, and says why in Waiting.
func (e *external) planMembers(ctx context.Context) (memberChanges, error) {
	if e.spec.Members == nil {
		return memberChanges{}, nil
	}
	synced, err := e.membersAreSynced(ctx)
	if err != nil {
		return memberChanges{}, err
	}
	if synced {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonManagedBySync, msgMembersSynced)
		return memberChanges{}, nil
	}
	me, err := e.Coder.User(ctx, codersdk.Me)
	if err != nil {
		return memberChanges{}, reconciler.Wrap(err, "get the provider's user")
	}
	wanted, err := e.memberList().Resolve(ctx, e.Scope)
	if err != nil {
		return memberChanges{}, err
	}

	var changes memberChanges
	for _, m := range e.members {
		listed := wanted.Has(m.UserID) || wanted.MayMean(m.Username)
		neededByProvider := m.UserID == me.ID || licensed.IsTester(m.Username, m.Email)
		if !listed && !neededByProvider {
			changes.remove = append(changes.remove, m.UserID)
		}
	}
	for _, user := range wanted.Users {
		if user != nil && !slices.ContainsFunc(e.members, func(m member) bool { return m.UserID == user.ID }) {
			changes.add = append(changes.add, user.ID)
		}
	}
	changes.roles, err = e.planRoles(ctx, wanted, me.ID)
	return changes, err
}

func (e *external) memberList() licensed.List {
	list := licensed.List{Field: "members"}
	for _, entry := range *e.spec.Members {
		list.Members = append(list.Members, entry.Member)
	}
	for _, m := range e.members {
		user := codersdk.MinimalUser{ID: m.UserID, Username: m.Username}
		list.Present = append(list.Present, codersdk.ReducedUser{MinimalUser: user})
	}
	return list
}

// planRoles compares the roles of each entry that sets any. The provider acts as the user me.
func (e *external) planRoles(ctx context.Context, wanted licensed.Resolved, me uuid.UUID) ([]roleChange, error) {
	entries := *e.spec.Members
	if !slices.ContainsFunc(entries, func(entry v1alpha1.OrganizationMember) bool { return entry.Roles != nil }) {
		return nil, nil
	}
	sync, err := e.Coder.RoleIDPSyncSettings(ctx, e.org.ID.String())
	if err != nil {
		return nil, reconciler.Wrap(err, "read role sync")
	}
	if sync.Field != "" {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonManagedBySync, msgRolesSynced)
		return nil, nil
	}

	have := map[uuid.UUID][]string{}
	for _, m := range e.members {
		have[m.UserID] = rolesOf(m)
	}
	var changes []roleChange
	for i, entry := range entries {
		user := wanted.Users[i]
		if user == nil || entry.Roles == nil {
			continue
		}
		roles := explicit(*entry.Roles)
		if slices.Equal(roles, have[user.ID]) {
			continue
		}
		if user.ID == me {
			e.Waiting = reconciler.Problemf(v1alpha1.ReasonInvalid, msgOwnRoles, user.Username)
			continue
		}
		changes = append(changes, roleChange{user: user.ID, roles: roles})
	}
	return changes, nil
}

// changeMembers removes first, so that a role which Coder refuses doesn't delay anyone's removal.
func (e *external) changeMembers(ctx context.Context, changes memberChanges) error {
	for _, user := range changes.remove {
		if err := e.removeMember(ctx, user); err != nil {
			return err
		}
	}
	for _, user := range changes.add {
		if _, err := e.Coder.PostOrganizationMember(ctx, e.org.ID, user.String()); err != nil {
			return reconciler.Wrap(err, "add a member")
		}
	}
	for _, change := range changes.roles {
		if err := e.setRoles(ctx, change.user, change.roles); err != nil {
			return err
		}
	}
	return nil
}

func (e *external) removeMember(ctx context.Context, user uuid.UUID) error {
	return reconciler.Wrap(e.Coder.DeleteOrganizationMember(ctx, e.org.ID, user.String()), "remove a member")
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
