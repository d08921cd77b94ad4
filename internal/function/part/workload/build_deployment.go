package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
)

func deployment(s Spec, d *Decision) plan.Desired {
	desired := deploymentWith(s, d, deploymentSpec(s, d, d.Rollout))
	desired.IfObstructed = func() k8s.Object { return deploymentWith(s, d, deploymentSpec(s, d, d.IfObstructed)).Object }
	return desired
}

// stoppedDeployment has no pods, and is otherwise as it was.
func stoppedDeployment(s Spec, d *Decision) plan.Desired {
	spec := d.Current
	spec.Replicas = new(int32(0))
	return deploymentWith(s, d, spec)
}

func deploymentWith(s Spec, d *Decision, spec appsv1.DeploymentSpec) plan.Desired {
	return plan.Desired{
		Key: coderpod.DeploymentKey,
		Object: &appsv1.Deployment{
			TypeMeta: k8s.Deployments.TypeMeta, ObjectMeta: s.Meta(s.Name, s.Labels, s.Annotations), Spec: spec,
		},
		Annotations: k8s.Merge(annotation.LastImage.With(d.LastImage), annotation.Adopted.With(d.Adopted),
			annotation.RolledOut.With(d.RolledOut), annotation.Revision.With(revision),
			annotation.StandsFor.With(d.StandsFor), d.Annotations),
		OnlyRelease: d.OnlyRelease,
	}
}

func deploymentSpec(s Spec, d *Decision, r rollout.Rollout) appsv1.DeploymentSpec {
	spec := appsv1.DeploymentSpec{
		Selector:        d.Selector,
		Strategy:        rollingUpdate(),
		MinReadySeconds: s.Role.MinReadySeconds,
		Paused:          r.Paused,
		Template:        d.Template,
	}
	if r.Stopped {
		spec.Replicas = new(int32(0))
	} else if !s.autoscaled() {
		spec.Replicas = new(ptr.Deref(s.Replicas, 1))
	}
	if d.Rolls {
		spec.ProgressDeadlineSeconds = new(int32(successorDeadline))
	}
	recreate := r.Recreate && d.CanRecreate
	if r.KeepPods {
		spec.Template = d.Current.Template
		// Recreate would stop an old pod that still serves beside a successor which fails.
		recreate = d.Current.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	}
	if recreate {
		spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	return spec
}

func rollingUpdate() appsv1.DeploymentStrategy {
	surge, unavailable := intstr.FromInt32(1), intstr.FromInt32(0)
	return appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: &surge, MaxUnavailable: &unavailable},
	}
}
