package consequence

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/edit"
	"github.com/coderplane/coderplane/internal/k8s"
)

// annotationKey is where Crossplane notes the key of a composed resource.
const annotationKey = "crossplane.io/composition-resource-name"

// A change is an object that exists both before and after an edit. The two may be equal.
type change[T any] struct{ before, after *T }

// changes returns the objects of a kind that the edit neither creates nor deletes.
func changes[T any](e edit.Edit, kind string) []change[T] {
	var all []change[T]
	for _, after := range ofKind(e.After.Objects, kind) {
		if before := predecessor(e, after); before != nil {
			all = append(all, change[T]{before: decode[T](before), after: decode[T](after)})
		}
	}
	return all
}

// predecessor returns an object as it was before the edit, or nil if the edit creates it.
func predecessor(e edit.Edit, obj *edit.Object) *edit.Object {
	return cmp.Or(find(e.Before.Objects, obj), find(e.Unowned, obj))
}

// find returns the object with the same kind and name as another, or nil.
func find(all []*edit.Object, like *edit.Object) *edit.Object {
	for _, obj := range all {
		sameName := obj.GetName() == like.GetName() && obj.GetNamespace() == like.GetNamespace()
		if sameName && obj.GroupVersionKind().GroupKind() == like.GroupVersionKind().GroupKind() {
			return obj
		}
	}
	return nil
}

// without returns the objects that aren't among some others.
func without(all, others []*edit.Object) []*edit.Object {
	return slices.DeleteFunc(slices.Clone(all), func(obj *edit.Object) bool { return find(others, obj) != nil })
}

func ofKind(all []*edit.Object, kind string) []*edit.Object {
	return slices.DeleteFunc(slices.Clone(all), func(obj *edit.Object) bool { return obj.GetKind() != kind })
}

func hasKind(all []*edit.Object, kind string) bool { return len(ofKind(all, kind)) > 0 }

func decode[T any](obj *edit.Object) *T {
	typed := new(T)
	// The passes have read the same objects into the same types, and would have failed on an error.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed)
	return typed
}

// conditionsOf returns none for a composite that doesn't exist.
func conditionsOf(state edit.State) []metav1.Condition {
	if state.Composite == nil {
		return nil
	}
	type composite struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	return decode[composite](state.Composite).Status.Conditions
}

// retained reports whether an object outlives its composite, since its Namespace owns it too.
func retained(obj metav1.Object) bool {
	isNamespace := func(owner metav1.OwnerReference) bool { return owner.Kind == k8s.Namespaces.Kind }
	return slices.ContainsFunc(obj.GetOwnerReferences(), isNamespace)
}

func hibernates(cluster *cnpg.Cluster) bool {
	return cluster.Annotations[cnpg.AnnotationHibernation] == "on"
}

// A deployment is the one that serves, with what the function has noted on its pod template.
type deployment struct {
	*appsv1.Deployment

	image        string
	database     annotation.DatabaseID
	templateHash string
	secretsHash  string
	// templateWithoutNotes is the pod template without those and our other annotations.
	templateWithoutNotes *corev1.PodTemplateSpec
}

// servingDeployment returns the Deployment that serves, as opposed to that of a preflight, or nil.
func servingDeployment(all []*edit.Object) *edit.Object {
	for _, obj := range all {
		if obj.GetAnnotations()[annotationKey] == coderpod.DeploymentKey {
			return obj
		}
	}
	return nil
}

func isOfRehearsal(obj *edit.Object) bool {
	return strings.HasPrefix(obj.GetAnnotations()[annotationKey], coderpod.RehearsalKeyPrefix)
}

func observeDeployment(obj *edit.Object) deployment {
	typed := decode[appsv1.Deployment](obj)
	template := &typed.Spec.Template

	withoutNotes := template.DeepCopy()
	maps.DeleteFunc(withoutNotes.Annotations, func(key, _ string) bool {
		return strings.HasPrefix(key, v1alpha1.Group+"/")
	})
	return deployment{
		Deployment: typed,
		// One that someone else made has no note of its image.
		image:                cmp.Or(annotation.Image.Read(template), coderpod.Container(template).Image),
		database:             annotation.Database.Read(template),
		templateHash:         annotation.TemplateHash.Read(template),
		secretsHash:          annotation.SecretsHash.Read(template),
		templateWithoutNotes: withoutNotes,
	}
}

// ImageOf returns the image of Coder that some composed objects run, or "" if they have no pods.
func ImageOf(composed []*edit.Object) string {
	obj := servingDeployment(composed)
	if obj == nil {
		return ""
	}
	return observeDeployment(obj).image
}

// backupTime returns when the backup ended that a Cluster is restored from, or "" if the edit makes no such Cluster.
func backupTime(e edit.Edit, cluster string) string {
	for _, obj := range ofKind(e.After.Objects, cnpg.Clusters.Kind) {
		if obj.GetName() == cluster {
			return ptr.Deref(annotation.Reverted.Read(obj), annotation.Revert{}).Time
		}
	}
	return ""
}
