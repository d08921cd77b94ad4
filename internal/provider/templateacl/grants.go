package templateacl

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// grants are roles by the ID of a user or a group.
type grants = map[string]codersdk.TemplateRole

// diff returns the patch that turns one list into another.
func diff(have, want grants) grants {
	patch := grants{}
	for id, role := range want {
		if current, listed := have[id]; !listed || current != role {
			patch[id] = role
		}
	}
	for id := range have {
		if _, listed := want[id]; !listed {
			patch[id] = codersdk.TemplateRoleDeleted
		}
	}
	return patch
}

func isEmpty(patch codersdk.UpdateTemplateACL) bool {
	return len(patch.UserPerms) == 0 && len(patch.GroupPerms) == 0
}

// planPatch compares the access list with the spec. What can't be applied it leaves out, and says why in Waiting.
func (e *external) planPatch(ctx context.Context) (codersdk.UpdateTemplateACL, error) {
	users, err := e.planUsers(ctx)
	if err != nil {
		return codersdk.UpdateTemplateACL{}, err
	}
	groups, err := e.planGroups(ctx)
	return codersdk.UpdateTemplateACL{UserPerms: users, GroupPerms: groups}, err
}

func (e *external) planUsers(ctx context.Context) (grants, error) {
	if e.spec.Users == nil {
		return nil, nil
	}
	entries := *e.spec.Users
	list := licensed.List{Field: "users", Organization: e.template.OrganizationID}
	for _, entry := range entries {
		list.Members = append(list.Members, entry.Member)
	}
	for _, user := range e.acl.Users {
		list.Present = append(list.Present, user.ReducedUser)
	}
	wanted, err := list.Resolve(ctx, e.Scope)
	if err != nil {
		return nil, err
	}

	have, want := grants{}, grants{}
	for _, user := range e.acl.Users {
		have[user.ID.String()] = user.Role
		if wanted.MayMean(user.Username) {
			want[user.ID.String()] = user.Role
		}
	}
	for i, user := range wanted.Users {
		// Coder would accept a suspended user, and then leave them out of the list.
		if user != nil && user.Status != codersdk.UserStatusSuspended {
			want[user.ID.String()] = codersdk.TemplateRole(entries[i].Role)
		}
	}
	return diff(have, want), nil
}

func (e *external) planGroups(ctx context.Context) (grants, error) {
	if e.spec.Groups == nil {
		// A list of users reads like a restriction, but to close the template unasked would lock people out.
		open := slices.ContainsFunc(e.acl.Groups, func(group codersdk.TemplateGroup) bool { return group.IsEveryone() })
		if open && !e.OnlyObserves() {
			e.Waiting = reconciler.Problemf(v1alpha1.ReasonOpenToEveryone, msgOpen, e.template.Name)
		}
		return nil, nil
	}
	known, err := e.knownGroups(ctx)
	if err != nil {
		return nil, err
	}

	have, want := grants{}, grants{}
	for _, group := range e.acl.Groups {
		have[group.ID.String()] = group.Role
	}
	var missing []string
	for _, entry := range *e.spec.Groups {
		group := findGroup(known, entry.Group)
		if group == nil {
			missing = append(missing, entry.Group)
			continue
		}
		if want[group.ID.String()] != "" {
			return nil, reconciler.Problemf(v1alpha1.ReasonInvalid, msgTwice, group.Name)
		}
		want[group.ID.String()] = codersdk.TemplateRole(entry.Role)
	}
	if len(missing) > 0 {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoGroups, licensed.ForMessage(missing))
	}
	return diff(have, want), nil
}

// knownGroups returns the groups among which to look for the spec's. The organization's list has every group's members,
// so it is read only if the spec names a group that has no access yet.
func (e *external) knownGroups(ctx context.Context) ([]codersdk.Group, error) {
	var withAccess []codersdk.Group
	for _, group := range e.acl.Groups {
		withAccess = append(withAccess, group.Group)
	}
	isNew := func(entry v1alpha1.GroupGrant) bool { return findGroup(withAccess, entry.Group) == nil }
	if !slices.ContainsFunc(*e.spec.Groups, isNew) {
		return withAccess, nil
	}
	all, err := e.Coder.GroupsByOrganization(ctx, e.template.OrganizationID)
	return all, reconciler.Wrap(err, "list the groups")
}

func findGroup(groups []codersdk.Group, nameOrID string) *codersdk.Group {
	for i := range groups {
		if groups[i].Name == nameOrID || groups[i].ID.String() == nameOrID {
			return &groups[i]
		}
	}
	return nil
}
