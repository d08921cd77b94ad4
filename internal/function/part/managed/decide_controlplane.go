package managed

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// Join returns the status of a control plane, or why a proxy or a provisioner can't join it. needsOperator is for
// those that bring no credentials. If the spec names no control plane, the status is empty and there is no cause.
func (c ControlPlane) Join(needsOperator bool) (v1alpha1.CoderControlPlaneStatus, *plan.Cause) {
	if c.Name == "" {
		return v1alpha1.CoderControlPlaneStatus{}, nil
	}
	if cause := c.whyUnready(needsOperator); cause != nil {
		return v1alpha1.CoderControlPlaneStatus{}, cause
	}
	return *c.Status, nil
}

func (c ControlPlane) whyUnready(needsOperator bool) *plan.Cause {
	status := c.Status
	switch {
	case status == nil:
		return plan.Because(v1alpha1.ReasonControlPlaneUnready, msgControlPlane, c.Name)
	case status.Database != nil && status.Database.Copy:
		return plan.Because(v1alpha1.ReasonControlPlaneIsCopy, msgCopy, c.Name)
	case status.URL == "" || status.Image == "":
		return plan.Because(v1alpha1.ReasonControlPlaneUnready, msgStarting, c.Name)
	case needsOperator && status.OperatorTokenSecretRef == nil:
		return plan.Because(v1alpha1.ReasonControlPlaneUnready, msgNoOperator, c.Name)
	}
	return nil
}

// Image returns that of a proxy or a provisioner. Unless its spec names one, it follows the server's. statusImage is
// the one in its own status, which counts if the Deployment is gone.
func (c ControlPlane) Image(spec workload.Spec, facts *workload.Facts, serverImage, statusImage string) string {
	// The server goes first, so pods that run keep their image until its new version serves.
	if c.Upgrading && facts.EverUnpaused() {
		serverImage = facts.CurrentImage
	}
	return cmp.Or(spec.Image, serverImage, facts.LastImage, statusImage, facts.DefaultImage())
}
