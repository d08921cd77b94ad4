package templateacl

import (
	"context"
	"maps"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/licensed"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// grants are roles by the ID of a user or a group.
type grants = map[string]codersdk.TemplateRole

// changes returns the patch that turns one list into another.
func changes(have, want grants) grants {
	patch := maps.Clone(want)
	for id, role := range have {
		if wanted, listed := want[id]; !listed {
			patch[id] = codersdk.TemplateRoleDeleted
		} else if wanted == role {
			delete(patch, id)
		}
	}
	return patch
}

func (e *external) planUsers(ctx context.Context) error {
	if e.spec.Users == nil {
		return nil
	}
	list, have, want := licensed.List{Field: "users", Within: e.template.OrganizationID}, grants{}, grants{}
	for _, grant := range *e.spec.Users {
		list.Members = append(list.Members, grant.Member)
	}
	for _, u := range e.acl.Users {
		list.Present, have[u.ID.String()] = append(list.Present, u.ReducedUser), u.Role
	}
	users, err := list.Resolve(ctx, e.Scope)
	for _, u := range e.acl.Users {
		if list.Spares(u.Username) {
			want[u.ID.String()] = u.Role
		}
	}
	for i, u := range users {
		// Coder would accept a suspended user, and then leave them out of the list.
		if u != nil && u.Status != codersdk.UserStatusSuspended {
			want[u.ID.String()] = codersdk.TemplateRole((*e.spec.Users)[i].Role)
		}
	}
	e.changes.UserPerms = changes(have, want)
	return err
}

func (e *external) openToEveryone() bool {
	return slices.ContainsFunc(e.acl.Groups, func(g codersdk.TemplateGroup) bool { return g.IsEveryone() })
}

func (e *external) planGroups(ctx context.Context) (err error) {
	if e.spec.Groups == nil {
		// A list of users reads like a restriction, but to close the template unasked would lock people out.
		if e.openToEveryone() && !e.OnlyObserves() {
			e.Waiting = reconciler.Problemf(v1alpha1.ReasonOpenToEveryone, msgOpen, e.template.Name)
		}
		return nil
	}
	var known []codersdk.Group
	have, want := grants{}, grants{}
	for _, g := range e.acl.Groups {
		known, have[g.ID.String()] = append(known, g.Group), g.Role
	}
	index := func(grant v1alpha1.GroupGrant) int {
		return slices.IndexFunc(known, func(g codersdk.Group) bool {
			return g.Name == grant.Group || g.ID.String() == grant.Group
		})
	}
	// The organization's list has every group's members, so it is read only for a group that has no access yet.
	if slices.ContainsFunc(*e.spec.Groups, func(grant v1alpha1.GroupGrant) bool { return index(grant) < 0 }) {
		if known, err = e.Coder.GroupsByOrganization(ctx, e.template.OrganizationID); err != nil {
			return reconciler.Wrap(err, "list the groups")
		}
	}
	var missing []string
	for _, grant := range *e.spec.Groups {
		switch i := index(grant); {
		case i < 0:
			missing = append(missing, grant.Group)
		case want[known[i].ID.String()] != "":
			return reconciler.Problemf(v1alpha1.ReasonInvalid, msgTwice, known[i].Name)
		default:
			want[known[i].ID.String()] = codersdk.TemplateRole(grant.Role)
		}
	}
	if len(missing) > 0 {
		e.Waiting = reconciler.Problemf(v1alpha1.ReasonInputMissing, msgNoGroups, licensed.Some(missing))
	}
	e.changes.GroupPerms = changes(have, want)
	return nil
}
