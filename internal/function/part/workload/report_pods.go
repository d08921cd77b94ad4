package workload

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// diagnose returns why a Deployment that has the current spec needs more than time, or nil if it may not.
func diagnose(spec Spec, facts *Facts) *plan.Cause {
	cause := cmp.Or(diagnosePods(spec, facts), diagnoseDeployment(spec, facts))
	if cause == nil {
		return nil
	}
	if facts.OldPodsServe() {
		cause.Message = msgOldPodsServe + cause.Message
	}
	// An error that differs only in a port or a time is not worth a write at each try.
	last := facts.LastReport
	if last.Reason == cause.Reason && podstatus.SameError(last.Message, cause.Message) {
		cause.Message = last.Message
	}
	return cause
}

// diagnosePods returns the failure of the first current pod that has one.
func diagnosePods(spec Spec, facts *Facts) *plan.Cause {
	for _, pod := range facts.Pods {
		if !pod.Current || pod.Deleted {
			continue
		}
		if failure := podstatus.Judge(pod.Status).Failure(); failure != nil {
			return describeFailure(spec, facts, failure)
		}
	}
	return nil
}

// describeFailure gives a pod's failure its reason, and a message that names the cure.
func describeFailure(spec Spec, facts *Facts, failure *podstatus.Finding) *plan.Cause {
	container := failure.Container
	switch failure.Problem {
	case podstatus.Unschedulable:
		quote := podstatus.Quote(failure.Message, nil)
		return stuck(v1alpha1.ReasonUnschedulable, msgUnschedulable+orRecreate(spec, facts), quote)
	case podstatus.ImageNotPulled:
		return stuck(v1alpha1.ReasonImagePullFailed, msgImagePull, container.Name, container.Image)
	case podstatus.NotCreated:
		return stuck(v1alpha1.ReasonRolloutStuck, msgNotCreated, container.Name, failure.Reason)
	}
	return stuck(v1alpha1.ReasonCrashLooping, msgCrashLooping, container.Name, quoteLog(spec, facts, failure.Message))
}

// quoteLog quotes a container's error, if that can be done without showing a secret.
func quoteLog(spec Spec, facts *Facts, log string) string {
	secrets := facts.SecretValues(facts.Deployment.Spec.Template.Spec)
	// A pod that doesn't follow its Secrets may have logged a value that they no longer hold.
	if len(secrets) > 0 && !spec.restartsOnSecretChange() {
		return msgSeeLog
	}
	return podstatus.Quote(log, secrets)
}

// diagnoseDeployment is for what no pod shows: that none can be made, or that none becomes ready.
func diagnoseDeployment(spec Spec, facts *Facts) *plan.Cause {
	if facts.statusLags() {
		return nil
	}
	if refusal := podstatus.Refusal(facts.Deployment.Status); refusal != nil {
		quote := podstatus.Quote(refusal.Message, nil)
		if podstatus.NoRoom(refusal.Message) {
			return stuck(v1alpha1.ReasonRolloutStuck, msgNoQuota+orRecreate(spec, facts), quote)
		}
		return stuck(v1alpha1.ReasonRolloutStuck, msgPodsRefused, quote)
	}
	if overdue := podstatus.Overdue(facts.Deployment.Status); overdue != nil {
		if facts.OldPodsServe() {
			return stuck(v1alpha1.ReasonRolloutStuck, "%s", describeLatePod(spec, facts))
		}
		return stuck(v1alpha1.ReasonRolloutStuck, msgNoProgress, spec.Name, overdue.Reason)
	}
	if hasServed(facts) {
		return plan.Because(v1alpha1.ReasonNoReadyPod, msgNoReadyPod, spec.Name)
	}
	return nil
}

// hasServed reports whether the current template was rolled out once, so that a lack of ready pods is an outage.
func hasServed(facts *Facts) bool {
	progress := podstatus.Condition(facts.Deployment.Status, appsv1.DeploymentProgressing, corev1.ConditionTrue)
	completed := progress != nil && progress.Reason == "NewReplicaSetAvailable"
	return completed && facts.Replaced && facts.StoredImage != ""
}

// describeLatePod says how far a new pod has come that has neither failed nor become ready in time.
func describeLatePod(spec Spec, facts *Facts) string {
	if slices.ContainsFunc(facts.Pods, runsCurrentCoder) {
		return fmt.Sprintf(msgProbeFails, rollingDeadlineSeconds)
	}
	message := fmt.Sprintf(msgNotStarted, rollingDeadlineSeconds)
	isClaim := func(volume corev1.Volume) bool { return volume.PersistentVolumeClaim != nil }
	if slices.ContainsFunc(spec.Volumes, isClaim) {
		return message + msgVolumeInUse + orRecreate(spec, facts)
	}
	return message
}

func runsCurrentCoder(pod Pod) bool {
	runs := func(container corev1.ContainerStatus) bool {
		return container.Name == coderpod.ContainerName && container.State.Running != nil
	}
	return pod.Current && slices.ContainsFunc(pod.Status.ContainerStatuses, runs)
}

// orRecreate offers the cure for a second pod that can't run beside the first.
func orRecreate(spec Spec, facts *Facts) string {
	if !spec.Role.MayRecreate || !facts.OldPodsServe() {
		return ""
	}
	return msgOrRecreate
}

// stuck returns a cause that won't pass unless someone acts.
func stuck(reason v1alpha1.Reason, format string, args ...any) *plan.Cause {
	cause := plan.Because(reason, format, args...)
	cause.Stuck = true
	return cause
}
