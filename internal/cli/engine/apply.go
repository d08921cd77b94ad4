package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// An APIServer takes the writes of a pass to its composed objects.
type APIServer interface {
	// Apply creates or updates an object, which it may keep and change. If it returns an Invalid error of Kubernetes,
	// the pass goes on with the other objects. Any other error ends the pass.
	Apply(desired *manifest.Object) error
	// Delete removes an object.
	Delete(observed *manifest.Object)
}

// dryRun is the API server of a render. It accepts everything and stores nothing.
type dryRun struct{}

func (dryRun) Apply(*manifest.Object) error { return nil }
func (dryRun) Delete(*manifest.Object)      {}

// inheritedLabels are those that Crossplane copies from a composite to all that it composes.
var inheritedLabels = []string{
	xcrd.LabelKeyNamePrefixForComposed, xcrd.LabelKeyClaimName, xcrd.LabelKeyClaimNamespace,
}

// desiredObjects returns the pipeline's resources as Crossplane applies them, with the metadata that makes them the
// composite's.
func (p pass) desiredObjects(state *fnv1.State, observed objectsByKey) (objectsByKey, error) {
	labels := map[string]string{}
	for _, label := range inheritedLabels {
		if value := p.xr.GetLabels()[label]; value != "" {
			labels[label] = value
		}
	}
	controller := meta.AsController(meta.TypedReferenceTo(p.xr, p.xr.GroupVersionKind()))

	desired := objectsByKey{}
	for key, resource := range state.GetResources() {
		object := asObject(resource)
		// A name counts only at creation.
		if existing := observed[key]; existing != nil {
			object.SetNamespace(existing.GetNamespace())
			object.SetName(existing.GetName())
		}
		// A namespaced composite can compose into its own namespace only.
		if namespace := p.xr.GetNamespace(); namespace != "" {
			object.SetNamespace(namespace)
		}

		xcrd.SetCompositionResourceName(object, key)
		meta.AddLabels(object, labels)
		if err := meta.AddControllerReference(object, controller); err != nil {
			return nil, err
		}
		desired[key] = object
	}
	return desired, nil
}

// collectGarbage deletes each observed object whose key is no longer desired. Crossplane does so before it applies
// anything, and so even in a pass that then fails.
func collectGarbage(api APIServer, observed, desired objectsByKey) {
	for _, key := range observed.keys() {
		// Without a controller reference, nothing proves that the composite has made the object.
		controlled := metav1.GetControllerOfNoCopy(observed[key]) != nil
		if desired[key] == nil && controlled {
			api.Delete(observed[key])
		}
	}
}

// apply writes the desired objects, and returns the keys of those that the API server has found invalid. Crossplane
// takes them in no fixed order. Here they go by key, so that the same input gives the same output.
func apply(api APIServer, desired objectsByKey) (invalid []string, err error) {
	for _, key := range desired.keys() {
		err := api.Apply(desired[key])
		if kerrors.IsInvalid(err) {
			invalid = append(invalid, key)
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("cannot apply composed resource %q: %w", key, err)
		}
	}
	return invalid, nil
}

// references returns the composite's resourceRefs, in Crossplane's order.
func (p pass) references(composed []*manifest.Object) []corev1.ObjectReference {
	var refs []corev1.ObjectReference
	for _, object := range composed {
		ref := corev1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()}
		// The references of a namespaced composite leave its own namespace out.
		if p.xr.GetNamespace() == "" {
			ref.Namespace = object.GetNamespace()
		}
		refs = append(refs, ref)
	}
	slices.SortFunc(refs, func(a, b corev1.ObjectReference) int {
		return cmp.Compare(a.APIVersion+a.Kind+a.Name+a.Namespace, b.APIVersion+b.Kind+b.Name+b.Namespace)
	})
	return refs
}
