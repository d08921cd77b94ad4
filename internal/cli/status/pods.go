package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

var pods = k8s.NewKind[corev1.Pod]("v1", "Pod")

// pods returns those with a label, but for any that has done its job.
func (r *reader) pods(ctx context.Context, label, value string, preflight bool) (parts []Part) {
	for _, pod := range selected(ctx, r, pods, label, value) {
		if pod.Status.Phase != corev1.PodSucceeded {
			parts = append(parts, r.pod(ctx, pod, preflight))
		}
	}
	return parts
}

func (r *reader) pod(ctx context.Context, pod *corev1.Pod, preflight bool) Part {
	p := Part{Kind: pod.Kind, Name: pod.Name, Summary: phrase(restarts(pod), labelled("on", pod.Spec.NodeName))}
	if preflight { // It exits on purpose, so restarts say nothing.
		p.Summary = labelled("on", pod.Spec.NodeName)
	}
	isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	switch {
	case pod.DeletionTimestamp != nil:
		return p.unwell(stateTerminating, "")
	case !preflight && slices.ContainsFunc(pod.Status.Conditions, isReady):
		return p.ready()
	}

	state, words := r.trouble(ctx, pod, preflight)
	if preflight && successor.Passed(words) {
		p.Well, p.State = true, "Passed"
		return p
	}
	secrets := r.secretValues(ctx, pod)
	if p.LastError = podstatus.Quote(words, secrets); p.LastError == "" {
		p.LastEvent = r.lastEvent(ctx, pod, secrets)
	}
	return p.unwell(state, "")
}

// trouble returns the state of a pod that isn't ready, and what it or the cluster said of that, unmasked.
func (r *reader) trouble(ctx context.Context, pod *corev1.Pod, preflight bool) (state, words string) {
	s := pod.Status
	if words := podstatus.Unschedulable(s); words != "" {
		return corev1.PodReasonUnschedulable, words
	}
	if s.Reason != "" {
		return s.Reason, s.Message
	}
	containers := slices.Concat(s.InitContainerStatuses, s.ContainerStatuses)
	// A preflight's other containers are made to fail, and only their images count.
	defused := func(c corev1.ContainerStatus) bool { return preflight && c.Name != pod.Spec.Containers[0].Name }
	for _, c := range containers {
		words := podstatus.Unstartable(c)
		if words != "" && (!defused(c) || c.State.Waiting.Reason != "CreateContainerError") {
			return c.State.Waiting.Reason, words
		}
	}
	for _, c := range containers {
		waiting := ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{}).Reason
		end := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		done := c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
		if c.Ready || done || defused(c) {
			continue
		}
		if end != nil {
			ended := ptr.Deref(c.State.Terminated, corev1.ContainerStateTerminated{}).Reason
			return cmp.Or(waiting, ended, stateNotReady), r.lastWords(ctx, pod, c, *end)
		}
		state = cmp.Or(state, waiting, stateNotReady)
	}
	return cmp.Or(state, string(corev1.PodPending)), ""
}

// lastWords falls back on the log, since only a server's pod has the end of that in its status.
func (r *reader) lastWords(
	ctx context.Context, pod *corev1.Pod, c corev1.ContainerStatus, end corev1.ContainerStateTerminated,
) string {
	if end.Message == "" {
		end.Message = unwrap(r.log(ctx, pod, c.Name, c.State.Terminated == nil))
	}
	return podstatus.LastWords(&end)
}

func restarts(pod *corev1.Pod) string {
	var n int32
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		n += c.RestartCount
	}
	switch n {
	case 0:
		return ""
	case 1:
		return "1 restart"
	}
	return fmt.Sprintf("%d restarts", n)
}
