package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

func (w *Workload) condition(taken, applied bool) plan.Condition {
	const t = v1alpha1.TypeWorkloadReady
	switch {
	case taken:
		return plan.Unmet(t, v1alpha1.ReasonNameTaken, "Deployment %q is someone else's: see the condition ObjectsOwned.", w.DeploymentName)
	case w.Replicas == 0:
		return w.Idle
	case w.Running() && w.hold != nil:
		return plan.Unmet(t, w.hold.Reason, "The pods stay as they are. %s", w.hold.Message)
	case !w.Running() && w.wait != nil:
		return plan.Unmet(t, w.wait.Reason, "Deployment %q is paused. %s", w.DeploymentName, w.wait.Message)
	case !applied:
		return w.rollingOut()
	case w.Existing.Spec.Paused:
		return stuck(v1alpha1.ReasonRolloutStuck, "Someone paused the Deployment: run kubectl rollout resume deployment/%s.", w.DeploymentName)
	case w.rolledOut():
		return plan.Met(t)
	}
	return w.diagnose()
}

func (w *Workload) rollingOut() plan.Condition {
	return plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonRollingOut, "Waiting for Deployment %q to roll out the current spec.", w.DeploymentName)
}

// diagnose says why a Deployment that holds the current spec isn't rolled out.
func (w *Workload) diagnose() plan.Condition {
	for _, pod := range w.currentPods() {
		if c, ok := w.diagnosePod(pod); ok && pod.DeletionTimestamp == nil {
			return c
		}
	}
	d := w.Existing
	if d.Status.ObservedGeneration < d.Generation {
		return w.rollingOut()
	}
	for _, c := range d.Status.Conditions {
		// The controller's own message names a new pod at each try, so it isn't passed on.
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			return stuck(v1alpha1.ReasonRolloutStuck,
				"The cluster refuses to create the pods (%s), for instance over a quota or Pod Security: kubectl describe deployment/%s says why.", c.Reason, d.Name)
		}
	}
	for _, c := range d.Status.Conditions {
		switch {
		case c.Type != appsv1.DeploymentProgressing:
		case c.Status == corev1.ConditionFalse:
			return stuck(v1alpha1.ReasonRolloutStuck,
				"Deployment %q makes no progress (%s). Old pods may be finishing builds, or new ones migrating: see their events and logs.", d.Name, c.Reason)
		case c.Reason == "NewReplicaSetAvailable" && w.replaced() && d.Annotations[noteLastImage] != "":
			return plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonNoReadyPod, "Deployment %q has no ready pod: see its pods' events and logs.", d.Name)
		}
	}
	return w.rollingOut()
}

// diagnosePod maps the states that a failing pod cycles through to one message for each cause.
func (w *Workload) diagnosePod(pod *Pod) (plan.Condition, bool) {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable {
			return stuck(v1alpha1.ReasonUnschedulable, "No node can take the pod: add capacity, or relax spec.resources, nodeSelector, tolerations or affinity."), true
		}
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		var waiting string
		if c.State.Waiting != nil {
			waiting = c.State.Waiting.Reason
		}
		switch {
		case slices.Contains([]string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}, waiting):
			return stuck(v1alpha1.ReasonImagePullFailed, "Container %q cannot pull the image %s: correct it, or spec.imagePullSecrets.", c.Name, c.Image), true
		case waiting == "CreateContainerConfigError" || waiting == "CreateContainerError":
			return stuck(v1alpha1.ReasonRolloutStuck, "Container %q cannot be created (%s): the pod's events say why.", c.Name, waiting), true
		case c.RestartCount > 0 && !c.Ready:
			return stuck(v1alpha1.ReasonCrashLooping, "Container %q keeps exiting: kubectl logs deployment/%s -c %[1]s --previous says why.", c.Name, w.DeploymentName), true
		}
	}
	return plan.Condition{}, false
}

func stuck(r v1alpha1.Reason, format string, a ...any) plan.Condition {
	c := plan.Unmet(v1alpha1.TypeWorkloadReady, r, format, a...)
	c.Stuck = true
	return c
}
