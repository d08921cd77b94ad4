package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Facts are what stands in the way of a grant.
type Facts struct {
	ServiceAccountTaken, RoleTaken bool
	// RoleMissing is true until our Role has been applied.
	RoleMissing bool
	// Granted are the rules of our Role.
	Granted []rbacv1.PolicyRule
	// BoundRole is that of the binding, if that exists and is ours or may become so.
	BoundRole *rbacv1.RoleRef
	// Subjects are those of that binding.
	Subjects []rbacv1.Subject
}

// Observe gathers the facts of a grant.
func Observe(o *observed.State, s *Spec) (f Facts) {
	if s == nil {
		return f
	}
	f.ServiceAccountTaken = s.OwnsServiceAccount && o.Existing(k8s.ServiceAccounts.TypeMeta, s.ServiceAccount).Taken()
	role, existing := observed.Ours(o, roles, s.roleRef().Name)
	if f.RoleTaken, f.RoleMissing = existing.Taken(), role == nil; role != nil {
		f.Granted = role.Rules
	}
	if b, _ := observed.Ours(o, bindings, s.Meta.Name); b != nil {
		f.BoundRole, f.Subjects = &b.RoleRef, b.Subjects
	}
	return f
}
