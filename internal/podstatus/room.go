package podstatus

import (
	"maps"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/component-helpers/resource"
)

var (
	noRoom   = regexp.MustCompile(`exceeded quota|Insufficient |Too many pods|max volume count`)
	inTheWay = regexp.MustCompile(`existing pods anti-affinity|ReadWriteOncePod|free ports|no available disk`)
)

// NoRoom reports whether the API server or the scheduler says that a quota or the nodes are full.
func NoRoom(message string) bool { return noRoom.MatchString(message) }

// InTheWay reports whether the scheduler says that a pod is kept out by the one that it is to replace.
func InTheWay(message string) bool { return inTheWay.MatchString(message) }

// DemandsMore reports whether the room that the current pod leaves may not do for the wanted one: that requests more
// of something, or is to be placed by other rules.
func DemandsMore(wanted, current corev1.PodSpec) bool {
	freed := requests(current)
	for name, quantity := range requests(wanted) {
		if quantity.Cmp(freed[name]) > 0 {
			return true
		}
	}
	return !equality.Semantic.DeepEqual(placement(wanted), placement(current))
}

// requests returns what the scheduler would set aside for a pod that is made from a template.
func requests(template corev1.PodSpec) corev1.ResourceList {
	pod := &corev1.Pod{Spec: *template.DeepCopy()}
	requestLimits(pod.Spec.InitContainers)
	requestLimits(pod.Spec.Containers)
	return resource.PodRequests(pod, resource.PodResourcesOptions{})
}

// requestLimits has each container request its limit where it names no request. The API server does that to a pod,
// but not to a template.
func requestLimits(containers []corev1.Container) {
	for i := range containers {
		resources := &containers[i].Resources
		all := corev1.ResourceList{}
		maps.Copy(all, resources.Limits)
		maps.Copy(all, resources.Requests)
		resources.Requests = all
	}
}

// placement returns the fields that decide which nodes may take a pod.
func placement(pod corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{
		NodeSelector:              pod.NodeSelector,
		Tolerations:               pod.Tolerations,
		Affinity:                  pod.Affinity,
		TopologySpreadConstraints: pod.TopologySpreadConstraints,
		PriorityClassName:         pod.PriorityClassName,
		// A runtime class can bring a node selector and an overhead.
		RuntimeClassName: pod.RuntimeClassName,
	}
}
