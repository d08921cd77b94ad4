package xrd

import (
	"maps"
	"slices"
	"strings"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// A rawNode is a node of a schema, with those below it still in JSON.
type rawNode struct {
	Properties map[string]jsontext.Value `json:"properties,omitempty"`
	Rules      []extv1.ValidationRule    `json:"x-kubernetes-validations,omitempty"`
	Rest       jsontext.Value            `json:",inline"`
}

func (d *Definition) narrowTo(fields map[string]any) (*narrowValidator, error) {
	var root, spec rawNode
	if err := json.Unmarshal(d.XRD.Spec.Versions[0].Schema.OpenAPIV3Schema.Raw, &root); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(root.Properties["spec"], &spec); err != nil {
		return nil, err
	}

	// A field with a default is there by the time that the object is judged.
	fields = maps.Clone(fields)
	for name, property := range spec.Properties {
		if hasDefault(property) {
			fields[name] = nil
		}
	}
	spec.Rules = slices.DeleteFunc(spec.Rules, func(rule extv1.ValidationRule) bool { return holdsFor(rule, fields) })
	// A rule compiles only if the schema has all the fields that it names.
	rules := slices.Concat(root.Rules, spec.Rules)
	maps.DeleteFunc(spec.Properties, func(name string, _ jsontext.Value) bool {
		_, present := fields[name]
		return !present && !anyNames(rules, name)
	})

	var err error
	root.Properties["spec"], err = json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	schema := &xpextv1.CompositeResourceValidation{}
	schema.OpenAPIV3Schema.Raw, err = json.Marshal(root)
	if err != nil {
		return nil, err
	}
	xrd := d.XRD.DeepCopy()
	xrd.Spec.Versions[0].Schema = schema

	v, err := d.validatorOf(xrd)
	if err != nil {
		return nil, err
	}
	return &narrowValidator{validator: v, fields: fields}, nil
}

func hasDefault(property jsontext.Value) bool {
	var node struct {
		Default jsontext.Value `json:"default"`
	}
	// A property that can't be read is kept, for the validator to report.
	return json.Unmarshal(property, &node) != nil || node.Default != nil
}

// anyNames reports whether one of some rules may refer to a field.
func anyNames(rules []extv1.ValidationRule, field string) bool {
	return slices.ContainsFunc(rules, func(rule extv1.ValidationRule) bool {
		return strings.Contains(rule.Rule+rule.MessageExpression+rule.FieldPath, field)
	})
}
