package definitions

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

type schema = map[string]any

// narrowings returns each way in which a schema may refuse, drop or alter what an older one accepted.
// crd-schema-checker compares no patterns, bounds or CEL rules.
func narrowings(path string, old, now schema) (found []string) {
	if now == nil {
		return []string{path + ": is gone"}
	}
	keywords := maps.Clone(old)
	maps.Copy(keywords, now)
	for keyword := range keywords {
		was, is := old[keyword], now[keyword]
		inOld, nested := was.(schema)
		inNew, _ := is.(schema)
		switch {
		case keyword == "properties" && (nested || old["x-kubernetes-preserve-unknown-fields"] == nil):
			for name, field := range inOld {
				successor, _ := inNew[name].(schema)
				found = append(found, narrowings(path+"."+name, field.(schema), successor)...)
			}
			for name, field := range inNew {
				if _, defaulted := field.(schema)["default"]; defaulted && inOld[name] == nil {
					found = append(found, fmt.Sprintf("%s.%s: is new, and has a default", path, name))
				}
			}
		case nested && (keyword == "items" || keyword == "additionalProperties"):
			found = append(found, narrowings(path+"[]", inOld, inNew)...)
		case keyword == "required":
			for _, name := range missing(is, was) {
				found = append(found, fmt.Sprintf("%s.%s: is now required", path, name))
			}
		case keyword == "x-kubernetes-validations":
			for _, rule := range missing(rules(is), rules(was)) {
				found = append(found, fmt.Sprintf("%s: has the new rule %s", path, rule))
			}
		case !asWide(keyword, was, is):
			found = append(found, fmt.Sprintf("%s: %s went from %v to %v", path, keyword, was, is))
		}
	}
	return found
}

// asWide takes any change to a keyword that it doesn't know as a narrowing.
func asWide(keyword string, was, is any) bool {
	switch keyword {
	case "maximum", "maxLength", "maxItems", "maxProperties":
		return is == nil || was != nil && is.(float64) >= was.(float64)
	case "minimum", "minLength", "minItems", "minProperties":
		return is == nil || was != nil && is.(float64) <= was.(float64)
	case "enum":
		return is == nil || was != nil && len(missing(was, is)) == 0
	case "pattern", "format":
		return is == nil || is == was
	}
	return reflect.DeepEqual(was, is)
}

// missing returns the entries of one list that another lacks.
func missing(entries, from any) []any {
	all, _ := entries.([]any)
	present, _ := from.([]any)
	return slices.DeleteFunc(slices.Clone(all), func(v any) bool { return slices.Contains(present, v) })
}

// rules returns what decides in each CEL rule, without its message.
func rules(validations any) (all []any) {
	list, _ := validations.([]any)
	for _, v := range list {
		rule := v.(schema)["rule"]
		if v.(schema)["optionalOldSelf"] == true {
			rule = fmt.Sprint(rule, ", also on creation")
		}
		all = append(all, rule)
	}
	return all
}

func TestNarrowings(t *testing.T) {
	const (
		cel         = "x-kubernetes-validations: "
		hostAliases = "{type: array, maxItems: 8, items: {required: [ip], properties: {ip: {type: string}}}}"
	)
	for name, tc := range map[string]struct{ old, now, want string }{
		"FieldGone":      {"properties: {a: {}}", "{}", ".a: is gone"},
		"Type":           {"type: string", "type: integer", ": type went from string to integer"},
		"NowRequired":    {"properties: {a: {}}", "{properties: {a: {}}, required: [a]}", ".a: is now required"},
		"NewAndRequired": {"{}", "{properties: {a: {}}, required: [a]}", ".a: is now required"},
		"NewAndDefault":  {"{}", "properties: {a: {default: a}}", ".a: is new, and has a default"},
		"NewPattern":     {"{}", "pattern: a", ": pattern went from <nil> to a"},
		"OtherPattern":   {"pattern: a*", "pattern: a+", ": pattern went from a* to a+"},
		"NewBound":       {"{}", "maxLength: 1", ": maxLength went from <nil> to 1"},
		"LowerMaximum":   {"maximum: 2", "maximum: 1", ": maximum went from 2 to 1"},
		"HigherMinimum":  {"minItems: 1", "minItems: 2", ": minItems went from 1 to 2"},
		"NewEnum":        {"{}", "enum: [a]", ": enum went from <nil> to [a]"},
		"SmallerEnum":    {"enum: [a, b]", "enum: [a, c]", ": enum went from [a b] to [a c]"},
		"NewRule":        {cel + "[{rule: a}]", cel + "[{rule: a}, {rule: b}]", ": has the new rule b"},
		"OtherRule":      {cel + "[{rule: a}]", cel + "[{rule: b}]", ": has the new rule b"},
		"OtherDefault":   {"default: a", "default: b", ": default went from a to b"},
		"NowASet":        {"{}", "x-kubernetes-list-type: set", ": x-kubernetes-list-type went from <nil> to set"},
		"InAList":        {"items: {properties: {a: {}}}", "items: {}", "[].a: is gone"},
		"InAMap":         {"additionalProperties: {properties: {a: {}}}", "additionalProperties: {}", "[].a: is gone"},

		"NewAndOptional": {"properties: {a: {}}", "properties: {a: {}, hostAliases: " + hostAliases + "}", ""},
		"NowOptional":    {"required: [a]", "{}", ""},
		"Wider":          {"{minimum: 1, maximum: 2, enum: [1]}", "{minimum: 0, maximum: 3, enum: [1, 2]}", ""},
		"RulesDropped":   {"{pattern: a, maxLength: 1, enum: [a], " + cel + "[{rule: a}]}", "{}", ""},
		"OtherMessage":   {cel + "[{rule: a, message: a}]", cel + "[{rule: a, message: b}]", ""},
	} {
		t.Run(name, func(t *testing.T) {
			var old, now schema
			must(t, yaml.Unmarshal([]byte(tc.old), &old))
			must(t, yaml.Unmarshal([]byte(tc.now), &now))
			var want []string
			if tc.want != "" {
				want = []string{"spec" + tc.want}
			}
			if diff := cmp.Diff(want, narrowings("spec", old, now)); diff != "" {
				t.Errorf("narrowings(%s, %s): -want, +got:\n%s", tc.old, tc.now, diff)
			}
		})
	}
}
