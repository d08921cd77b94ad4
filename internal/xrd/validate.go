package xrd

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Faults are what an API server would hold against an object under strict field validation.
type Faults struct {
	// Unknown are the paths of fields that the schema lacks.
	Unknown []string
	// Invalid are the values that break the schema or one of its rules, in no fixed order.
	Invalid field.ErrorList
}

// Validate returns the faults of an object, apart from those of its metadata. Like an API server, it first removes
// unknown fields and nulls from the object, and fills in the schema's defaults.
//
// old is the object that it replaces. If old is nil, the rules that compare the two are left out.
func (d *Definition) Validate(ctx context.Context, object, old map[string]any) (Faults, error) {
	v, err := d.validatorFor(object, old)
	if err != nil {
		return Faults{}, fmt.Errorf("cannot use the schema of %s: %w", d.Kind, err)
	}

	track := schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown := pruning.PruneWithOptions(object, v.structural, true, track)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structural)
	defaulting.Default(object, v.structural)

	invalid := withoutRepeats(validation.ValidateCustomResource(nil, object, v.values))
	// Rules may be evaluated only on values that have the right shape.
	if len(invalid) == 0 {
		invalid = v.brokenRules(ctx, object, old)
	}
	invalid = append(invalid, listtype.ValidateListSetsAndMaps(nil, v.structural, object)...)
	return Faults{Unknown: unknown, Invalid: invalid}, nil
}

// A validator is a schema in the three forms that the API server's libraries need.
type validator struct {
	// structural has the types, the defaults and the keys of lists.
	structural *schema.Structural
	// values checks bounds, patterns, enums and required fields.
	values validation.SchemaValidator
	rules  *rules
}

func newValidator(external *extv1.JSONSchemaProps) (*validator, error) {
	internal := &apiextensions.JSONSchemaProps{}
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, internal, nil); err != nil {
		return nil, err
	}
	structural, err := schema.NewStructural(internal)
	if err != nil {
		return nil, err
	}
	values, _, err := validation.NewSchemaValidator(internal)
	if err != nil {
		return nil, err
	}
	return &validator{structural: structural, values: values, rules: takeRules(structural, true)}, nil
}

func (v *validator) brokenRules(ctx context.Context, object, old map[string]any) field.ErrorList {
	// A nil map in an interface isn't nil, and would count as an object that exists.
	var before any
	if old != nil {
		before = old
	}
	broken, _ := v.rules.validator(object).Validate(ctx, nil, v.structural, object, before, celconfig.RuntimeCELCostBudget)
	return broken
}

// withoutRepeats drops the second report of a wrong number-or-string, which names no field.
func withoutRepeats(invalid field.ErrorList) field.ErrorList {
	named := slices.DeleteFunc(slices.Clone(invalid), func(err *field.Error) bool { return err.Field == "<nil>" })
	if len(named) == 0 {
		return invalid
	}
	return named
}
