package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	// noteLastImage remembers the image that last started, through edits whose pods never do.
	noteLastImage = "coder.com/last-image"
	// noteAdopted remembers that someone else made the Deployment.
	noteAdopted = "coder.com/adopted"
)

// A Pod is as much of a pod as is needed to tell how it fares.
type Pod struct {
	metav1.ObjectMeta `json:"metadata"`

	Status corev1.PodStatus `json:"status"`
}

var pods = plan.NewKind[Pod]("v1", "Pod")

// Pods returns the Deployment's pods, those that are stopping too.
func (w *Workload) Pods() []*Pod {
	return pods.List(w.Observed, labelDeployment, names.LabelValue(w.DeploymentName))
}

// PodAnnotation returns an annotation of the pod template that is in the cluster.
func (w *Workload) PodAnnotation(key string) string {
	if w.Existing == nil {
		return ""
	}
	return w.Existing.Spec.Template.Annotations[key]
}

// Foreign returns the Coder container of a running Deployment whose pods someone else described.
func (w *Workload) Foreign() *corev1.Container {
	if !w.Running() || w.PodAnnotation(annotationTemplate) != "" {
		return nil
	}
	return w.ExistingContainer()
}

// ExistingContainer returns the Coder container of the pod template that is in the cluster, or nil.
func (w *Workload) ExistingContainer() *corev1.Container {
	if w.Existing == nil || len(w.Existing.Spec.Template.Spec.Containers) == 0 {
		return nil
	}
	all := w.Existing.Spec.Template.Spec.Containers
	return &all[max(0, slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == containerName }))]
}

// ExistingImage returns the image of the pod template that is in the cluster, or "". A webhook that
// adds a digest or a mirror makes no other image of it, but an edit of the tag does.
func (w *Workload) ExistingImage() string {
	c, ours := w.ExistingContainer(), w.PodAnnotation(annotationImage)
	if c == nil {
		return ""
	}
	if tag := names.ImageTag(c.Image); ours != "" && (tag == "" || tag == names.ImageTag(ours)) {
		return ours
	}
	return c.Image
}

// LastImage returns the image that last started, or "".
func (w *Workload) LastImage() string {
	if !w.Running() {
		return ""
	}
	return cmp.Or(w.StartedImage(), w.Existing.Annotations[noteLastImage])
}

// StartedImage returns the image of the pod template in the cluster if it has started, or "". A start
// counts even if the pod never became ready, since it may have begun to migrate the database.
func (w *Workload) StartedImage() string {
	if !w.Running() {
		return ""
	}
	if w.Foreign() != nil || w.rolledOut() {
		return w.ExistingImage()
	}
	if slices.ContainsFunc(w.currentPods(), (*Pod).started) {
		return w.PodAnnotation(annotationImage)
	}
	return ""
}

// Serving reports whether every pod that answers is of the template in the cluster, and one does.
func (w *Workload) Serving() bool { return w.Running() && w.rolledOut() }

// rolledOut reports whether only pods of the template in the cluster are left, and one is ready.
func (w *Workload) rolledOut() bool {
	d := w.Existing
	return w.replaced() && d.Status.ReadyReplicas > 0 && (w.role.MinReadySeconds == 0 || d.Status.AvailableReplicas > 0)
}

func (w *Workload) replaced() bool {
	d := w.Existing
	return d.Status.ObservedGeneration >= d.Generation &&
		d.Status.UpdatedReplicas >= ptr.Deref(d.Spec.Replicas, 1) &&
		d.Status.UpdatedReplicas >= d.Status.Replicas
}

func (w *Workload) currentPods() []*Pod {
	current := w.PodAnnotation(annotationTemplate)
	return slices.DeleteFunc(w.Pods(), func(p *Pod) bool { return p.Annotations[annotationTemplate] != current })
}

// Alive reports whether the pod has yet to end.
func (p *Pod) Alive() bool {
	return p.Status.Phase != corev1.PodFailed && p.Status.Phase != corev1.PodSucceeded
}

func (p *Pod) started() bool {
	return slices.ContainsFunc(p.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Name == containerName && (c.State.Running != nil || ran(c.State.Terminated) || ran(c.LastTerminationState.Terminated))
	})
}

// ran tells a process that ended from a container that the runtime could not start.
func ran(t *corev1.ContainerStateTerminated) bool {
	return t != nil && t.Reason != "StartError" && t.Reason != "ContainerCannotRun" && t.Reason != "ContainerStatusUnknown"
}

// Inherited reports whether the Deployment is, or was, someone else's.
func (w *Workload) Inherited() bool {
	if w.Existing == nil {
		return false
	}
	_, composed := w.Composed(keyDeployment)
	return !composed && w.Existing.Annotations[plan.AnnotationHash] == "" || w.Existing.Annotations[noteAdopted] != ""
}

// down reports whether the Deployment asks for no pod.
func (w *Workload) down() bool { return !w.Running() || ptr.Deref(w.Existing.Spec.Replicas, 1) == 0 }

// Draining reports whether the Deployment asks for no pod, while one from before is still stopping.
func (w *Workload) Draining() bool {
	return w.down() && slices.ContainsFunc(w.Pods(), func(p *Pod) bool { return p.DeletionTimestamp != nil && p.Alive() })
}

// Stopped reports whether the Deployment asks for no pod, and the last one has ended.
func (w *Workload) Stopped() bool {
	return w.down() && (w.Existing == nil || w.Existing.Status.Replicas == 0) && !slices.ContainsFunc(w.Pods(), (*Pod).Alive)
}
