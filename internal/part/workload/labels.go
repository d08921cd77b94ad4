package workload

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	labelName     = "app.kubernetes.io/name"
	labelInstance = "app.kubernetes.io/instance"
	// labelDeployment finds a Deployment's pods whatever selector it was adopted with.
	labelDeployment = "coder.com/deployment"
)

// Meta returns the metadata of an object that goes with the Deployment.
func (w *Workload) Meta(name string, labels, annotations map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: plan.Merge(w.identity(), labels), Annotations: annotations}
}

// Selector picks the pods. A Deployment's selector can't change, so an adopted one is kept.
func (w *Workload) Selector() *metav1.LabelSelector {
	if w.Existing != nil && w.Existing.Spec.Selector != nil && len(w.Existing.Spec.Selector.MatchLabels) > 0 {
		return w.Existing.Spec.Selector
	}
	return &metav1.LabelSelector{MatchLabels: w.identity()}
}

func (w *Workload) identity() map[string]string {
	return map[string]string{labelName: w.role.App, labelInstance: names.LabelValue(w.Name)}
}

func (w *Workload) podLabels() map[string]string {
	return plan.Merge(
		map[string]string{plan.LabelPartOf: "coder", plan.LabelManagedBy: plan.ManagedBy},
		w.spec.PodLabels,
		map[string]string{labelDeployment: names.LabelValue(w.DeploymentName)},
		w.Selector().MatchLabels,
	)
}
