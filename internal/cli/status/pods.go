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
	if preflight && coderpod.PreflightPassed(words) {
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
	findings := podstatus.Judge(pod.Status)
	if preflight {
		findings, _ = coderpod.JudgePreflight(pod.Status, pod.Spec.Containers[0].Name)
	}
	unstarted := findings.First(podstatus.Unschedulable, podstatus.Evicted, podstatus.ImageNotPulled, podstatus.NotCreated)
	if unstarted != nil {
		return unstarted.Reason, unstarted.Message
	}
	for _, finding := range findings {
		if finding.Exit != nil && unfinished(finding.Container) {
			return cmp.Or(finding.Reason, stateNotReady), r.lastWords(ctx, pod, finding.Container, *finding.Exit)
		}
	}
	// Nothing has failed, so the state is that of the first container that needs time.
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		failsOnPurpose := preflight && c.Name != pod.Spec.Containers[0].Name
		if unfinished(c) && !failsOnPurpose {
			return cmp.Or(ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{}).Reason, stateNotReady), ""
		}
	}
	return string(corev1.PodPending), ""
}

// unfinished reports whether a container is neither ready nor has done its job.
func unfinished(c corev1.ContainerStatus) bool {
	done := c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
	return !c.Ready && !done
}

// lastWords falls back on the log, since only a server's pod has the end of that in its status.
func (r *reader) lastWords(
	ctx context.Context, pod *corev1.Pod, c corev1.ContainerStatus, end corev1.ContainerStateTerminated,
) string {
	if end.Message == "" {
		end.Message = unwrap(r.log(ctx, pod, c.Name, c.State.Terminated == nil))
	}
	return podstatus.ExitMessage(end)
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
