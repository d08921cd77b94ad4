// Package controlplane composes a CoderControlPlane.
package controlplane

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/database"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/exposure"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/rbac"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

type (
	// Input is what was written for a control plane.
	Input = plan.Input[v1alpha1.CoderControlPlaneSpec, Status]
	// Status is what a control plane reports.
	Status = v1alpha1.CoderControlPlaneStatus
)

type controlPlane struct {
	*workload.Workload

	in     *Input
	spec   *v1alpha1.CoderControlPlaneSpec
	db     *database.Database
	status Status
}

// Compose fills the plan of a control plane, and returns its status.
func Compose(p *plan.Plan, in *Input) (Status, error) {
	if err := validate(&in.Spec); err != nil {
		return Status{}, err
	}
	rules := policy.Load(p.Observed)
	c := &controlPlane{Workload: workload.New(p, workload.Server, &in.Spec.Workload), in: in, spec: &in.Spec}

	if cause, blind := c.Blind(); blind && c.Running() {
		return c.halt(cause), nil
	}
	var err error
	c.db, err = database.Compose(c.Workload, c.spec.Database, database.Options{
		Policy:    rules,
		LastID:    ptr.Deref(in.Last.Database, v1alpha1.DatabaseStatus{}).ID,
		UserSet:   in.UserSet,
		Suspended: c.suspended(),
	})
	if halt := (*database.Halt)(nil); errors.As(err, &halt) {
		if halt.Stop {
			c.Stop()
		}
		return c.halt(halt.Condition), nil
	}
	if err != nil {
		return Status{}, err
	}
	if err := c.compose(rules); err != nil {
		return Status{}, err
	}
	return c.status, nil
}

func (c *controlPlane) compose(rules *policy.Policy) error {
	upgrade, err := c.planVersion()
	if err != nil {
		return err
	}
	address := c.confineCopy()
	exposed, err := exposure.Compose(c.Workload, address, exposure.Options{
		ClusterDomain:  c.in.Settings.ClusterDomain,
		Closed:         c.gate(),
		NeedsPublicURL: !ptr.Deref(c.spec.EnvUseClusterAccessURL, true) && !c.db.Status.Copy,
	})
	if err != nil {
		return err
	}
	c.noteGate(exposed)
	c.status.AddressStatus = exposed.Status

	rules.Workload(&c.spec.Workload, c.Image)
	rules.Address(&c.spec.Address, exposed.Hosts)
	rules.RBAC(c.spec.RBAC)
	if err := rules.Err(); err != nil {
		return err
	}

	if err := c.configureSignOn(); err != nil {
		return err
	}
	if !c.db.Status.Copy {
		rbac.GrantOwn(c.Workload, c.spec.RBAC)
	}
	c.scale()
	// An unlicensed replica must never overlap with its successor, nor pods on two databases with each other.
	alone := ptr.Deref(c.spec.Replicas, 1) < 2 && !c.entitled(featureHighAvailability)
	c.Recreate = c.Recreate || alone || c.db.Moving()

	c.initialize(exposed)
	c.holdPasswordAuth()
	upgrade.report(c.Finish())
	c.advise()
	c.db.Remember()
	c.summarize()
	return nil
}

// halt leaves everything as it is, unless the user wants Coder stopped, and reports why.
func (c *controlPlane) halt(cause plan.Condition) Status {
	if c.suspended() {
		c.Stop()
	}
	database.KeepData(c.Plan, c.spec.Database)
	c.Freeze(cause)
	s := c.in.Last
	s.WorkloadStatus = c.Status()
	s.Phase = v1alpha1.PhaseDegraded
	return s
}

func (c *controlPlane) suspended() bool { return ptr.Deref(c.spec.Suspended, false) }

// scale stops a server that is suspended, or that would find another database at its old address.
// A stopped server starts again only once its database serves, and its earlier pods have ended.
func (c *controlPlane) scale() {
	c.StopIfHeld = c.db.Replaces()
	switch {
	case c.suspended():
		c.Replicas = 0
		c.Idle = plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonSuspended, "Coder is suspended: set spec.suspended to false to resume.")
	case c.Running() && !c.db.Up:
		c.StayDown(plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonWaiting, "Waiting for the database: see the condition DatabaseReady."))
	case c.Draining():
		c.StayDown(plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonWaiting, "Waiting for earlier pods to finish their builds and end."))
	}
}

// confineCopy keeps an unpromoted copy from the original's workspaces and its public names. It
// returns the address that is left.
func (c *controlPlane) confineCopy() *v1alpha1.Address {
	if !c.db.Status.Copy {
		return &c.spec.Address
	}
	c.Env.Force(env.Text(env.ProvisionerDaemons, "0"))
	c.NoAPIAccess = true
	c.Warn("This is a copy, with no provisioner, workspace rights or routes: set spec.database.recovery.promote to true once the original is gone for good.")

	address := c.spec.Address
	address.Expose = nil
	if address.Service != nil {
		// Annotations may claim the original's DNS name.
		address.Service = &v1alpha1.Service{Type: corev1.ServiceTypeClusterIP, Port: address.Service.Port, Labels: address.Service.Labels}
	}
	return &address
}

func (c *controlPlane) summarize() {
	c.status.WorkloadStatus = c.Status()
	if c.suspended() {
		c.status.Phase = v1alpha1.PhaseSuspended
	}
	if c.db.Status != (v1alpha1.DatabaseStatus{}) {
		c.status.Database = &c.db.Status
	}
}
