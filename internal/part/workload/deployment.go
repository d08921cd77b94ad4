package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyDeployment       = plan.KeyPrefix + "deployment"
	keyDisruptionBudget = plan.KeyPrefix + "disruption-budget"
)

// Finish puts the Deployment and what goes with it, and reports whether it is ready.
func (w *Workload) Finish() bool {
	w.putServiceAccount()
	w.putMetrics()
	w.putDisruptionBudget()

	template := w.podTemplate()
	if w.Obstructed() {
		// The pods might otherwise run as someone else's ServiceAccount, or on someone else's Secret.
		w.Hold(plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonNameTaken, "Waiting for a name that is taken: see the condition ObjectsOwned."))
	}
	strategy, staged := w.strategy()
	// If the first apply of an adoption is refused, Crossplane can no longer observe the composite
	// at all. So that one changes no pod.
	_, composed := w.Composed(keyDeployment)
	staged = staged || w.Inherited() && !composed
	if w.Running() && (w.hold != nil || staged) {
		template = w.Existing.Spec.Template
		if w.StopIfHeld && w.hold != nil && w.Replicas > 0 {
			w.Replicas, w.Idle = 0, w.hold.As(v1alpha1.TypeWorkloadReady)
		}
	}

	d := w.putDeployment(appsv1.DeploymentSpec{
		Replicas:        ptr.To(w.Replicas),
		Selector:        w.Selector(),
		Strategy:        strategy,
		MinReadySeconds: w.role.MinReadySeconds,
		Paused:          w.wait != nil && !w.Running(),
		Template:        template,
	})
	// A new note is a new generation, whose status lags: Ready before that would be taken back.
	noted := w.Existing != nil && w.Existing.Annotations[noteLastImage] == w.LastImage()
	c := w.condition(d.Taken, d.Applied && noted && !staged)
	w.Report(c)
	d.ReadyIf(c.True)
	return c.True
}

// Stop goes with Freeze. It takes the pods away, and leaves the Deployment otherwise as it is.
func (w *Workload) Stop() {
	if _, composed := w.Composed(keyDeployment); composed && w.Running() {
		spec := w.Existing.Spec
		spec.Replicas = ptr.To[int32](0)
		w.putDeployment(spec)
	}
}

func (w *Workload) putDeployment(spec appsv1.DeploymentSpec) *plan.Desired {
	d := w.Put(keyDeployment, &appsv1.Deployment{
		TypeMeta:   plan.Deployments.TypeMeta,
		ObjectMeta: w.Meta(w.DeploymentName, w.spec.Labels, w.spec.Annotations),
		Spec:       spec,
	})
	d.Note(noteLastImage, w.LastImage())
	if w.Inherited() {
		d.Note(noteAdopted, "true")
	}
	return d
}

// strategy returns how pods are replaced, and whether that is only a step toward Recreate.
//
// Server-side apply can drop the rollingUpdate fields only if it alone owns them, which it doesn't
// after an adoption. Setting them to values of our own first makes it so.
func (w *Workload) strategy() (s appsv1.DeploymentStrategy, staged bool) {
	surge, unavailable := intstr.FromInt32(1), intstr.FromInt32(0)
	rolling := appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: &surge, MaxUnavailable: &unavailable},
	}
	if !w.Recreate {
		return rolling, false
	}
	if w.Existing != nil {
		if r := w.Existing.Spec.Strategy.RollingUpdate; r != nil && (!ptr.Equal(r.MaxSurge, &surge) || !ptr.Equal(r.MaxUnavailable, &unavailable)) {
			return rolling, true
		}
	}
	return appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}, false
}

func (w *Workload) putDisruptionBudget() {
	if w.Replicas < 2 {
		return // A budget on one pod would only block node drains.
	}
	w.Put(keyDisruptionBudget, &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: w.Meta(w.DeploymentName, nil, nil),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   w.Selector(),
			MaxUnavailable:             ptr.To(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: ptr.To(policyv1.AlwaysAllow),
		},
	})
}
