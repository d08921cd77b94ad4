package workload

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

func serviceAccount(spec Spec) plan.Desired {
	return plan.Desired{Key: keyServiceAccount + spec.ServiceAccountName(), Object: &corev1.ServiceAccount{
		TypeMeta:   k8s.ServiceAccounts.TypeMeta,
		ObjectMeta: spec.Meta(spec.ServiceAccountName(), spec.account().Labels, spec.account().Annotations),
	}}
}
