package templateacl

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// restricts reports whether the spec may take away a grant that the status shows. It can't compare the lists, since the
// status has names where the spec may have IDs or references.
func restricts(mg reconciler.Managed) bool {
	cr := mg.(*v1alpha1.TemplateACL)
	mayRemoveUsers := cr.Spec.ForProvider.Users != nil && len(cr.Status.AtProvider.Users) > 0
	mayRemoveGroups := cr.Spec.ForProvider.Groups != nil && len(cr.Status.AtProvider.Groups) > 0
	return mayRemoveUsers || mayRemoveGroups
}

// Restrict applies the part of the patch that removes or lowers a grant which the resource has seen.
func (e *external) Restrict(ctx context.Context, last *v1alpha1.TemplateACL) error {
	seen := last.Status.AtProvider
	patch := codersdk.UpdateTemplateACL{UserPerms: grants{}, GroupPerms: grants{}}
	for _, user := range e.acl.Users {
		id := user.ID.String()
		if lowers(e.patch.UserPerms, id) && wasSeen(seen.Users, user.Username, user.Role) {
			patch.UserPerms[id] = e.patch.UserPerms[id]
		}
	}
	for _, group := range e.acl.Groups {
		id := group.ID.String()
		if lowers(e.patch.GroupPerms, id) && wasSeen(seen.Groups, group.Name, group.Role) {
			patch.GroupPerms[id] = e.patch.GroupPerms[id]
		}
	}
	if isEmpty(patch) {
		return nil
	}
	return reconciler.Wrap(e.Coder.UpdateTemplateACL(ctx, e.template.ID, patch), "edit the access list")
}

// lowers reports whether a patch removes or lowers an existing grant. The only higher role is admin.
func lowers(patch grants, id string) bool {
	role, changes := patch[id]
	return changes && role != codersdk.TemplateRoleAdmin
}

func wasSeen(seen []v1alpha1.ObservedGrant, name string, role codersdk.TemplateRole) bool {
	return slices.Contains(seen, v1alpha1.ObservedGrant{Name: name, Role: string(role)})
}
