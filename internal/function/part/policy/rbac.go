package policy

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

const msgRule = "doesn't allow %v on %v in the API group %q: remove that, or ask the platform team to allow it"

// RBAC checks a workload's rbac field, as Rules does.
func (p Policy) RBAC(spec *v1alpha1.RBAC, granted []rbacv1.PolicyRule) error {
	return p.Rules("spec.rbac.extraRules", ptr.Deref(spec, v1alpha1.RBAC{}).ExtraRules, granted)
}

// Rules checks extra RBAC rules. With no policy, none is allowed. granted are the rules that the Role has now.
func (p Policy) Rules(field string, rules, granted []rbacv1.PolicyRule) error {
	allowed := p.rules.ExtraRules
	// A policy that can't be understood allows only what is granted already. That the spec was admitted earlier is not
	// enough, since a tenant can write the status that says so.
	if p.invalid != nil {
		allowed = granted
	}
	for i, rule := range rules {
		covered, beyond := validation.Covers(allowed, []rbacv1.PolicyRule{rule})
		if !covered {
			first := beyond[0]
			return p.forbid("extraRules", check.Item(field, i), msgRule, first.Verbs, first.Resources, first.APIGroups)
		}
	}
	return p.allow()
}
