package xrd

import (
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A narrowValidator knows only some fields of the spec. Preparing the whole schema takes longer than all the rest of a
// render, and most of it describes fields such as volumes and affinity, which few manifests have.
type narrowValidator struct {
	*validator

	// fields has a key for each one that it may be used for.
	fields map[string]any
}

// validatorFor returns one that judges an edit as the whole schema would. The first object gets a narrow one, which
// also serves all later ones that have no other fields.
func (d *Definition) validatorFor(object, old map[string]any) (*validator, error) {
	fields := map[string]any{}
	for _, o := range []map[string]any{object, old} {
		spec, _ := o["spec"].(map[string]any)
		for name := range spec {
			fields[name] = nil
		}
	}

	// If this fails, the whole schema does the job, or else reports the same error.
	d.makeNarrow.Do(func() { d.narrow, _ = d.narrowTo(fields) })
	if d.narrow != nil && d.narrow.knows(fields) {
		return d.narrow.validator, nil
	}
	return d.whole()
}

func (n *narrowValidator) knows(fields map[string]any) bool {
	for name := range fields {
		if _, known := n.fields[name]; !known {
			return false
		}
	}
	return true
}

func (d *Definition) narrowTo(fields map[string]any) (*narrowValidator, error) {
	schema, err := d.schemaWithoutFields()
	if err != nil {
		return nil, err
	}
	spec := schema.Properties["spec"]

	// A field with a default is there by the time that the object is judged.
	fields = maps.Clone(fields)
	for name := range spec.Properties {
		fields[name] = nil
	}
	spec.XValidations = slices.DeleteFunc(spec.XValidations, func(rule extv1.ValidationRule) bool {
		return holdsFor(rule, fields)
	})
	schema.Properties["spec"] = spec

	// A rule compiles only if the schema has all the fields that it names.
	rules := slices.Concat(schema.XValidations, spec.XValidations)
	err = d.addFields(schema, func(name string) bool {
		_, present := fields[name]
		return present || anyNames(rules, name)
	})
	if err != nil {
		return nil, err
	}

	v, err := newValidator(schema)
	if err != nil {
		return nil, err
	}
	return &narrowValidator{validator: v, fields: fields}, nil
}

// anyNames reports whether one of some rules may refer to a field.
func anyNames(rules []extv1.ValidationRule, field string) bool {
	return slices.ContainsFunc(rules, func(rule extv1.ValidationRule) bool {
		return strings.Contains(rule.Rule+rule.MessageExpression+rule.FieldPath, field)
	})
}
