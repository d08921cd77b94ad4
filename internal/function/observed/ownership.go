package observed

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const (
	msgDeleting   = "%s %q is being deleted: wait until it is gone."
	msgControlled = "%s %q belongs to %s %q: remove that, or choose another name."
	msgNotOurs    = "%s %q exists and is not ours: remove it, choose another name, " +
		"or set spec.adoptExisting to true to take it over."
)

// Existing describes the object that has a name, if any.
func (s *State) Existing(kind metav1.TypeMeta, name string) plan.Existing {
	obj := s.metadata(kind, name)
	if obj == nil {
		return plan.Existing{}
	}

	var existing plan.Existing
	_, composed := s.composedByName[s.named(kind, name)]
	switch {
	case !composed:
		existing.Obstacle = s.obstacle(kind.Kind, obj)
	case obj.GetDeletionTimestamp() == nil:
		// One that is being deleted gets no hash, so it never counts as applied.
		existing.Hash = annotation.SpecHash.Read(obj)
	}

	for _, owner := range obj.GetOwnerReferences() {
		if owner.Kind == k8s.Namespaces.Kind {
			existing.Namespace = s.namespaceOwner(owner)
			break
		}
	}
	return existing
}

// metadata returns that of the object with a name, or nil. It decodes no more than it must.
func (s *State) metadata(kind metav1.TypeMeta, name string) metav1.Object {
	if obj, decoded := s.decoded[s.named(kind, name)].(metav1.Object); decoded {
		return obj
	}
	if obj := Get(s, k8s.Kind[metav1.PartialObjectMetadata]{TypeMeta: kind}, name); obj != nil {
		return obj
	}
	return nil
}

// obstacle says why the composite may not take an object that it hasn't composed, or returns "" if it may.
func (s *State) obstacle(kind string, obj metav1.Object) string {
	controller := metav1.GetControllerOfNoCopy(obj)
	switch {
	case controller != nil && controller.UID == s.Composite.UID:
		// Crossplane made it for this composite, and has lost its reference to it.
		return ""
	case obj.GetDeletionTimestamp() != nil:
		return fmt.Sprintf(msgDeleting, kind, obj.GetName())
	case controller != nil:
		return fmt.Sprintf(msgControlled, kind, obj.GetName(), controller.Kind, controller.Name)
	case s.Composite.Adopt, annotation.RetainedFor.Read(obj) == s.Composite.String():
		return ""
	}
	return fmt.Sprintf(msgNotOurs, kind, obj.GetName())
}

// existingToRetain is Existing, but has the Namespace as an owner even before the object does, if it is to be retained.
func (s *State) existingToRetain(kind metav1.TypeMeta, name string, retain *bool) plan.Existing {
	existing := s.Existing(kind, name)
	if !ptr.Deref(retain, false) || existing.Namespace != nil {
		return existing
	}
	// A cluster always has the Namespace, with a UID. Only a render may lack either.
	namespace := GetIn(s, k8s.Namespaces, "", s.Composite.Namespace)
	if namespace != nil && namespace.UID != "" {
		existing.Namespace = s.namespaceOwner(metav1.OwnerReference{UID: namespace.UID})
	}
	return existing
}

// namespaceOwner completes a reference to the composite's Namespace. The composite stays the object's controller.
func (s *State) namespaceOwner(owner metav1.OwnerReference) *metav1.OwnerReference {
	owner.APIVersion = k8s.Namespaces.APIVersion
	owner.Kind = k8s.Namespaces.Kind
	owner.Name = s.Composite.Namespace
	owner.Controller = nil
	return &owner
}
