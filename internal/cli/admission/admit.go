package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

type validators struct {
	structural *schema.Structural
	schema     validation.SchemaValidator
	rules      *rules
}

func newValidators(s *extv1.JSONSchemaProps) (*validators, error) {
	props := &apiextensions.JSONSchemaProps{}
	err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(s, props, nil)
	if err != nil {
		return nil, err
	}
	v := &validators{}
	if v.structural, err = schema.NewStructural(props); err != nil {
		return nil, err
	}
	v.rules = takeRules(v.structural, true)
	v.schema, _, err = validation.NewSchemaValidator(props)
	return v, err
}

// Admit applies the defaults that an API server would apply to o, and returns every reason it
// would have to refuse o under strict field validation, one on a line.
func (d *Definition) Admit(ctx context.Context, o *manifest.Object) error {
	return d.AdmitUpdate(ctx, o, nil)
}

// AdmitUpdate is Admit for an object that replaces old, which may be nil.
func (d *Definition) AdmitUpdate(ctx context.Context, o, old *manifest.Object) error {
	version := d.CRD.Spec.Versions[0]
	if want := d.CRD.Spec.Group + "/" + version.Name; o.GetAPIVersion() != want {
		return fmt.Errorf("apiVersion: %q is unknown: use %s", o.GetAPIVersion(), want)
	}

	v, err := d.validators()
	if err != nil {
		return fmt.Errorf("cannot use the schema: %w", err)
	}
	structural := v.structural

	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(o.Object,
		objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return fmt.Errorf("metadata: %w", err)
	}
	if meta == nil {
		return errors.New("metadata.name: Required value")
	}
	namespaced := d.Namespaced()
	switch {
	case !namespaced:
		meta.Namespace = ""
	case meta.Namespace == "":
		meta.Namespace = metav1.NamespaceDefault
	}
	meta.Generation = max(meta.Generation, 1)
	if err := objectmeta.SetObjectMeta(o.Object, meta); err != nil {
		return fmt.Errorf("metadata: %w", err)
	}

	track := schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = append(unknown, pruning.PruneWithOptions(o.Object, structural, true, track)...)
	defaulting.PruneNonNullableNullsWithoutDefaults(o.Object, structural)
	defaulting.Default(o.Object, structural)

	invalid := validation.ValidateCustomResource(nil, o.Object, v.schema)
	// Rules may be evaluated only on values that have the right shape.
	if len(invalid) == 0 {
		var before any
		if old != nil {
			before = old.Object
		}
		rules := v.rules.validator(o.Object)
		invalid, _ = rules.Validate(ctx, nil, structural, o.Object, before, celconfig.RuntimeCELCostBudget)
	}
	invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, structural, o.Object)...)
	invalid = append(invalid,
		metavalidation.ValidateObjectMeta(meta, namespaced, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))...)
	return refusal(o, unknown, invalid)
}

func refusal(o *manifest.Object, unknown []string, invalid field.ErrorList) error {
	var lines []string
	for _, path := range unknown {
		lines = append(lines, path+": unknown field: check its spelling and indentation")
	}
	// The validator repeats the fault of a number-or-string without its field.
	unnamed := func(err *field.Error) bool { return err.Field == "<nil>" }
	if named := slices.DeleteFunc(slices.Clone(invalid), unnamed); len(named) > 0 {
		invalid = named
	}
	for _, err := range invalid {
		if err.Field == "spec" && err.Type == field.ErrorTypeRequired {
			err.Detail = "Crossplane needs one, even if it is empty: write `spec: {}`"
		}
		lines = append(lines, cmp.Or(quantityCure(o, err.Field), typeCure(err), err.Error()))
	}
	slices.Sort(lines)

	var errs []error
	for _, line := range slices.Compact(lines) {
		errs = append(errs, errors.New(line))
	}
	return errors.Join(errs...)
}

// typeCure is for a value that YAML reads as another type than its writer meant, or is empty.
func typeCure(err *field.Error) string {
	switch scalar := err.BadValue == "boolean" || err.BadValue == "integer" || err.BadValue == "number"; {
	case err.Type != field.ErrorTypeTypeInvalid:
	case scalar && strings.Contains(err.Detail, "must be of type string"):
		return err.Field + ": must be of type string: put the value in quotes"
	case strings.Contains(err.Detail, "must be of type object"):
		return err.Field + ": must be of type object: give it fields, which docs/reference lists"
	case err.BadValue == "string" && strings.Contains(err.Detail, "must be of type integer"):
		return err.Field + ": must be of type integer: remove any quotes, and give a ${VARIABLE} its value with --substitute"
	}
	return ""
}
