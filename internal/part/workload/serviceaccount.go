package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

const keyServiceAccount = plan.KeyPrefix + "service-account-"

var serviceAccounts = plan.NewKind[corev1.ServiceAccount]("v1", "ServiceAccount")

// ServiceAccountTaken reports whether the ServiceAccount that we should make is someone else's.
func (w *Workload) ServiceAccountTaken() bool {
	return w.OwnsServiceAccount() && serviceAccounts.Taken(w.Plan, w.ServiceAccountName())
}

// ServiceAccountName returns the name that the pods run as.
func (w *Workload) ServiceAccountName() string {
	return cmp.Or(string(w.serviceAccount().Name), w.DeploymentName)
}

// OwnsServiceAccount reports whether the ServiceAccount is ours to make.
func (w *Workload) OwnsServiceAccount() bool {
	return !ptr.Deref(w.serviceAccount().DisableCreate, false)
}

func (w *Workload) serviceAccount() v1alpha1.ServiceAccount {
	return ptr.Deref(w.spec.ServiceAccount, v1alpha1.ServiceAccount{})
}

func (w *Workload) putServiceAccount() {
	if sa, name := w.serviceAccount(), w.ServiceAccountName(); w.OwnsServiceAccount() {
		w.Put(keyServiceAccount+name, &corev1.ServiceAccount{
			TypeMeta:   serviceAccounts.TypeMeta,
			ObjectMeta: w.Meta(name, sa.Labels, sa.Annotations),
		})
	}
	// Pods lose their API access with their ServiceAccount, so an earlier one stays while they use it.
	if w.Running() {
		w.Keep(keyServiceAccount + w.Existing.Spec.Template.Spec.ServiceAccountName)
		if !w.replaced() {
			w.KeepAll(keyServiceAccount)
		}
	}
}
