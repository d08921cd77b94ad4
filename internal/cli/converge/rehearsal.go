package converge

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/coderpod"
)

// passRehearsal gives the Deployment of a rehearsal a pod whose check has passed. It is the only pod that a render
// has, since only there can the function not go by the Deployment's status.
func (c *cluster) passRehearsal(object *manifest.Object) error {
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
	pod, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: deployment.Name, Labels: template.Labels},
		Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{passed}},
	})
	if err != nil {
		return err
	}
	c.pods = append(c.pods, &manifest.Object{Object: pod})
	return nil
}
