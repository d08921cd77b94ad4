package group

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// restricts can't compare the lists, since the status has names where the spec may have IDs or references.
func restricts(mg reconciler.Managed) bool {
	cr := mg.(*v1alpha1.Group)
	return cr.Spec.ForProvider.Members != nil && len(cr.Status.AtProvider.Members) > 0
}

// Restrict removes the members whom the resource has seen and doesn't list.
func (e *external) Restrict(ctx context.Context, last *v1alpha1.Group) error {
	var remove []string
	for _, u := range e.group.Members {
		if slices.Contains(e.remove, u.ID.String()) && slices.Contains(last.Status.AtProvider.Members, u.Username) {
			remove = append(remove, u.ID.String())
		}
	}
	if len(remove) == 0 {
		return nil
	}
	_, err := e.Coder.PatchGroup(ctx, e.group.ID, codersdk.PatchGroupRequest{RemoveUsers: remove})
	return reconciler.Wrap(err, "remove members")
}
