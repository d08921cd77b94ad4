// Package workspaceaccess composes a CoderWorkspaceAccess.
package workspaceaccess

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/rbac"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

type (
	// Input is what was written for a CoderWorkspaceAccess.
	Input = plan.Input[v1alpha1.CoderWorkspaceAccessSpec, Status]
	// Status is what a CoderWorkspaceAccess reports.
	Status = v1alpha1.CoderWorkspaceAccessStatus
)

// Compose fills the plan with a Role and its binding, and returns the status. It reads nothing in
// the other namespace, which this one's users may not see.
func Compose(p *plan.Plan, in *Input) (Status, error) {
	s := &in.Spec
	ref, role, field := s.ControlPlaneRef, workload.Server, "spec.controlPlaneRef"
	if ref == nil {
		ref, role, field = s.ProvisionerRef, workload.Provisioner, "spec.provisionerRef"
	}

	c := &check.Checker{}
	c.That(check.Count(s.ControlPlaneRef != nil, s.ProvisionerRef != nil) == 1, "spec", "set exactly one of controlPlaneRef and provisionerRef")
	if ref != nil {
		c.Name(field+".name", ref.Name)
		c.Name(field+".namespace", v1alpha1.ObjectName(ref.Namespace))
	}
	rbac.ValidateRules(c, "spec.extraRules", s.ExtraRules)
	if err := c.Err(); err != nil {
		return Status{}, err
	}
	rules := policy.Load(p.Observed)
	rules.Rules("spec.extraRules", s.ExtraRules)
	if err := rules.Err(); err != nil {
		return Status{}, err
	}

	p.Adopt = ptr.Deref(s.AdoptExisting, false)
	account := cmp.Or(string(s.ServiceAccountName), role.Name(string(ref.Name)))
	rbac.Grant(p, metav1.ObjectMeta{Name: names.Object(p.Name + "-access")}, ref.Namespace, account, s.WorkspaceRights)
	return Status{Status: p.Summary(false), ServiceAccount: ref.Namespace + "/" + account}, nil
}
