package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

var pods = k8s.NewKind[corev1.Pod]("v1", "Pod")

// pods returns those whose label has a value, but for any that has done its job.
func (r *reader) pods(ctx context.Context, label, value string) []Part {
	var parts []Part
	for _, pod := range selected(ctx, r, pods, label, value) {
		if pod.Status.Phase != corev1.PodSucceeded {
			parts = append(parts, r.pod(ctx, pod))
		}
	}
	return parts
}

// pod returns the part for one pod. If that is unwell it has the pod's last error, or else its last event.
func (r *reader) pod(ctx context.Context, pod *corev1.Pod) Part {
	summary := commaList(describeRestarts(pod), labelled("on", pod.Spec.NodeName))
	part := Part{Kind: pod.Kind, Name: pod.Name, Summary: summary}
	if pod.DeletionTimestamp != nil {
		return part.unwell(stateTerminating, "")
	}
	if podIsReady(pod) {
		return part.ready()
	}
	// The pod of a rehearsal is never ready, so that no Service sends to it.
	if _, passed := coderpod.RehearsalPassed(pod.Status); passed {
		return part.well("Passed")
	}

	state, unmasked := r.diagnose(ctx, pod)
	secrets := r.secretValues(ctx, pod)
	part.LastError = podstatus.Quote(unmasked, secrets)
	if part.LastError == "" {
		part.LastEvent = r.lastEvent(ctx, pod, secrets)
	}
	return part.unwell(state, "")
}

// diagnose returns the state of a pod that isn't ready, and what it or the cluster said of that. The message may hold
// secrets.
func (r *reader) diagnose(ctx context.Context, pod *corev1.Pod) (state, message string) {
	findings := podstatus.Judge(pod.Status)
	unstarted := findings.First(podstatus.Unschedulable, podstatus.Evicted, podstatus.ImageNotPulled, podstatus.NotCreated)
	if unstarted != nil {
		return unstarted.Reason, unstarted.Message
	}
	for _, finding := range findings {
		if finding.Exit != nil && unfinished(finding.Container) {
			return cmp.Or(finding.Reason, stateNotReady), r.exitMessage(ctx, pod, finding.Container, *finding.Exit)
		}
	}

	// Nothing has failed, so the state is that of the first container that needs time.
	for _, container := range containerStatuses(pod) {
		if unfinished(container) {
			waiting := ptr.Deref(container.State.Waiting, corev1.ContainerStateWaiting{})
			return cmp.Or(waiting.Reason, stateNotReady), ""
		}
	}
	if coderpod.IsRehearsal(pod.Spec) && pod.Status.Phase == corev1.PodRunning {
		return "Migrating", ""
	}
	return string(corev1.PodPending), ""
}

// exitMessage says why a container has exited. It falls back on the log, since only the pods of Coder itself have the
// end of that in their status.
func (r *reader) exitMessage(
	ctx context.Context, pod *corev1.Pod, container corev1.ContainerStatus, exit corev1.ContainerStateTerminated,
) string {
	if exit.Message == "" {
		exitWasOfPreviousRun := container.State.Terminated == nil
		exit.Message = plainLog(r.log(ctx, pod, container.Name, exitWasOfPreviousRun))
	}
	return podstatus.ExitMessage(exit)
}

func podIsReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

// unfinished reports whether a container is neither ready nor has done its job.
func unfinished(container corev1.ContainerStatus) bool {
	done := container.State.Terminated != nil && container.State.Terminated.ExitCode == 0
	return !container.Ready && !done
}

func containerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func describeRestarts(pod *corev1.Pod) string {
	var restarts int32
	for _, container := range containerStatuses(pod) {
		restarts += container.RestartCount
	}
	switch restarts {
	case 0:
		return ""
	case 1:
		return "1 restart"
	}
	return fmt.Sprintf("%d restarts", restarts)
}
