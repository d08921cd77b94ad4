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
func Build(spec *Spec, decision Decision) []plan.Desired {
	if spec == nil && decision.Keep {
		return plan.Keep(keyRole, keyBinding)
	}
	if spec == nil {
		return nil
	}
	all := []plan.Desired{
		{Key: keyRole, Object: role(spec), Withheld: decision.WithholdRole},
		{
			Key:      keyBinding,
			Object:   binding(spec, decision.Subjects),
			Withheld: decision.WithholdBinding,
			Obstacle: decision.Obstacle,
		},
	}
	if decision.WithholdRole {
		// The new ServiceAccount is someone else's, so the pods go on under their earlier one, and keep its rights.
		return append(all, plan.Keep(keyRole, keyBinding)...)
	}
	return all
}

func role(spec *Spec) *rbacv1.Role {
	verbs := []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: verbs},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: verbs},
	}
	if ptr.Deref(spec.Rights.EnableDeployments, true) {
		deployments := rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: verbs}
		rules = append(rules, deployments)
	}
	metadata := spec.Meta
	metadata.Name = spec.roleRef().Name
	return &rbacv1.Role{TypeMeta: roles.TypeMeta, ObjectMeta: metadata, Rules: append(rules, spec.Rights.ExtraRules...)}
}

// binding gives the Role to the spec's ServiceAccount, and to the subjects that are kept.
func binding(spec *Spec, kept []rbacv1.Subject) *rbacv1.RoleBinding {
	subjects := slices.Clone(kept)
	ours := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: spec.Namespace, Name: spec.ServiceAccount}
	if !slices.Contains(subjects, ours) {
		subjects = append(subjects, ours)
	}
	return &rbacv1.RoleBinding{
		TypeMeta:   bindings.TypeMeta,
		ObjectMeta: spec.Meta,
		RoleRef:    spec.roleRef(),
		Subjects:   subjects,
	}
}
