package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/xrd"
)

// Admit gives an object the defaults that an API server would give it. It returns every reason that the server would
// have to refuse the object under strict field validation, one on a line.
func (d *Definition) Admit(ctx context.Context, object *manifest.Object) error {
	return d.AdmitUpdate(ctx, object, nil)
}

// AdmitUpdate is Admit for an object that replaces old, which may be nil.
func (d *Definition) AdmitUpdate(ctx context.Context, object, old *manifest.Object) error {
	apiVersion := d.XRD.Spec.Group + "/" + d.XRD.Spec.Versions[0].Name
	if object.GetAPIVersion() != apiVersion {
		return fmt.Errorf("apiVersion: %q is unknown: use %s", object.GetAPIVersion(), apiVersion)
	}

	if err := manifest.CheckSize(object.Object); err != nil {
		return err
	}

	inMetadata, err := d.admitMetadata(object)
	if err != nil {
		return err
	}

	var before map[string]any
	if old != nil {
		before = old.Object
	}
	elsewhere, err := d.Validate(ctx, object.Object, before)
	if err != nil {
		return err
	}
	return refusal(object, inMetadata, elsewhere)
}

// admitMetadata gives an object its namespace and its first generation, and returns the faults of its metadata.
func (d *Definition) admitMetadata(object *manifest.Object) (xrd.Faults, error) {
	options := objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}
	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, options)
	if err != nil {
		return xrd.Faults{}, fmt.Errorf("metadata: %w", err)
	}
	if meta == nil {
		return xrd.Faults{}, errors.New("metadata.name: Required value")
	}

	switch {
	case !d.Namespaced():
		meta.Namespace = ""
	case meta.Namespace == "":
		meta.Namespace = metav1.NamespaceDefault
	}
	meta.Generation = max(meta.Generation, 1)
	if err := objectmeta.SetObjectMeta(object.Object, meta); err != nil {
		return xrd.Faults{}, fmt.Errorf("metadata: %w", err)
	}

	path := field.NewPath("metadata")
	invalid := metavalidation.ValidateObjectMeta(meta, d.Namespaced(), metavalidation.NameIsDNSSubdomain, path)
	return xrd.Faults{Unknown: unknown, Invalid: invalid}, nil
}

// refusal returns an error with a line for each fault, in order, or nil if there is none.
func refusal(object *manifest.Object, all ...xrd.Faults) error {
	var lines []string
	for _, faults := range all {
		for _, path := range faults.Unknown {
			lines = append(lines, path+": unknown field: check its spelling and indentation")
		}
		for _, fault := range faults.Invalid {
			lines = append(lines, withCure(object, fault))
		}
	}
	slices.Sort(lines)

	var errs []error
	for _, line := range slices.Compact(lines) {
		errs = append(errs, errors.New(line))
	}
	return errors.Join(errs...)
}
