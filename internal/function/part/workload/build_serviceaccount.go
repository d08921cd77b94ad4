package workload

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

func serviceAccount(s Spec) plan.Desired {
	return plan.Desired{Key: keyServiceAccount + s.ServiceAccountName(), Object: &corev1.ServiceAccount{
		TypeMeta:   k8s.ServiceAccounts.TypeMeta,
		ObjectMeta: s.Meta(s.ServiceAccountName(), s.account().Labels, s.account().Annotations),
	}}
}
