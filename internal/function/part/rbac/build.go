package rbac

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/plan"
)

const (
	keyRole    = plan.KeyPrefix + "role"
	keyBinding = plan.KeyPrefix + "role-binding"
)

// Build returns the Role and its binding.
func Build(s *Spec, d Decision) []plan.Desired {
	if s == nil && d.Keep {
		return plan.Keep(keyRole, keyBinding)
	}
	if s == nil {
		return nil
	}
	all := []plan.Desired{
		{Key: keyRole, Object: role(s), Withheld: d.WithholdRole},
		{Key: keyBinding, Object: binding(s, d.Subjects), Withheld: d.WithholdBinding, Obstacle: d.Obstacle},
	}
	if d.WithholdRole {
		return append(all, plan.Keep(keyRole, keyBinding)...) // Pods under an earlier name keep their rights.
	}
	return all
}

func role(s *Spec) *rbacv1.Role {
	verbs := []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: verbs},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: verbs},
		{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: verbs},
	}
	if !ptr.Deref(s.Rights.EnableDeployments, true) {
		rules = rules[:2]
	}
	r := &rbacv1.Role{TypeMeta: roles.TypeMeta, ObjectMeta: s.Meta, Rules: slices.Concat(rules, s.Rights.ExtraRules)}
	r.Name = s.roleRef().Name
	return r
}

func binding(s *Spec, subjects []rbacv1.Subject) *rbacv1.RoleBinding {
	ours := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: s.Namespace, Name: s.ServiceAccount}
	if !slices.Contains(subjects, ours) {
		subjects = append(slices.Clip(subjects), ours)
	}
	return &rbacv1.RoleBinding{
		TypeMeta:   bindings.TypeMeta,
		ObjectMeta: s.Meta,
		RoleRef:    s.roleRef(),
		Subjects:   subjects,
	}
}
