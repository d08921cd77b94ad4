// Package policy holds a composite to the rules of the cluster, which no Composition can change.
//
// observe.go reads the rules from an EnvironmentConfig, and policy.go turns a breach into a refusal. The checks are in
// workload.go for images, sizes and template sources, in address.go for Services and public names, and in rbac.go for
// extra rights.
package policy

import (
	"fmt"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

const (
	msgInvalid      = "EnvironmentConfig %s: data: %v: ask the platform team to correct it"
	msgEditsRefused = ". Until then, any edit is refused."
)

// A Policy is the cluster's rules for one namespace. Each check returns a refusal for the first breach, or nil.
type Policy struct {
	rules     input.Policy
	namespace string

	// invalid is set if the rules can't be understood. They are then empty.
	invalid error
	// admitted is true if this very spec passed the rules while they could still be understood.
	admitted bool
}

// Report warns of rules that can't be understood.
func (p Policy) Report() plan.Report {
	if p.invalid == nil {
		return plan.Report{}
	}
	return plan.Report{Warnings: []string{p.invalid.Error() + msgEditsRefused}}
}

// allow is the result of a check that found no breach. Rules that can't be understood might forbid anything, so they
// let nothing new pass.
func (p Policy) allow() error {
	if p.admitted {
		return nil
	}
	return p.invalid
}

// forbid is the result of a check that found a field in breach of a rule. The text follows the name of the rule.
func (p Policy) forbid(rule, field, format string, args ...any) error {
	if p.invalid != nil {
		return p.invalid
	}
	why := fmt.Sprintf(format, args...)
	return plan.Refuse(v1alpha1.ReasonPolicyViolation, "%s: the rule %s of %s %s", field, rule, input.PolicyName, why)
}
