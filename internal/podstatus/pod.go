package podstatus

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// logTail is how many bytes of a log the kubelet keeps in a pod's status.
const logTail = 2048

const msgExited = "it exits with code %d (%s)"

// preemptionNote is what the scheduler appends to its message. It changes from try to try, and names no cause.
var preemptionNote = regexp.MustCompile(` (no new claims|preemption:).*`)

// A Problem is a kind of finding. A pod that fails cycles through several states, such as ErrImagePull and
// ImagePullBackOff. They all come to one Problem, so that a condition stays the same between passes.
type Problem string

// The problems of a pod as a whole.
const (
	// Unschedulable means that no node takes the pod.
	Unschedulable Problem = "Unschedulable"
	// Evicted means that its node has turned the pod out, or has rejected it.
	Evicted Problem = "Evicted"
)

// The problems of a container.
const (
	// ImageNotPulled means that the kubelet can't get the container's image.
	ImageNotPulled Problem = "ImageNotPulled"
	// NotCreated means that the kubelet can't make the container, as when a Secret lacks a key.
	NotCreated Problem = "NotCreated"
	// Crashing means that the container has failed, and has not got through its start since.
	Crashing Problem = "Crashing"
	// Exited means that the container has ended, but isn't Crashing: it succeeded, or has started well since. That is
	// no failure of a workload, but a trial goes by it.
	Exited Problem = "Exited"
)

// A Finding is one problem of a pod.
type Finding struct {
	Problem Problem
	// Reason is Kubernetes' word for the state, such as CrashLoopBackOff. It is empty for a container that runs.
	Reason string
	// Message is what Kubernetes or the container said. It may hold secrets, so show it only through Quote.
	Message string
	// Container is the one that has the problem. It is zero for a problem of the pod as a whole.
	Container corev1.ContainerStatus
	// Exit is the last end of a container that is Crashing or has Exited, if the kubelet still knows it.
	Exit *corev1.ContainerStateTerminated
}

// Findings are those of one pod.
type Findings []Finding

// Judge returns the findings on a pod, in the order in which a pod starts: its own, those of its init containers, and
// those of its containers. A container has at most one. A pod that only needs time has none.
func Judge(pod corev1.PodStatus) Findings {
	var findings Findings
	for _, condition := range pod.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			message := cmp.Or(preemptionNote.ReplaceAllString(condition.Message, ""), condition.Reason)
			findings = append(findings, Finding{Problem: Unschedulable, Reason: condition.Reason, Message: message})
		}
	}
	if pod.Reason != "" {
		findings = append(findings, Finding{Problem: Evicted, Reason: pod.Reason, Message: pod.Message})
	}
	for _, container := range slices.Concat(pod.InitContainerStatuses, pod.ContainerStatuses) {
		if finding := judgeContainer(container); finding != nil {
			findings = append(findings, *finding)
		}
	}
	return findings
}

// Stuck reports whether a pod needs more than time: it has ended for good, or has a Failure.
func Stuck(pod corev1.PodStatus) bool {
	return pod.Phase == corev1.PodFailed || Judge(pod).Failure() != nil
}

// HasStarted reports whether the process of a container runs in a pod, or ever did.
func HasStarted(pod corev1.PodStatus, name string) bool {
	for _, container := range pod.ContainerStatuses {
		if container.Name == name {
			return container.State.Running != nil || hasRun(container.State) || hasRun(container.LastTerminationState)
		}
	}
	return false
}

// hasRun tells a process that ended from a container that the runtime could not start.
func hasRun(state corev1.ContainerState) bool {
	neverRan := []string{"StartError", "ContainerCannotRun", "ContainerStatusUnknown"}
	return state.Terminated != nil && !slices.Contains(neverRan, state.Terminated.Reason)
}

// First returns the first finding that is of one of the problems, or nil.
func (all Findings) First(problems ...Problem) *Finding {
	for i := range all {
		if slices.Contains(problems, all[i].Problem) {
			return &all[i]
		}
	}
	return nil
}

// Failure returns the first finding that keeps the pod from running until someone acts, or nil. An eviction is none,
// since the pod's controller makes another.
func (all Findings) Failure() *Finding {
	return all.First(Unschedulable, ImageNotPulled, NotCreated, Crashing)
}

// ExitOf returns the finding on a container that has ended at least once, or nil. It counts the last end while the
// container runs again, or the answer would change with each try.
func (all Findings) ExitOf(container string) *Finding {
	for i := range all {
		if all[i].Container.Name == container && all[i].Exit != nil {
			return &all[i]
		}
	}
	return nil
}

func judgeContainer(container corev1.ContainerStatus) *Finding {
	waiting := ptr.Deref(container.State.Waiting, corev1.ContainerStateWaiting{})
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
		return &Finding{Problem: ImageNotPulled, Reason: waiting.Reason, Message: causeOf(waiting), Container: container}
	case "CreateContainerConfigError", "CreateContainerError":
		return &Finding{Problem: NotCreated, Reason: waiting.Reason, Message: causeOf(waiting), Container: container}
	}

	exit := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
	problem := Exited
	if crashing(container) {
		problem = Crashing
	} else if exit == nil {
		return nil
	}
	terminated := ptr.Deref(container.State.Terminated, corev1.ContainerStateTerminated{})
	return &Finding{
		Problem:   problem,
		Reason:    cmp.Or(waiting.Reason, terminated.Reason),
		Message:   ExitMessage(ptr.Deref(exit, corev1.ContainerStateTerminated{})),
		Container: container,
		Exit:      exit,
	}
}

// causeOf returns why a container waits. While the kubelet backs off from a pull, it puts words of its own before
// the cause, which are left out.
func causeOf(waiting corev1.ContainerStateWaiting) string {
	_, cause, _ := strings.Cut(waiting.Message, "ErrImagePull: ")
	return cmp.Or(cause, waiting.Message, waiting.Reason)
}

func crashing(container corev1.ContainerStatus) bool {
	if exit := container.State.Terminated; exit != nil && exit.ExitCode != 0 {
		return true
	}
	// One that has passed its startup probe since its restart has another trouble, such as a closed listener.
	startedWell := container.State.Running != nil && ptr.Deref(container.Started, false)
	return container.RestartCount > 0 && !container.Ready && !startedWell
}

// ExitMessage returns what is known of why a container ended: the end of its log, or else its exit code.
func ExitMessage(exit corev1.ContainerStateTerminated) string {
	log := exit.Message
	// A log that was cut may begin in the middle of a secret, which then couldn't be masked. So its first word goes.
	if len(log) >= logTail {
		log = log[strings.IndexFunc(log, unicode.IsSpace)+1:]
	}
	// A process that is killed for its memory doesn't get to say why.
	if exit.Reason == "OOMKilled" || strings.TrimSpace(log) == "" {
		return fmt.Sprintf(msgExited, exit.ExitCode, exit.Reason)
	}
	return log
}
