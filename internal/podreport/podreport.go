// Package podreport is how the function learns about pods. Crossplane caches every object of a kind that a function
// looks up, and a cluster that runs Coder has thousands of pods. So the provider watches only ours, and keeps a short
// report of each in a Secret, which the function looks up in the pod's place.
//
// A report is a Secret because a pod's last words may hold a password, and because Crossplane caches that kind anyway.
package podreport

import (
	"encoding/json"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

// LabelWanted asks for a report of a database's pod. CloudNativePG's own labels are on other people's pods too.
const LabelWanted = "coder.com/report-pod"

// PodLabels are those of which a pod needs one to be reported.
var PodLabels = []string{coderpod.LabelDeployment, LabelWanted}

// The labels of a report.
const (
	// LabelDigest is on each report, and changes with its content.
	LabelDigest = "coder.com/pod-report"
	// LabelDeployment names the Deployment of the pod.
	LabelDeployment = "coder.com/pod-of-deployment"
	// LabelCluster names the CloudNativePG Cluster of the pod.
	LabelCluster = "coder.com/pod-of-cluster"
)

// Key is where a report has the pod, as JSON.
const Key = "pod"

const secretType corev1.SecretType = "coder.com/pod-report"

// Of returns the report of a pod. The pod owns it, so that it goes with the pod even while the provider is down.
func Of(pod *corev1.Pod) (*corev1.Secret, error) {
	content, err := json.Marshal(Trim(pod))
	if err != nil {
		return nil, err
	}
	labels := map[string]string{LabelDigest: names.Hash(string(content))}
	if cluster := pod.Labels[cnpg.LabelCluster]; cluster != "" {
		labels[LabelCluster] = cluster
	}
	if deployment := pod.Labels[coderpod.LabelDeployment]; deployment != "" {
		labels[LabelDeployment] = deployment
	}
	return &corev1.Secret{
		TypeMeta: k8s.Secrets.TypeMeta,
		ObjectMeta: metav1.ObjectMeta{
			// CloudNativePG gives a new pod the name of the one that it replaces.
			Name:            names.Object(pod.Name + "-report-" + names.Hash(string(pod.UID))),
			Namespace:       pod.Namespace,
			Labels:          labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}},
		},
		Type: secretType,
		Data: map[string][]byte{Key: content},
	}, nil
}

// Trim returns what the function reads of a pod. It leaves out the steps of a start that goes well, since each change
// of a report wakes a composite and counts towards Crossplane's circuit breaker.
func Trim(pod *corev1.Pod) *corev1.Pod {
	annotations := maps.Clone(pod.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !strings.HasPrefix(key, "coder.com/") })

	trimmed := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:              pod.Name,
			UID:               pod.UID,
			Labels:            pod.Labels,
			Annotations:       annotations,
			DeletionTimestamp: pod.DeletionTimestamp,
		},
		Status: corev1.PodStatus{
			Phase:                 pod.Status.Phase,
			Reason:                pod.Status.Reason,
			Message:               pod.Status.Message,
			InitContainerStatuses: trimStatuses(pod.Status.InitContainerStatuses),
			ContainerStatuses:     trimStatuses(pod.Status.ContainerStatuses),
		},
	}

	// A Deployment says itself what its pods run and how many are ready, but a Cluster doesn't.
	ofDatabase := pod.Labels[cnpg.LabelCluster] != ""
	if ofDatabase {
		trimmed.Spec = corev1.PodSpec{
			InitContainers: trimContainers(pod.Spec.InitContainers),
			Containers:     trimContainers(pod.Spec.Containers),
			Volumes:        pod.Spec.Volumes,
		}
	}
	for _, condition := range pod.Status.Conditions {
		hasNoNode := condition.Type == corev1.PodScheduled && condition.Status != corev1.ConditionTrue
		isReady := condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		if hasNoNode || (isReady && ofDatabase) {
			trimmed.Status.Conditions = append(trimmed.Status.Conditions, condition)
		}
	}
	return trimmed
}

func trimContainers(containers []corev1.Container) []corev1.Container {
	var trimmed []corev1.Container
	for _, container := range containers {
		trimmed = append(trimmed, corev1.Container{Name: container.Name, Env: container.Env})
	}
	return trimmed
}

func trimStatuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	var trimmed []corev1.ContainerStatus
	for _, status := range statuses {
		if awaitsFirstStart(status) {
			continue
		}
		kept := corev1.ContainerStatus{
			Name:                 status.Name,
			Image:                status.Image,
			State:                status.State,
			LastTerminationState: status.LastTerminationState,
			RestartCount:         status.RestartCount,
		}
		// The probes matter only in telling whether a container has got over its last failure.
		if status.RestartCount > 0 {
			kept.Ready = status.Ready
			kept.Started = status.Started
		}
		trimmed = append(trimmed, kept)
	}
	return trimmed
}

// awaitsFirstStart reports whether a container has never run, and nothing but time keeps it from running.
func awaitsFirstStart(status corev1.ContainerStatus) bool {
	waiting := status.State.Waiting
	hasRun := status.RestartCount > 0 || status.LastTerminationState.Terminated != nil
	if waiting == nil || hasRun {
		return false
	}
	return waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing"
}
