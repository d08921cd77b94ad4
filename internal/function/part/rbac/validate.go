package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// maxCombinations bounds the function's work, since the policy is checked for every combination in a rule.
const maxCombinations = 4096

// Validate checks what the schema of a workload's rbac field doesn't.
func Validate(checker *check.Checker, spec *v1alpha1.RBAC) {
	if spec != nil {
		ValidateRules(checker, "spec.rbac.extraRules", spec.ExtraRules)
	}
}

// ValidateRules refuses extra rules that a Role can't hold, or that are too large to check.
func ValidateRules(checker *check.Checker, field string, rules []rbacv1.PolicyRule) {
	for i, rule := range rules {
		item := check.Item(field, i)
		complete := len(rule.APIGroups) > 0 && len(rule.Resources) > 0 && len(rule.Verbs) > 0
		checker.That(complete && len(rule.NonResourceURLs) == 0, item,
			"give apiGroups, resources and verbs, and no nonResourceURLs")
		checker.That(combinations(rule) <= maxCombinations, item,
			"combines more than %d groups, resources, verbs and names: split or shorten it", maxCombinations)
	}
}

// combinations is a float, since the product of four lengths may overflow an integer.
func combinations(rule rbacv1.PolicyRule) float64 {
	names := max(1, len(rule.ResourceNames))
	return float64(len(rule.APIGroups)) * float64(len(rule.Resources)) * float64(len(rule.Verbs)) * float64(names)
}
