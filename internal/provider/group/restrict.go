package group

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// restricts reports whether the spec may remove a member whom the status shows. It can't compare the two lists, since
// the status has names where the spec may have IDs or references.
func restricts(mg reconciler.Managed) bool {
	cr := mg.(*v1alpha1.Group)
	return cr.Spec.ForProvider.Members != nil && len(cr.Status.AtProvider.Members) > 0
}

// Restrict removes the members whom the resource has seen and doesn't list.
func (e *external) Restrict(ctx context.Context, last *v1alpha1.Group) error {
	var remove []string
	for _, user := range e.group.Members {
		unlisted := slices.Contains(e.members.remove, user.ID.String())
		seen := slices.Contains(last.Status.AtProvider.Members, user.Username)
		if unlisted && seen {
			remove = append(remove, user.ID.String())
		}
	}
	if len(remove) == 0 {
		return nil
	}
	_, err := e.Coder.PatchGroup(ctx, e.group.ID, codersdk.PatchGroupRequest{RemoveUsers: remove})
	return reconciler.Wrap(err, "remove members")
}
