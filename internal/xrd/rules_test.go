package xrd

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"
)

const ruledSchema = `
type: object
x-kubernetes-validations:
  - rule: "!has(self.a) || self.a != 'bad'"
properties:
  a: {type: string}
  fixed: {type: string, x-kubernetes-validations: [rule: self == oldSelf]}
  choice:
    type: object
    properties: {a: {type: string}}
    x-kubernetes-validations: [rule: "!has(self.a) || self.a == 'x' ? false : true"]
  escaped:
    type: object
    properties: {a-b: {type: string}}
    x-kubernetes-validations: [rule: "!has(self.a__dash__b) || false"]
  list:
    type: array
    items:
      type: object
      properties: {a: {type: string, x-kubernetes-validations: [rule: self != 'bad']}}
      x-kubernetes-validations: [rule: "!has(self.a) || self.a != 'bad'"]
  map:
    type: object
    additionalProperties: {type: string, x-kubernetes-validations: [rule: self != 'bad']}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRulesJudgeAsTheWholeSchema(t *testing.T) {
	external, internal := &extv1.JSONSchemaProps{}, &apiextensions.JSONSchemaProps{}
	must(t, yaml.Unmarshal([]byte(ruledSchema), external))
	must(t, extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, internal, nil))
	whole, err := schema.NewStructural(internal)
	must(t, err)
	lazy, err := newValidator(external)
	must(t, err)

	for object, count := range map[string]int{
		"{}":                              0,
		"{a: good, fixed: old, list: []}": 0,
		"{a: bad}":                        1,
		"{fixed: new}":                    1,
		"{choice: {}}":                    1,
		"{escaped: {a-b: c}}":             1,
		"{list: [{}, {a: bad}, {}]}":      2,
		"{map: {a: good, b: bad}}":        1,
	} {
		var o map[string]any
		must(t, yaml.Unmarshal([]byte(object), &o))
		faults := func(v *cel.Validator) (all []string) {
			old := map[string]any{"fixed": "old"}
			errs, _ := v.Validate(t.Context(), nil, nil, o, old, celconfig.RuntimeCELCostBudget)
			for _, err := range errs {
				all = append(all, err.Error())
			}
			return slices.Sorted(slices.Values(all))
		}
		want := faults(cel.NewValidator(whole, true, celconfig.PerCallLimit))
		if diff := cmp.Diff(want, faults(lazy.rules.validator(o))); diff != "" || len(want) != count {
			t.Errorf("%s: want %d faults, and the whole schema finds %q: -want, +got:\n%s", object, count, want, diff)
		}
	}
}

func (r *rules) count() int {
	if r == nil {
		return 0
	}
	n := len(r.schema.XValidations) + r.elements.count()
	for _, inner := range r.properties {
		n += inner.count()
	}
	return n
}

// takeRules would miss a rule under allOf, for one.
func TestEveryRuleIsTaken(t *testing.T) {
	for _, kind := range Kinds() {
		def, err := Define(kind)
		must(t, err)
		v, err := def.whole()
		must(t, err)
		schema, err := def.Schema()
		must(t, err)
		text, err := json.Marshal(schema)
		must(t, err)
		if want, got := strings.Count(string(text), `{"rule":"`), v.rules.count(); got != want {
			t.Errorf("%s: want %d rules, got %d", kind, want, got)
		}
	}
}
