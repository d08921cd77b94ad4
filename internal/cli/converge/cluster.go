package converge

import (
	"fmt"
	"slices"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A cluster is what the controllers make of one pass's objects.
type cluster struct {
	// previous are the composed objects as they were before the pass.
	previous []*manifest.Object

	// objects are the composed objects with their new status.
	objects []*manifest.Object
	// secrets are all that the controllers have written.
	secrets []*manifest.Object
	// reissued are those of the secrets whose Certificate the pass has edited. They replace even a real Secret.
	reissued []*manifest.Object
	// podReports are those of the pods of rehearsals.
	podReports []*manifest.Object
	// ownerPresumed is true if a FirstUser has been given an answer that Coder never gave.
	ownerPresumed bool
}

// MakeReady runs the controller of one stored object, if it has one. It gives the object the status of a healthy one at
// its generation, whatever the status was, and returns the Secrets that the controller writes.
func MakeReady(object *manifest.Object) ([]*manifest.Object, error) {
	c := &cluster{}
	if err := c.runController(object); err != nil {
		return nil, err
	}
	return c.secrets, nil
}

// Observe returns what a converged render printed as a cluster would return it: the composed objects
// with their status, and the Secrets that their controllers write.
func Observe(printed []*manifest.Object) ([]*manifest.Object, error) {
	// The printed Secrets have no values, and are told apart by having no controller.
	composed := slices.DeleteFunc(slices.Clone(printed), func(object *manifest.Object) bool {
		return metav1.GetControllerOf(object) == nil
	})
	c, err := runControllers(composed, nil)
	if err != nil {
		return nil, err
	}
	return slices.Concat(c.objects, c.secrets), nil
}

// runControllers stores the composed objects in place of the previous ones, and runs the controller of each.
func runControllers(composed, previous []*manifest.Object) (*cluster, error) {
	c := &cluster{previous: previous}
	for _, desired := range composed {
		object := c.store(desired)
		if err := c.runController(object); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// store adds a copy of a desired object, with the metadata that an API server gives it. No controller lags behind an
// edit here, so generations need no counting.
func (c *cluster) store(desired *manifest.Object) *manifest.Object {
	object := desired.DeepCopy()
	object.SetGeneration(1)
	object.SetCreationTimestamp(engine.Now)

	if previous := manifest.Find(c.previous, object); previous != nil {
		object.SetUID(previous.GetUID())
	}
	if object.GetUID() == "" {
		seed := object.GetNamespace() + "/" + manifest.Name(object)
		object.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(seed)).String()))
	}

	c.objects = append(c.objects, object)
	return object
}

func (c *cluster) runController(object *manifest.Object) error {
	reconcile := controllers[object.GroupVersionKind().GroupKind()]
	if reconcile == nil {
		return nil
	}
	status, err := reconcile(c, object)
	if err != nil {
		return fmt.Errorf("cannot make %s ready: %w", manifest.Name(object), err)
	}
	if status == nil {
		return nil
	}

	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return fmt.Errorf("cannot make %s ready: %w", manifest.Name(object), err)
	}
	object.Object["status"] = fields
	return nil
}

// previousStatus returns the status that an object had before the pass, or nil.
func (c *cluster) previousStatus(object *manifest.Object) manifest.Fields {
	previous := manifest.Find(c.previous, object)
	if previous == nil {
		return nil
	}
	return manifest.Child(previous.Object, "status")
}

// previousConditions returns the conditions in that status.
func (c *cluster) previousConditions(object *manifest.Object) []metav1.Condition {
	previous := manifest.Find(c.previous, object)
	if previous == nil {
		return nil
	}
	return manifest.Conditions(previous)
}

// edited reports whether the pass has changed an object that existed already.
func (c *cluster) edited(object *manifest.Object) bool {
	previous := manifest.Find(c.previous, object)
	return previous != nil && annotation.SpecHash.Read(previous) != annotation.SpecHash.Read(object)
}

// writeOwnedSecret adds a Secret that is deleted with its owner.
func (c *cluster) writeOwnedSecret(owner *manifest.Object, name string, data map[string]string) {
	secret := newSecret(owner.GetNamespace(), name, data)
	secret.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	c.secrets = append(c.secrets, secret)
}
