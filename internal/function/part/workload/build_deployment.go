package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
)

// deployment returns the Deployment as it is decided, and what takes its place should a name be taken.
func deployment(spec Spec, decision *Decision) plan.Desired {
	desired := desiredDeployment(spec, decision, deploymentSpec(spec, decision, decision.Rollout))
	desired.IfObstructed = func() k8s.Object {
		return desiredDeployment(spec, decision, deploymentSpec(spec, decision, decision.IfObstructed)).Object
	}
	return desired
}

// stoppedDeployment has no pods, and is otherwise as it was.
func stoppedDeployment(spec Spec, decision *Decision) plan.Desired {
	stopped := decision.Current
	stopped.Replicas = new(int32(0))
	return desiredDeployment(spec, decision, stopped)
}

// desiredDeployment gives a Deployment's spec its metadata, and all that the Deployment is to remember.
func desiredDeployment(spec Spec, decision *Decision, built appsv1.DeploymentSpec) plan.Desired {
	return plan.Desired{
		Key: coderpod.DeploymentKey,
		Object: &appsv1.Deployment{
			TypeMeta:   k8s.Deployments.TypeMeta,
			ObjectMeta: spec.Meta(spec.Name, spec.Labels, spec.Annotations),
			Spec:       built,
		},
		Annotations: k8s.Merge(
			annotation.LastImage.With(decision.LastImage),
			annotation.Adopted.With(decision.Adopted),
			annotation.RolledOut.With(decision.RolledOut),
			annotation.Revision.With(revision),
			annotation.Equivalence.With(decision.Equivalence),
			decision.Guard.Annotations,
		),
		OnlyRelease: decision.OnlyCoderplaneChanged,
	}
}

// deploymentSpec is where the effects of the rules become fields of the Deployment.
func deploymentSpec(spec Spec, decision *Decision, resolved rollout.Rollout) appsv1.DeploymentSpec {
	built := appsv1.DeploymentSpec{
		Replicas:        replicas(spec, resolved),
		Selector:        decision.Selector,
		Strategy:        strategy(decision, resolved),
		MinReadySeconds: spec.Role.MinReadySeconds,
		Paused:          resolved.Paused,
		Template:        decision.Template,
	}
	if resolved.KeepPods {
		built.Template = decision.Current.Template
	}
	if decision.RollingDeadline {
		built.ProgressDeadlineSeconds = new(int32(rollingDeadlineSeconds))
	}
	return built
}

// replicas returns nil to leave the field to an autoscaler.
func replicas(spec Spec, resolved rollout.Rollout) *int32 {
	if resolved.Stopped {
		return new(int32(0))
	}
	if spec.autoscaled() {
		return nil
	}
	return new(spec.replicas())
}

func strategy(decision *Decision, resolved rollout.Rollout) appsv1.DeploymentStrategy {
	recreate := resolved.Recreate && decision.CanRecreate
	// Kept pods keep their strategy too. To turn to Recreate would stop an old pod that still serves beside a new one
	// which fails.
	if resolved.KeepPods {
		recreate = decision.Current.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	}
	if recreate {
		return appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	}
	return rollingUpdate()
}

// rollingUpdate stops an old pod only once a new one is ready.
func rollingUpdate() appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{
		Type: appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge:       new(intstr.FromInt32(1)),
			MaxUnavailable: new(intstr.FromInt32(0)),
		},
	}
}
