package controlplane

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/exposure"
	"github.com/coderplane/coderplane/internal/plan"
)

// noteOpen on the Service names the database for which Coder has been let out.
const noteOpen = "coder.com/open-for"

// gate returns why nothing may be reachable from outside, or nil. Until an owner exists in this
// database, the first visitor of /setup would become one.
func (c *controlPlane) gate() *plan.Condition {
	if !c.spec.Bootstrap.On() || c.opened() {
		return nil
	}
	return ptr.To(plan.Unmet(v1alpha1.TypeExposed, v1alpha1.ReasonWaitingForOwner,
		"Coder isn't reachable from outside until it has an owner: see the condition Initialized."))
}

// opened reports whether an owner exists, or Coder was reachable already and must stay so.
func (c *controlPlane) opened() bool {
	if c.db.ID == "" {
		return false
	}
	if operator := c.operator(); operator != nil {
		ready := operator.GetCondition("Ready")
		if done(operator) || ready.Status == "True" || ready.Reason == provider.ReasonOwnerExists {
			return true
		}
	}
	if s := plan.Services.Ours(c.Plan, exposure.ServiceName(c.Workload)); s != nil && s.Annotations[noteOpen] == string(c.db.ID) {
		return true
	}
	return c.Inherited() && c.Foreign() != nil && c.db.InUse()
}

func (c *controlPlane) noteGate(exposed *exposure.Exposure) {
	open := c.db.InUse() && exposed.Outward()
	if c.spec.Bootstrap.On() {
		open = c.opened()
	}
	if open {
		exposed.Service.Note(noteOpen, string(c.db.ID))
	}
}
