package admission

import (
	"maps"
	"regexp"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// rules are those in CEL of one part of a schema, and of the parts within it. Compiling all of them takes longer than
// a render, so those of each part are compiled when an object first needs them.
type rules struct {
	schema *schema.Structural
	// own returns a validator with the rules of this part alone.
	own func() *cel.Validator

	properties map[string]*rules
	// elements are the items of a list, or the values of a map.
	elements *rules
}

// takeRules moves the rules out of a schema. It returns nil if there are none.
func takeRules(s *schema.Structural, root bool) *rules {
	if s == nil {
		return nil
	}
	r := &rules{properties: map[string]*rules{}, elements: takeRules(s.Items, false)}
	if s.AdditionalProperties != nil {
		r.elements = takeRules(s.AdditionalProperties.Structural, false)
	}
	for name, property := range s.Properties {
		if inner := takeRules(&property, false); inner != nil {
			r.properties[name], s.Properties[name] = inner, property
		}
	}
	if len(s.XValidations) == 0 && len(r.properties) == 0 && r.elements == nil {
		return nil
	}
	r.schema, s.XValidations = new(*s), nil
	r.own = sync.OnceValue(func() *cel.Validator {
		return cel.NewValidator(r.schema, root || r.schema.XEmbeddedResource, celconfig.PerCallLimit)
	})
	return r
}

// validator returns one that judges these values of the part as that of the whole schema would.
func (r *rules) validator(values ...any) *cel.Validator {
	if r == nil || len(values) == 0 {
		return nil
	}
	v := cel.Validator{Schema: r.schema}
	var elements []any
	properties, needed := map[string][]any{}, false
	for _, value := range values {
		list, _ := value.([]any)
		fields, _ := value.(map[string]any)
		elements = slices.AppendSeq(append(elements, list...), maps.Values(fields))
		for name, field := range fields {
			properties[name] = append(properties[name], field)
		}
		for _, rule := range r.schema.XValidations {
			needed = needed || !vacuous(rule, fields)
		}
	}
	if needed {
		v = *r.own()
	}

	v.Properties = map[string]cel.Validator{}
	for name, inner := range r.properties {
		if found := inner.validator(properties[name]...); found != nil {
			v.Properties[name] = *found
		}
	}
	if r.schema.Items != nil {
		v.Items = r.elements.validator(elements...)
	} else {
		v.AdditionalProperties = r.elements.validator(elements...)
	}
	return &v
}

// guarded matches a rule that holds if a field is absent. Only ?: binds more weakly than ||, and a name with _ in it
// may be an escaped one.
var guarded = regexp.MustCompile(`^!has\(self\.([a-zA-Z0-9]+)\) \|\|[^?]*$`)

// vacuous reports whether a rule is about a field that an object lacks.
func vacuous(rule extv1.ValidationRule, fields map[string]any) bool {
	m := guarded.FindStringSubmatch(rule.Rule)
	if m == nil {
		return false
	}
	_, has := fields[m[1]]
	return !has
}
