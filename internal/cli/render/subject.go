package render

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Subject is a composite or a claim to render.
type Subject struct {
	*manifest.Object
	*admission.Definition

	// File is where it was read.
	File string
	// saved is the object with the status that its manifest had. That tells of objects which a render may lack.
	saved *manifest.Object
	// invalid is why admission has refused it.
	invalid error

	// The rest is what a cluster holds of it already, if anything.

	// Stored is the object that it replaces.
	Stored *manifest.Object
	// Previous is its composite, as the last pass left it.
	Previous *manifest.Object
	// Observed are the objects that it has composed, and Written the Secrets of their controllers.
	Observed, Written []*manifest.Object
}

// Namespace returns where the subject's objects go.
func (s *Subject) Namespace() string {
	return cmp.Or(s.GetNamespace(), manifest.String(s.Object, "spec", "claimRef", "namespace"), metav1.NamespaceDefault)
}

// Replace makes the subject an edit of what a cluster holds. It keeps the fields that Crossplane has set there.
func (s *Subject) Replace(stored, composite *manifest.Object, composed []*manifest.Object) {
	s.Stored, s.Previous, s.Observed = stored, composite, composed
	s.SetGeneration(stored.GetGeneration() + 1)

	if s.Object.Object["spec"] == nil {
		return // Admission says so.
	}
	path := []string{"spec", "crossplane"}
	if s.XRD.OffersClaim() {
		path = path[:1]
	}
	for key, value := range manifest.Child(stored.Object, path...) {
		// Crossplane gives a claim its composite's selector back.
		stays := crossplaneField.MatchString(key) && !manifest.Applied(stored, key) ||
			key == "compositionRevisionSelector" && s.IsClaim()
		if stays && manifest.Child(s.Object.Object, path...)[key] == nil {
			_ = unstructured.SetNestedField(s.Object.Object, value, append(path, key)...) // Admission names a bad type.
		}
	}
}

// crossplaneField matches those that Crossplane sets itself. Its others, such as a selector, an edit may remove.
var crossplaneField = regexp.MustCompile(`^(composition(Revision)?Ref|compositionUpdatePolicy|resourceRefs?|claimRef)$`)

// is reports whether o is the subject's composite.
func (s *Subject) is(o *manifest.Object) bool {
	name := o.GetName()
	if s.IsClaim() {
		name = o.GetLabels()[xcrd.LabelKeyClaimName]
	}
	return o.GetKind() == s.XRD.Spec.Names.Kind && name == s.GetName()
}

// composed reports whether the subject composed o. The export of a namespace holds others' objects too.
func (s *Subject) composed(o *manifest.Object) bool {
	if o.GetAnnotations()[xcrd.AnnotationKeyCompositionResourceName] == "" {
		return false
	}
	ref := metav1.GetControllerOf(o)
	if ref == nil {
		return true
	}
	owner := manifest.New(ref.APIVersion, ref.Kind, "", ref.Name)
	owner.SetLabels(o.GetLabels()) // Crossplane copies the claim's name from the composite.
	return s.is(owner)
}

// composite returns the subject's composite, with the identity and the status that it has in the cluster.
func (s *Subject) composite() *manifest.Object {
	owner := &metav1.OwnerReference{Name: compositeName(s.GetName())}
	for _, o := range s.Observed {
		owner = cmp.Or(metav1.GetControllerOf(o), owner)
	}

	xr := s.DeepCopy()
	if s.IsClaim() {
		xr = engine.CompositeFor(s.Object, s.XRD.Spec.Names.Kind, owner.Name)
	}
	// Under the policy Manual, a claim isn't told which revision its composite has got.
	view := engine.Request{XRD: s.XRD}.View
	if s.IsClaim() && s.Previous != nil && view(xr).GetCompositionRevisionReference() == nil {
		if ref := view(s.Previous).GetCompositionRevisionReference(); ref != nil {
			view(xr).SetCompositionRevisionReference(ref)
		}
	}
	xr.SetUID(cmp.Or(owner.UID, xr.GetUID()))
	if s.Previous != nil && s.Previous.Object["status"] != nil {
		xr.Object["status"] = s.Previous.Object["status"]
	}
	return xr
}

// compositeName names a claim's composite as Crossplane does, but with a suffix that isn't random.
func compositeName(claim string) string {
	const longestBase = 57
	return strings.TrimRight(claim[:min(len(claim), longestBase)], ".") + "-xxxxx"
}

// Reasons returns why a subject was refused, one on a line.
func Reasons(err error) []string {
	lines := strings.Split(err.Error(), "\n")
	if names := manifest.Variables(err.Error()); len(names) > 0 {
		lines = append(lines, fmt.Sprintf(msgVariable, names[0]))
	}
	return lines
}

// Refused returns an error that names the subject and its file.
func (s *Subject) Refused(err error) error {
	return fmt.Errorf("%s: cannot render %s:\n  %s", s.File, manifest.Name(s.Object), strings.Join(Reasons(err), "\n  "))
}
