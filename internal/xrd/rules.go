package xrd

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

// rules are the CEL rules of one node of a schema, and of the nodes below it. Compiling all of them takes longer than
// a render, so the rules of each node are compiled when an object first needs them.
type rules struct {
	// schema is the node, with its own rules but none of those below it.
	schema *schema.Structural
	// compile returns a validator for the node's own rules.
	compile func() *cel.Validator

	properties map[string]*rules
	// elements are the items of a list, or the values of a map.
	elements *rules
}

// takeRules moves the rules out of a schema, so that compiling one node doesn't compile those below it. It returns
// nil if there are none.
func takeRules(node *schema.Structural, isRoot bool) *rules {
	if node == nil {
		return nil
	}

	taken := &rules{properties: map[string]*rules{}, elements: takeRules(node.Items, false)}
	if node.AdditionalProperties != nil {
		taken.elements = takeRules(node.AdditionalProperties.Structural, false)
	}
	for name, property := range node.Properties {
		if below := takeRules(&property, false); below != nil {
			taken.properties[name] = below
			// The loop has a copy of the property, and only that has lost its rules.
			node.Properties[name] = property
		}
	}
	if len(node.XValidations) == 0 && len(taken.properties) == 0 && taken.elements == nil {
		return nil
	}

	taken.schema = new(*node)
	node.XValidations = nil
	taken.compile = sync.OnceValue(func() *cel.Validator {
		return cel.NewValidator(taken.schema, isRoot || taken.schema.XEmbeddedResource, celconfig.PerCallLimit)
	})
	return taken
}

// validator returns one that judges the values as a validator of the whole schema would. The values are all that an
// object has at this node, which are several if the node is below a list or a map.
func (r *rules) validator(values ...any) *cel.Validator {
	if r == nil || len(values) == 0 {
		return nil
	}

	validator := cel.Validator{Schema: r.schema}
	if slices.ContainsFunc(values, r.canFail) {
		validator = *r.compile()
	}

	validator.Properties = map[string]cel.Validator{}
	for name, below := range r.properties {
		if found := below.validator(valuesOf(name, values)...); found != nil {
			validator.Properties[name] = *found
		}
	}
	elements := r.elements.validator(elementsOf(values)...)
	if r.schema.Items != nil {
		validator.Items = elements
	} else {
		validator.AdditionalProperties = elements
	}
	return &validator
}

// guarded matches a rule that holds if a field is absent. Only ?: binds more weakly than ||, and a name with _ in it
// may be an escaped one.
var guarded = regexp.MustCompile(`^!has\(self\.([a-zA-Z0-9]+)\) \|\|[^?]*$`)

// canFail reports whether a value may break one of the node's own rules. It can't if they are all about fields that
// it lacks.
func (r *rules) canFail(value any) bool {
	fields, _ := value.(map[string]any)
	return slices.ContainsFunc(r.schema.XValidations, func(rule extv1.ValidationRule) bool {
		return !holdsFor(rule, fields)
	})
}

// holdsFor reports whether a rule is about a field that an object lacks, and so holds whatever the others are.
func holdsFor(rule extv1.ValidationRule, fields map[string]any) bool {
	match := guarded.FindStringSubmatch(rule.Rule)
	if match == nil {
		return false
	}
	_, present := fields[match[1]]
	return !present
}

// valuesOf returns the values of a field in those objects that have it.
func valuesOf(name string, objects []any) []any {
	var values []any
	for _, object := range objects {
		fields, _ := object.(map[string]any)
		if value, present := fields[name]; present {
			values = append(values, value)
		}
	}
	return values
}

// elementsOf returns the items of lists and the values of maps.
func elementsOf(collections []any) []any {
	var elements []any
	for _, collection := range collections {
		switch collection := collection.(type) {
		case []any:
			elements = append(elements, collection...)
		case map[string]any:
			elements = slices.AppendSeq(elements, maps.Values(collection))
		}
	}
	return elements
}
