// Package workspaceaccess composes a CoderWorkspaceAccess: a Role in the composite's namespace, and its binding to the
// ServiceAccount of a server or a provisioner in another. The package rbac has all the stages, so this is one file.
package workspaceaccess

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/validation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

type (
	input  = plan.Input[v1alpha1.CoderWorkspaceAccessSpec]
	status = v1alpha1.CoderWorkspaceAccessStatus
)

const fieldExtraRules = "spec.extraRules"

// Compose returns the plan of a Role and its binding. It reads nothing in the other namespace, which
// this one's users may not see.
func Compose(state *observed.State, in input, _ status) (*plan.Plan, error) {
	if err := validate(&in); err != nil {
		return nil, err
	}
	spec := newSpec(in)
	facts := rbac.Observe(state, spec)
	rules := policy.Observe(state)

	if err := rules.Rules(fieldExtraRules, spec.Rights.ExtraRules, facts.Granted); err != nil {
		return nil, err
	}
	review := &check.Review{}
	rbac.ReviewRules(review, fieldExtraRules, spec.Rights.ExtraRules)
	warnings, err := validation.Judge(in.Composite, review, false)
	if err != nil {
		return nil, err
	}
	decision := rbac.Decide(spec, facts)
	objects := state.Compare(rbac.Build(spec, decision))

	result := plan.New(objects, rules.Report())
	result.Warn(warnings...)
	account := spec.Namespace + "/" + spec.ServiceAccount
	return result.With(status{Status: result.Summary(in.Composite, false), ServiceAccount: account}), nil
}

func validate(in *input) error {
	spec := &in.Spec
	return validation.Validate(in, func(checker *check.Checker) {
		rbac.ValidateRules(checker, fieldExtraRules, spec.ExtraRules)
	})
}

// newSpec needs a valid spec, which has exactly one of the two references.
func newSpec(in input) *rbac.Spec {
	ref := in.Spec.ControlPlaneRef
	role := workload.Server
	if ref == nil {
		ref = in.Spec.ProvisionerRef
		role = workload.Provisioner
	}
	return &rbac.Spec{
		Meta:           in.Composite.Meta(names.Object(in.Composite.Name+"-access"), nil, nil),
		Rights:         in.Spec.WorkspaceRights,
		Namespace:      ref.Namespace,
		ServiceAccount: cmp.Or(string(in.Spec.ServiceAccountName), role.Name(string(ref.Name))),
	}
}
