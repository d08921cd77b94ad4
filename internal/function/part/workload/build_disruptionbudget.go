package workload

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// disruptionBudget lets a drain take one pod at a time. A pod that isn't ready may always go, or it would block that.
func disruptionBudget(spec Spec, selector *metav1.LabelSelector) plan.Desired {
	return plan.Desired{Key: keyDisruptionBudget, Object: &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: spec.Meta(spec.Name, nil, nil),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   selector,
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}}
}
