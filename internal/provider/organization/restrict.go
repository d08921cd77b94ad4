package organization

import (
	"context"
	"slices"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// restricts reports whether the spec may remove a member or a role that the status shows. It can't compare the two
// lists, since the status has names where the spec may have IDs or references.
func restricts(mg reconciler.Managed) bool {
	return mg.(*v1alpha1.Organization).Spec.ForProvider.Members != nil
}

// Restrict takes away the memberships and the roles that the resource has seen and doesn't list.
func (e *external) Restrict(ctx context.Context, last *v1alpha1.Organization) error {
	for _, seen := range last.Status.AtProvider.Members {
		i := slices.IndexFunc(e.members, func(m member) bool { return m.Username == seen.User })
		if i < 0 {
			continue
		}
		if err := e.restrictMember(ctx, e.members[i], seen.Roles); err != nil {
			return err
		}
	}
	return nil
}

func (e *external) restrictMember(ctx context.Context, m member, seenRoles []string) error {
	if slices.Contains(e.changes.remove, m.UserID) {
		return e.removeMember(ctx, m.UserID)
	}
	i := slices.IndexFunc(e.changes.roles, func(change roleChange) bool { return change.user == m.UserID })
	if i < 0 {
		return nil
	}
	remaining := reconciler.RemainingRoles(rolesOf(m), seenRoles, e.changes.roles[i].roles)
	if slices.Equal(remaining, rolesOf(m)) {
		return nil
	}
	return e.setRoles(ctx, m.UserID, remaining)
}
