package workload

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// diagnose returns why a Deployment that holds the current spec needs more than time, if so.
func diagnose(s Spec, f *Facts) *plan.Cause {
	cause := cmp.Or(diagnosePods(s, f), diagnoseDeployment(s, f))
	if cause == nil {
		return nil
	}
	if f.OldPodsServe() {
		cause.Message = msgOldPodsServe + cause.Message
	}
	// An error that differs only in a port or a time is not worth a write at each try.
	if last := f.LastReport; last.Reason == cause.Reason && podstatus.SameError(last.Message, cause.Message) {
		cause.Message = last.Message
	}
	return cause
}

func diagnosePods(s Spec, f *Facts) *plan.Cause {
	for _, pod := range f.Pods {
		if !pod.Current || pod.Deleted {
			continue
		}
		if cause := diagnosePod(s, f, pod.Status); cause != nil {
			return cause
		}
	}
	return nil
}

// diagnosePod words the failure of a pod, if it has one.
func diagnosePod(s Spec, f *Facts, pod corev1.PodStatus) *plan.Cause {
	failure := podstatus.Judge(pod).Failure()
	if failure == nil {
		return nil
	}
	container := failure.Container
	switch failure.Problem {
	case podstatus.Unschedulable:
		return stuck(v1alpha1.ReasonUnschedulable, msgUnschedulable+orRecreate(s, f), podstatus.Quote(failure.Message, nil))
	case podstatus.ImageNotPulled:
		return stuck(v1alpha1.ReasonImagePullFailed, msgImagePull, container.Name, container.Image)
	case podstatus.NotCreated:
		return stuck(v1alpha1.ReasonRolloutStuck, msgNotCreated, container.Name, failure.Reason)
	}
	return stuck(v1alpha1.ReasonCrashLooping, msgCrashLooping, container.Name, lastWords(s, f, failure.Message))
}

// lastWords quotes a container's error, if that can be done without showing a secret.
func lastWords(s Spec, f *Facts, message string) string {
	secrets := f.SecretValues(f.Deployment.Spec.Template.Spec)
	// A pod that doesn't follow its Secrets may have logged a value that they no longer hold.
	if len(secrets) > 0 && !ptr.Deref(s.RestartOnSecretChange, true) {
		return msgSeeLog
	}
	return podstatus.Quote(message, secrets)
}

func diagnoseDeployment(s Spec, f *Facts) *plan.Cause {
	status := f.Deployment.Status
	if status.ObservedGeneration < f.Deployment.Generation {
		return nil
	}
	refusal := podstatus.Refusal(status)
	overdue := podstatus.Overdue(status)
	progress := podstatus.Condition(status, appsv1.DeploymentProgressing, corev1.ConditionTrue)
	rolledOutOnce := progress != nil && progress.Reason == "NewReplicaSetAvailable" && f.Replaced && f.StoredImage != ""

	switch {
	case refusal != nil && podstatus.NoRoom(refusal.Message):
		return stuck(v1alpha1.ReasonRolloutStuck, msgNoQuota+orRecreate(s, f), podstatus.Quote(refusal.Message, nil))
	case refusal != nil:
		return stuck(v1alpha1.ReasonRolloutStuck, msgPodsRefused, podstatus.Quote(refusal.Message, nil))
	case overdue != nil && f.OldPodsServe():
		return stuck(v1alpha1.ReasonRolloutStuck, "%s", lateSuccessor(s, f))
	case overdue != nil:
		return stuck(v1alpha1.ReasonRolloutStuck, msgNoProgress, s.Name, overdue.Reason)
	case rolledOutOnce:
		return plan.Because(v1alpha1.ReasonNoReadyPod, msgNoReadyPod, s.Name)
	}
	return nil
}

// lateSuccessor says how far a new pod has come that has neither failed nor become ready in time.
func lateSuccessor(s Spec, f *Facts) string {
	runs := func(p Pod) bool {
		return p.Current && slices.ContainsFunc(p.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.Name == coderpod.ContainerName && c.State.Running != nil
		})
	}
	claims := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil }
	switch {
	case slices.ContainsFunc(f.Pods, runs):
		return fmt.Sprintf(msgProbeFails, successorDeadline)
	case slices.ContainsFunc(s.Volumes, claims):
		return fmt.Sprintf(msgNotStarted, successorDeadline) + msgVolumeInUse + orRecreate(s, f)
	}
	return fmt.Sprintf(msgNotStarted, successorDeadline)
}

// orRecreate offers the cure for a second pod that can't run beside the first.
func orRecreate(s Spec, f *Facts) string {
	if !s.Role.MayRecreate || !f.OldPodsServe() {
		return ""
	}
	return msgOrRecreate
}

func stuck(r v1alpha1.Reason, format string, a ...any) *plan.Cause {
	cause := plan.Because(r, format, a...)
	cause.Stuck = true
	return cause
}
