package rbac

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// Review looks for mistakes in a workload's rbac field.
func Review(review *check.Review, spec *v1alpha1.RBAC) {
	if spec != nil {
		ReviewRules(review, "spec.rbac.extraRules", spec.ExtraRules)
	}
}

// knownVerbs are those that Kubernetes asks about. An extension may ask about any other, so that is only a doubt.
var knownVerbs = strings.Fields(`* get list watch create update patch delete deletecollection
	use bind escalate impersonate approve sign attest proxy`)

// ReviewRules names what a Role takes, and that grants nothing.
func ReviewRules(review *check.Review, field string, rules []rbacv1.PolicyRule) {
	for i, rule := range rules {
		item := check.Item(field, i)
		for _, group := range rule.APIGroups {
			if group == "core" || group == "v1" || strings.Contains(group, "/") {
				review.Doubt(item+".apiGroups", `%.64q is no group: leave the version out, and write "" for the core group`, group)
			}
		}
		for _, resource := range rule.Resources {
			if resource != strings.ToLower(resource) {
				review.Doubt(item+".resources", "%.64q is no resource: write its plural in lower case, such as services", resource)
			}
		}
		for _, verb := range rule.Verbs {
			if !slices.Contains(knownVerbs, verb) {
				review.Doubt(item+".verbs", "%.64q grants nothing: use get, list, watch, create, update, patch or delete", verb)
			}
		}
	}
}
