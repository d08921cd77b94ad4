// Package workspaceaccess composes a CoderWorkspaceAccess.
package workspaceaccess

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

type (
	input  = plan.Input[v1alpha1.CoderWorkspaceAccessSpec]
	status = v1alpha1.CoderWorkspaceAccessStatus
)

// Compose returns the plan of a Role and its binding. It reads nothing in the other namespace, which
// this one's users may not see.
func Compose(o *observed.State, in input, _ status) (*plan.Plan, error) {
	s, err := newSpec(in)
	if err != nil {
		return nil, err
	}
	f, rules := rbac.Observe(o, s), policy.Observe(o)
	d := rbac.Decide(s, f)
	if err := rules.Rules("spec.extraRules", s.Rights.ExtraRules, f.Granted); err != nil {
		return nil, err
	}
	p := plan.New(o.Compare(rbac.Build(s, d)), rules.Report())
	account := s.Namespace + "/" + s.ServiceAccount
	return p.With(status{Status: p.Summary(in.Composite, false), ServiceAccount: account}), nil
}

func newSpec(in input) (*rbac.Spec, error) {
	s := in.Spec
	ref, role, field := s.ControlPlaneRef, workload.Server, "spec.controlPlaneRef"
	if ref == nil {
		ref, role, field = s.ProvisionerRef, workload.Provisioner, "spec.provisionerRef"
	}
	if check.Count(s.ControlPlaneRef != nil, s.ProvisionerRef != nil) != 1 {
		return nil, plan.Invalid("spec", "set exactly one of controlPlaneRef and provisionerRef")
	}
	c := &check.Checker{}
	c.Name(field+".name", ref.Name)
	c.Name(field+".namespace", v1alpha1.ObjectName(ref.Namespace))
	rbac.ValidateRules(c, "spec.extraRules", s.ExtraRules)
	if err := c.Err(); err != nil {
		return nil, plan.Refuse(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return &rbac.Spec{
		Meta: in.Composite.Meta(names.Object(in.Composite.Name+"-access"), nil, nil), Rights: s.WorkspaceRights,
		Namespace: ref.Namespace, ServiceAccount: cmp.Or(string(s.ServiceAccountName), role.Name(string(ref.Name))),
	}, nil
}
