package engine

import (
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// objectsByKey are composed objects, by the key under which the function desires each.
type objectsByKey map[string]*manifest.Object

func (objects objectsByKey) keys() []string { return slices.Sorted(maps.Keys(objects)) }

// sorted returns the objects in the order of their keys.
func (objects objectsByKey) sorted() []*manifest.Object {
	var all []*manifest.Object
	for _, key := range objects.keys() {
		all = append(all, objects[key])
	}
	return all
}

// ObservedState returns the composite and its composed objects as a pass shows them to the function.
func (r Request) ObservedState() (*fnv1.State, error) {
	p := newPass(r)
	return p.observedState(p.observe())
}

// observe returns the composite's composed objects. Crossplane hides one that someone else has come to control.
func (p pass) observe() objectsByKey {
	observed := objectsByKey{}
	for _, object := range p.req.Observed {
		if !p.controlledByAnother(object) {
			observed[xcrd.GetCompositionResourceName(object)] = object
		}
	}
	return observed
}

func (p pass) controlledByAnother(object *manifest.Object) bool {
	controller := metav1.GetControllerOfNoCopy(object)
	return controller != nil && controller.UID != p.xr.GetUID()
}

func (p pass) observedState(observed objectsByKey) (*fnv1.State, error) {
	xr, err := asResource(&p.xr.Unstructured)
	if err != nil {
		return nil, err
	}

	state := &fnv1.State{Composite: xr, Resources: map[string]*fnv1.Resource{}}
	for key, object := range observed {
		resource, err := asResource(object)
		if err != nil {
			return nil, err
		}
		resource.ConnectionDetails, err = p.req.connectionDetails(object)
		if err != nil {
			return nil, err
		}
		state.Resources[key] = resource
	}
	return state, nil
}

// ConnectionSecret selects the Secret that a managed resource writes. It has no name if the object writes none.
func ConnectionSecret(object *manifest.Object) Selector {
	return Selector{
		TypeMeta:  metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		Namespace: object.GetNamespace(),
		Name:      manifest.String(object, "spec", "writeConnectionSecretToRef", "name"),
	}
}

// connectionDetails returns the content of an object's connection Secret, or nil if there is none yet.
func (r Request) connectionDetails(object *manifest.Object) (map[string][]byte, error) {
	selector := ConnectionSecret(object)
	if selector.Name == "" {
		return nil, nil
	}
	found := r.find(selector)
	if len(found) == 0 {
		return nil, nil
	}

	var secret corev1.Secret
	if err := manifest.Decode(found[0], &secret); err != nil {
		return nil, err
	}
	return secret.Data, nil
}
