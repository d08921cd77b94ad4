package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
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
	// Generation is that of the spec, as the user's own resource counts, and SpecHash its hash, defaults included.
	Generation int64
	SpecHash   string
	// Last is the status that it has, and WasReady its Ready condition.
	Last     v1alpha1.Status
	WasReady bool
	// Adopt allows taking over objects that no controller owns.
	Adopt bool
}

// Unchanged reports whether the spec is the one that was last accepted.
func (c Composite) Unchanged() bool { return c.SpecHash != "" && c.SpecHash == c.Last.SpecHash }

// Unedited reports whether there is no sign of an edit since the status was written. The first release stored no hash
// of the spec, so its status shows none.
func (c Composite) Unedited() bool {
	return c.Unchanged() || c.Last.SpecHash == "" && c.Last.Phase != ""
}

// Meta returns the metadata of a composed object.
func (c Composite) Meta(name string, labels, annotations map[string]string) metav1.ObjectMeta {
	labels = k8s.Merge(map[string]string{k8s.LabelPartOf: "coder"}, labels, map[string]string{k8s.LabelManagedBy: k8s.ManagedBy})
	return metav1.ObjectMeta{Name: name, Namespace: c.Namespace, Labels: labels, Annotations: annotations}
}

// Data returns an object that outlives the composite if retain is true, for the next of that kind and name.
func (c Composite) Data(key string, obj k8s.Object, retain bool) Desired {
	obj.SetAnnotations(k8s.Merge(obj.GetAnnotations(), annotation.RetainedFor.With(c.String())))
	return Desired{Key: key, Object: obj, Retain: &retain}
}

func (c Composite) String() string { return c.Kind + "/" + c.Name }

// An Input is what was written for a composite of one kind.
type Input[Spec any] struct {
	Composite Composite
	// Spec is the user's spec over the platform team's defaults.
	Spec     Spec
	Settings input.Settings
	// UserSet reports whether the user, rather than a default, set the field at a path in the spec.
	UserSet func(path ...string) bool
}
