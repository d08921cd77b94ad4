package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/k8s"
)

// A Composite is the resource that a user applied, be it an XR or a claim.
type Composite struct {
	// Kind is the namespaced kind, also for a claim.
	Kind string
	// Name and Namespace are those of the claim, if there is one.
	Name, Namespace string

	UID types.UID
	// Generation is that of the user's own resource: the claim, if there is one.
	Generation int64
	// SpecHash is the hash of the spec, with the Composition's defaults.
	SpecHash string
	// Last is the status that the last pass wrote.
	Last v1alpha1.Status
	// WasReady is the composite's Ready condition before this pass.
	WasReady bool
	// WasValid is true if the last pass accepted the spec that the composite had then.
	WasValid bool
	// LastWarnings is the message of the condition Warnings before this pass.
	LastWarnings string
	// Adopt allows taking over objects that no controller owns.
	Adopt bool
}

// Unchanged reports whether the spec is the one that was last accepted.
func (c Composite) Unchanged() bool { return c.SpecHash != "" && c.SpecHash == c.Last.SpecHash }

// Unedited reports whether there is no sign of an edit since the status was written. Unlike Unchanged, it gives the
// benefit of the doubt to a status that has no hash to compare.
func (c Composite) Unedited() bool { return c.Unchanged() || storedWithoutSpecHash(c.Last) }

// Meta returns the metadata of a composed object. The caller's labels may replace part-of, but not managed-by, since
// the command finds composed objects by that.
func (c Composite) Meta(name string, labels, annotations map[string]string) metav1.ObjectMeta {
	partOf := map[string]string{k8s.LabelPartOf: "coder"}
	managedBy := map[string]string{k8s.LabelManagedBy: k8s.ManagedBy}
	return metav1.ObjectMeta{
		Name:        name,
		Namespace:   c.Namespace,
		Labels:      k8s.Merge(partOf, labels, managedBy),
		Annotations: annotations,
	}
}

// Data desires an object that holds the user's data, or belongs with that. If retain is true it outlives the
// composite. It is marked, so that the next composite of this kind and name can take it back.
func (c Composite) Data(key string, obj k8s.Object, retain bool) Desired {
	obj.SetAnnotations(k8s.Merge(obj.GetAnnotations(), annotation.RetainedFor.With(c.String())))
	return Desired{Key: key, Object: obj, Retain: &retain}
}

// String returns KIND/NAME. It is stored on retained objects, so it must never change.
func (c Composite) String() string { return c.Kind + "/" + c.Name }

// An Input is what was written for a composite of one kind.
type Input[Spec any] struct {
	Composite Composite
	// Spec is the user's spec over the platform team's defaults.
	Spec     Spec
	Settings input.Settings
	// UserSet reports whether the user, rather than a default, set the field at a path in the spec.
	UserSet func(path ...string) bool
	// UserSpec decodes what the user wrote, without the defaults.
	UserSpec func(into *Spec) error
}
