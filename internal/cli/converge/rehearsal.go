package converge

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/podreport"
)

// passRehearsal gives the Deployment of a rehearsal a pod whose check has passed. It is the only pod that a render
// has, since only there can the function not go by the Deployment's status.
func (c *cluster) passRehearsal(object *manifest.Object) error {
	// A rehearsal starts its PostgreSQL as an init container. Few other Deployments have one, which spares decoding them.
	if manifest.Child(object.Object, "spec", "template", "spec")["initContainers"] == nil {
		return nil
	}
	var deployment appsv1.Deployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &deployment); err != nil {
		return err
	}
	template := deployment.Spec.Template
	if !coderpod.IsRehearsal(template.Spec) {
		return nil
	}

	passed := corev1.ContainerStatus{Name: coderpod.RehearsalCheck}
	passed.State.Terminated = &corev1.ContainerStateTerminated{ExitCode: 0}
	report, err := Report(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: deployment.Name, Labels: template.Labels},
		Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{passed}},
	})
	if err != nil {
		return err
	}
	c.podReports = append(c.podReports, report)
	return nil
}

// Report returns what the provider would tell the function of a pod.
func Report(pod *corev1.Pod) (*manifest.Object, error) {
	report, err := podreport.Of(pod)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(report)
	return &manifest.Object{Object: fields}, err
}
