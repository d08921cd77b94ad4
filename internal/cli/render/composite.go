package render

import (
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// composite returns the subject's composite, with the identity and the status that it has in the cluster. A manifest
// has neither its UID nor, for a claim, its name. The objects that it has composed have both.
func (s *Subject) composite() *manifest.Object {
	owner := s.ownerOfObserved()

	xr := s.DeepCopy()
	if s.IsClaim() {
		name := compositeName(s.GetName())
		if owner != nil {
			name = owner.Name
		}
		xr = engine.CompositeFor(s.Object, s.XRD.Spec.Names.Kind, name)
		s.keepRevision(xr)
	}
	if owner != nil && owner.UID != "" {
		xr.SetUID(owner.UID)
	}
	if s.Previous != nil && s.Previous.Object["status"] != nil {
		xr.Object["status"] = s.Previous.Object["status"]
	}
	return xr
}

// ownerOfObserved returns the reference that the composed objects have to their composite, or nil.
func (s *Subject) ownerOfObserved() *metav1.OwnerReference {
	var owner *metav1.OwnerReference
	for _, object := range s.Observed {
		if controller := metav1.GetControllerOf(object); controller != nil {
			owner = controller
		}
	}
	return owner
}

// compositeName names a claim's composite as Crossplane does, but with a suffix that isn't random.
func compositeName(claim string) string {
	const longestBase = 57
	base := claim[:min(len(claim), longestBase)]
	return strings.TrimRight(base, ".") + "-xxxxx"
}

// keepRevision gives a claim's composite the revision that it had before, unless the claim names one. Under the policy
// Manual, Crossplane doesn't tell a claim which revision its composite has got.
func (s *Subject) keepRevision(xr *manifest.Object) {
	view := engine.Request{XRD: s.XRD}.View
	if s.Previous == nil || view(xr).GetCompositionRevisionReference() != nil {
		return
	}
	if revision := view(s.Previous).GetCompositionRevisionReference(); revision != nil {
		view(xr).SetCompositionRevisionReference(revision)
	}
}

// hasComposite reports whether an object is the subject's composite.
func (s *Subject) hasComposite(object *manifest.Object) bool {
	name := object.GetName()
	if s.IsClaim() {
		name = object.GetLabels()[xcrd.LabelKeyClaimName]
	}
	return object.GetKind() == s.XRD.Spec.Names.Kind && name == s.GetName()
}

// hasComposed reports whether an object is one that the subject has composed, and not another composite's.
func (s *Subject) hasComposed(object *manifest.Object) bool {
	if object.GetAnnotations()[xcrd.AnnotationKeyCompositionResourceName] == "" {
		return false
	}
	controller := metav1.GetControllerOf(object)
	if controller == nil {
		return true
	}
	// The reference doesn't name the composite's claim, but Crossplane copies that label to all that it composes.
	owner := manifest.New(controller.APIVersion, controller.Kind, "", controller.Name)
	owner.SetLabels(object.GetLabels())
	return s.hasComposite(owner)
}

// crossplaneFieldsPath returns where the kinds of an XRD have Crossplane's own fields, such as compositionRef.
func crossplaneFieldsPath(xrd *xpextv1.CompositeResourceDefinition) []string {
	if xrd.OffersClaim() {
		return []string{"spec"}
	}
	return []string{"spec", "crossplane"}
}
