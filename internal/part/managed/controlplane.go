package managed

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

type controlPlane struct {
	metav1.ObjectMeta `json:"metadata"`

	Status v1alpha1.CoderControlPlaneStatus `json:"status"`
}

var controlPlanes = []plan.Kind[controlPlane]{
	plan.NewKind[controlPlane](v1alpha1.APIVersion, v1alpha1.KindControlPlane),
	plan.NewKind[controlPlane](v1alpha1.APIVersion, v1alpha1.KindControlPlane+"Claim"),
}

// ControlPlane returns the status of the control plane or claim that a reference names, or why a
// proxy or a provisioner can't join it. needsOperator is for those that bring no credentials.
func ControlPlane(o *plan.Observed, ref *v1alpha1.Reference, t v1alpha1.ConditionType, needsOperator bool) (v1alpha1.CoderControlPlaneStatus, plan.Condition) {
	var found *controlPlane
	for _, kind := range controlPlanes {
		// If both exist, only the one that got the names has run.
		if cp := kind.Get(o, string(ref.Name)); cp != nil && (found == nil || found.Status.Image == "") {
			found = cp
		}
	}

	unready := func(format string) (v1alpha1.CoderControlPlaneStatus, plan.Condition) {
		return v1alpha1.CoderControlPlaneStatus{}, plan.Unmet(t, v1alpha1.ReasonControlPlaneUnready, format, ref.Name)
	}
	switch {
	case found == nil || found.DeletionTimestamp != nil:
		return unready("Waiting for a CoderControlPlane or claim named %q: create it in this namespace, or correct spec.controlPlaneRef.")
	case found.Status.Database != nil && found.Status.Database.Copy:
		return v1alpha1.CoderControlPlaneStatus{},
			plan.Unmet(t, v1alpha1.ReasonControlPlaneIsCopy, "Control plane %q is a copy: set its spec.database.recovery.promote to true.", ref.Name)
	case found.Status.URL == "" || found.Status.Image == "":
		return unready("Waiting for control plane %q to start: see its conditions.")
	case needsOperator && found.Status.OperatorTokenSecretRef == nil:
		return unready("Waiting for operator access to control plane %q, which needs its spec.bootstrap on: see its conditions.")
	}
	return found.Status, plan.Met(t)
}
