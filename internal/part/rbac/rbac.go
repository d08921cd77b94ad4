// Package rbac grants Coder the rights to run workspaces in a namespace.
package rbac

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyRole    = plan.KeyPrefix + "role"
	keyBinding = plan.KeyPrefix + "role-binding"
)

var (
	roleType = metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "Role"}
	bindings = plan.NewKind[rbacv1.RoleBinding](roleType.APIVersion, "RoleBinding")
	verbs    = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
)

// GrantOwn lets a workload run workspaces in its own namespace, unless the spec says otherwise.
func GrantOwn(w *workload.Workload, spec *v1alpha1.RBAC) {
	r := ptr.Deref(spec, v1alpha1.RBAC{})
	if !ptr.Deref(r.WorkspacePerms, w.OwnsServiceAccount()) {
		return
	}
	if w.ServiceAccountTaken() {
		// It must get no rights, and pods under an earlier name must keep theirs.
		w.Keep(keyRole)
		w.Keep(keyBinding)
		w.Reserve(roleType, roleName(w.DeploymentName))
		w.Reserve(bindings.TypeMeta, w.DeploymentName)
		return
	}
	Grant(w.Plan, w.Meta(w.DeploymentName, nil, nil), w.Namespace, w.ServiceAccountName(), r.WorkspaceRights)
}

// Grant lets a ServiceAccount run workspaces in the composite's namespace. meta is that of the binding.
func Grant(p *plan.Plan, meta metav1.ObjectMeta, namespace, serviceAccount string, rights v1alpha1.WorkspaceRights) {
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: verbs},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: verbs},
	}
	if ptr.Deref(rights.EnableDeployments, true) {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: verbs})
	}

	role := &rbacv1.Role{TypeMeta: roleType, ObjectMeta: meta, Rules: slices.Concat(rules, rights.ExtraRules)}
	role.Name = roleName(meta.Name)
	if p.Put(keyRole, role).Taken {
		p.Reserve(bindings.TypeMeta, meta.Name)
		return // A binding would grant whatever that Role holds.
	}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roleType.Kind, Name: role.Name}
	if b := bindings.Ours(p, meta.Name); b != nil && b.RoleRef != ref {
		// The API server would refuse the adoption, and Crossplane could then no longer observe the composite.
		p.Obstruct("RoleBinding %q is for %s %q, which can't be changed: delete it, or choose another name.", b.Name, b.RoleRef.Kind, b.RoleRef.Name)
		return
	}
	p.Put(keyBinding, &rbacv1.RoleBinding{
		TypeMeta:   bindings.TypeMeta,
		ObjectMeta: meta,
		RoleRef:    ref,
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: serviceAccount}},
	})
}

func roleName(binding string) string { return names.Object(binding + "-workspace-perms") }

// Validate checks a workload's rbac field.
func Validate(c *check.Checker, r *v1alpha1.RBAC) {
	if r == nil {
		return
	}
	c.That(len(r.WorkspaceNamespaces) == 0, "spec.rbac.workspaceNamespaces",
		"a namespace must open itself to workspaces: remove this field, and apply a CoderWorkspaceAccess in each of those namespaces")
	ValidateRules(c, "spec.rbac.extraRules", r.ExtraRules)
}

// ValidateRules checks extra rules for a Role.
func ValidateRules(c *check.Checker, field string, rules []rbacv1.PolicyRule) {
	c.AtMost(field, len(rules), 64)
	for i, r := range rules {
		c.That(len(r.APIGroups) > 0 && len(r.Resources) > 0 && len(r.Verbs) > 0 && len(r.NonResourceURLs) == 0,
			check.Item(field, i), "give apiGroups, resources and verbs, and no nonResourceURLs")
		// Policy is checked for every combination.
		c.That(float64(len(r.APIGroups))*float64(len(r.Resources))*float64(len(r.Verbs))*float64(max(1, len(r.ResourceNames))) <= 4096,
			check.Item(field, i), "combines more than 4096 groups, resources, verbs and names: split or shorten it")
	}
}
