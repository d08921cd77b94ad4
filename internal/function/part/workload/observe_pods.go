package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podreport"
)

// ObservePods returns the pods of the Deployment that the spec names, those that are stopping too.
func ObservePods(cluster *observed.State, spec Spec, facts *Facts) []Pod {
	var all []Pod
	for _, pod := range observed.Pods[corev1.Pod](cluster, podreport.LabelDeployment, names.LabelValue(spec.Name)) {
		all = append(all, Pod{
			Name:           pod.Name,
			Status:         pod.Status,
			Current:        annotation.TemplateHash.Read(pod) == facts.TemplateHash,
			Alive:          pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded,
			Deleted:        pod.DeletionTimestamp != nil,
			Image:          annotation.Image.Read(pod),
			Database:       annotation.Database.Read(pod),
			ProvisionerKey: annotation.ProvisionerKey.Read(pod),
		})
	}
	return all
}

// ObserveEarlierPods reports whether a pod of an earlier template has yet to end. The Deployment's status leaves out
// one that has been told to stop, though it still drains and finishes its builds.
func ObserveEarlierPods(cluster *observed.State, spec Spec, facts *Facts) bool {
	isEarlier := func(pod Pod) bool { return pod.Alive && !pod.Current }
	return slices.ContainsFunc(ObservePods(cluster, spec, facts), isEarlier)
}
