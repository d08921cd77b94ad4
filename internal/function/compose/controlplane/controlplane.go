// Package controlplane composes a CoderControlPlane.
package controlplane

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

type (
	input  = plan.Input[v1alpha1.CoderControlPlaneSpec]
	status = v1alpha1.CoderControlPlaneStatus
)

// Compose returns the plan of a control plane.
func Compose(o *observed.State, in input, last status) (*plan.Plan, error) {
	p, err := compose(o, in, last)
	if err != nil {
		// Whoever has typed the removal of a route or an administrator must not take it for done.
		return nil, plan.StillOpen(err, withdraw(newSpec(in), observeAccess(o)).open())
	}
	return p, nil
}

func compose(o *observed.State, in input, last status) (*plan.Plan, error) {
	if err := validate(&in.Spec); err != nil {
		return nil, err
	}
	s, f := observe(o, newSpec(in), last)
	d, err := decide(s, f)
	if err != nil {
		return nil, err
	}
	return report(s, f, d, o.Compare(build(s, d))), nil
}

const (
	keyInitializer = plan.KeyPrefix + "init-"
	keyOperator    = keyInitializer + "operator-access"
	keyFirstUser   = keyInitializer + "first-user"
	keyLicense     = keyInitializer + "license"
	keyAdmin       = keyInitializer + "admin-"
	keyTemplate    = keyInitializer + "template-"
)

// spec is what was written, and what each part gets of it.
type spec struct {
	*v1alpha1.CoderControlPlaneSpec

	in       input
	workload workload.Spec
	database database.Spec
}

func newSpec(in input) spec {
	w := workload.Server.Spec(in.Composite, &in.Spec.Workload)
	return spec{CoderControlPlaneSpec: &in.Spec, in: in, workload: w, database: database.Spec{
		Database: ptr.Deref(in.Spec.Database, v1alpha1.Database{}),
		Workload: w, Suspended: ptr.Deref(in.Spec.Suspended, false), UserSet: in.UserSet,
		FleetConfirmation: in.Settings.ConfirmUpgrade,
		Isolated:          in.Spec.NetworkPolicy != nil && ptr.Deref(in.Spec.NetworkPolicy.Enabled, false),
	}}
}

// exposure keeps a copy from the public names of its original.
func (s spec) exposure(isCopy bool) exposure.Spec {
	e := exposure.Spec{Address: s.Address, Workload: s.workload, ClusterDomain: s.in.Settings.ClusterDomain}
	if !isCopy {
		e.NeedsPublicURL = !ptr.Deref(s.EnvUseClusterAccessURL, true)
		e.MayClose = !ptr.Deref(s.PublishWithoutOwner, false)
		return e
	}
	e.Expose = nil
	if e.Service != nil { // Annotations may claim the original's DNS name.
		e.Service = &v1alpha1.Service{Type: corev1.ServiceTypeClusterIP, Port: e.Service.Port, Labels: e.Service.Labels}
	}
	return e
}

// rbac keeps a copy from the workspaces of its original.
func (s spec) rbac(isCopy bool) *rbac.Spec {
	if isCopy {
		return nil
	}
	return rbac.For(s.workload, s.RBAC)
}

func (s spec) successor() successor.Spec {
	return successor.Spec{Rollout: ptr.Deref(s.Rollout, v1alpha1.Rollout{}), Workload: s.workload}
}

func (s spec) suspended() bool      { return s.database.Suspended }
func (s spec) replicated() bool     { return ptr.Deref(s.Replicas, 1) > 1 }
func (s spec) hasAdminGroups() bool { return s.Bootstrap.On() && len(s.Bootstrap.AdminGroups) > 0 }
