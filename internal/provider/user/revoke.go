package user

import (
	"context"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Delete suspends an account that Coder won't delete, since its workspaces must not keep its access alive.
func (e *external) Delete(ctx context.Context, _ *v1alpha1.User) (managed.ExternalDelete, error) {
	err := e.Coder.DeleteUser(ctx, e.user.ID)
	if !coder.Is(err, coder.InUse) {
		return managed.ExternalDelete{}, reconciler.Wrap(err, "delete the user")
	}
	// Coder won't suspend an owner.
	roles := slices.DeleteFunc(e.roles(), func(role string) bool { return role == codersdk.RoleOwner })
	if err := e.reduce(ctx, roles, true); err != nil {
		return managed.ExternalDelete{}, err
	}
	return managed.ExternalDelete{}, reconciler.Problemf(v1alpha1.ReasonInUse, msgInUse, e.user.Username)
}

// takeAwayOnly applies the part of a spec that takes access away, which a role that Coder refuses must not hold up.
func (e *external) takeAwayOnly(ctx context.Context) error {
	roles := reconciler.RemainingRoles(e.roles(), e.roles(), *e.spec.Roles)
	return e.reduce(ctx, roles, ptr.Deref(e.spec.Suspended, false))
}

// restricts reports whether the spec takes away a role, or the right to sign in, that the account was last seen with.
func restricts(mg reconciler.Managed) bool {
	cr := mg.(*v1alpha1.User)
	seen := cr.Status.AtProvider.Roles
	return len(rolesLeft(cr, seen)) < len(seen) || awaitsSuspension(cr)
}

// Restrict is for an account that stays in Coder, such as that of someone who was taken off a control plane's
// administrators just before the control plane was deleted.
func (e *external) Restrict(ctx context.Context, last *v1alpha1.User) error {
	return e.reduce(ctx, rolesLeft(last, e.roles()), awaitsSuspension(last))
}

// rolesLeft returns the roles in have, without those that the resource's status shows and its spec doesn't want.
func rolesLeft(cr *v1alpha1.User, have []string) []string {
	seen := cr.Status.AtProvider.Roles
	return reconciler.RemainingRoles(have, seen, ptr.Deref(cr.Spec.ForProvider.Roles, seen))
}

// awaitsSuspension reports whether the spec asks for a suspension that the status doesn't show yet.
func awaitsSuspension(cr *v1alpha1.User) bool {
	wanted := ptr.Deref(cr.Spec.ForProvider.Suspended, false)
	return wanted && cr.Status.AtProvider.Status != string(codersdk.UserStatusSuspended)
}

// reduce leaves the account with those of its roles, and suspends it if asked to.
func (e *external) reduce(ctx context.Context, roles []string, suspend bool) error {
	id := e.user.ID.String()
	if !slices.Equal(roles, e.roles()) {
		if _, err := e.Coder.UpdateUserRoles(ctx, id, codersdk.UpdateRoles{Roles: roles}); err != nil {
			return reconciler.Wrap(err, "take roles away")
		}
	}
	if !suspend || e.user.Status == codersdk.UserStatusSuspended {
		return nil
	}
	_, err := e.Coder.UpdateUserStatus(ctx, id, codersdk.UserStatusSuspended)
	return reconciler.Wrap(err, "suspend the user")
}
