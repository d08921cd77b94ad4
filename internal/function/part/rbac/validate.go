package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// Validate checks a workload's rbac field.
func Validate(c *check.Checker, r *v1alpha1.RBAC) {
	if r == nil {
		return
	}
	c.That(len(r.WorkspaceNamespaces) == 0, "spec.rbac.workspaceNamespaces", "a namespace must open itself to "+
		"workspaces: remove this field, and apply a CoderWorkspaceAccess in each of those namespaces")
	ValidateRules(c, "spec.rbac.extraRules", r.ExtraRules)
}

// ValidateRules checks extra rules for a Role.
func ValidateRules(c *check.Checker, field string, rules []rbacv1.PolicyRule) {
	for i, r := range rules {
		c.That(len(r.APIGroups) > 0 && len(r.Resources) > 0 && len(r.Verbs) > 0 && len(r.NonResourceURLs) == 0,
			check.Item(field, i), "give apiGroups, resources and verbs, and no nonResourceURLs")
		// Policy is checked for every combination.
		c.That(float64(len(r.APIGroups)*len(r.Resources))*float64(len(r.Verbs)*max(1, len(r.ResourceNames))) <= 4096,
			check.Item(field, i), "combines more than 4096 groups, resources, verbs and names: split or shorten it")
	}
}
