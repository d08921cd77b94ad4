package templateacl

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// restricts can't compare the lists, since the status has names where the spec may have IDs or references.
func restricts(mg reconciler.Managed) bool {
	cr := mg.(*v1alpha1.TemplateACL)
	spec, seen := cr.Spec.ForProvider, cr.Status.AtProvider
	return spec.Users != nil && len(seen.Users) > 0 || spec.Groups != nil && len(seen.Groups) > 0
}

// Restrict makes those of the planned changes that remove or lower a grant which the resource has seen.
func (e *external) Restrict(ctx context.Context, last *v1alpha1.TemplateACL) error {
	seen := last.Status.AtProvider
	users, groups := grants{}, grants{}
	for _, u := range e.acl.Users {
		role, changes := e.changes.UserPerms[u.ID.String()]
		if changes && role != codersdk.TemplateRoleAdmin && shows(seen.Users, u.Username, u.Role) {
			users[u.ID.String()] = role
		}
	}
	for _, g := range e.acl.Groups {
		role, changes := e.changes.GroupPerms[g.ID.String()]
		if changes && role != codersdk.TemplateRoleAdmin && shows(seen.Groups, g.Name, g.Role) {
			groups[g.ID.String()] = role
		}
	}
	if len(users)+len(groups) == 0 {
		return nil
	}
	err := e.Coder.UpdateTemplateACL(ctx, e.template.ID, codersdk.UpdateTemplateACL{UserPerms: users, GroupPerms: groups})
	return reconciler.Wrap(err, "edit the access list")
}

func shows(seen []v1alpha1.ObservedGrant, name string, role codersdk.TemplateRole) bool {
	return slices.Contains(seen, v1alpha1.ObservedGrant{Name: name, Role: string(role)})
}
