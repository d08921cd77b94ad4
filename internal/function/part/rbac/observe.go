package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Facts are what the cluster has under the names that a grant needs.
type Facts struct {
	// ServiceAccountTaken and RoleTaken are true if an object of that name is someone else's.
	ServiceAccountTaken, RoleTaken bool
	// RoleMissing is true until our Role has been applied.
	RoleMissing bool
	// Granted are the rules that our Role has in the cluster.
	Granted []rbacv1.PolicyRule
	// BoundRole is the role that the RoleBinding refers to. It is nil unless the binding is ours or may become so.
	BoundRole *rbacv1.RoleRef
	// Subjects are the accounts that the RoleBinding names.
	Subjects []rbacv1.Subject
}

// Observe gathers the facts of a grant.
func Observe(state *observed.State, spec *Spec) Facts {
	if spec == nil {
		return Facts{}
	}
	accountTaken := spec.OwnsServiceAccount && state.Existing(k8s.ServiceAccounts.TypeMeta, spec.ServiceAccount).Taken()
	role, existingRole := observed.Ours(state, roles, spec.roleRef().Name)
	binding, _ := observed.Ours(state, bindings, spec.Meta.Name)

	facts := Facts{ServiceAccountTaken: accountTaken, RoleTaken: existingRole.Taken(), RoleMissing: role == nil}
	if role != nil {
		facts.Granted = role.Rules
	}
	if binding != nil {
		facts.BoundRole = &binding.RoleRef
		facts.Subjects = binding.Subjects
	}
	return facts
}
