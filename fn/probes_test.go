package main

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = extv1.JSONSchemaProps

// samples are strings of each shape that a field may want.
var samples = []any{
	"a", "a@example.com", "https://a.example.com", "*.example.com", "s3://a", "192.0.2.0/24",
	"1d", "1h", "1Gi", "@daily", "2026-01-31T08:00:00Z",
}

// candidates returns small values for a field, among which one should be valid.
func candidates(s schema) (all []any) {
	for _, option := range s.Enum {
		var v any
		_ = json.Unmarshal(option.Raw, &v) // It was read as JSON.
		all = append(all, v)
	}
	switch {
	case all != nil:
	case s.Type == "boolean":
		all = []any{false, true}
	case s.Type == "integer":
		all = []any{1, 60}
	case s.Type == "array":
		for _, item := range candidates(*s.Items.Schema) {
			all = append(all, []any{item})
		}
		all = append(all, []any{})
	case s.Type == "object":
		fields := map[string]any{}
		for _, name := range s.Required {
			fields[name] = candidates(s.Properties[name])[0]
		}
		all = []any{fields}
	default:
		all = slices.DeleteFunc(slices.Clone(samples), func(v any) bool { return !matches(s, v.(string)) })
	}
	return all
}

func matches(s schema, v string) bool { return regexp.MustCompile(s.Pattern).MatchString(v) }

// probes returns, by name, variations of a valid value that lie at or beyond each rule of its schema, or that a
// rule in Go might refuse. A nil one stands for no value. Sizes that the schema limits are TestLimits' job.
func probes(s schema, valid any) map[string]any {
	all := map[string]any{"absent": nil}
	switch valid := valid.(type) {
	case string:
		maps.Copy(all, stringProbes(s, valid))
	case int64, float64:
		all["lowest"], all["highest"] = -1<<31, 1<<31-1
		if s.Minimum != nil {
			all["lowest"], all["tooLow"] = *s.Minimum, *s.Minimum-1
		}
		if s.Maximum != nil {
			all["highest"], all["tooHigh"] = *s.Maximum, *s.Maximum+1
		}
	case bool:
		all["opposite"] = !valid
	case []any:
		all["empty"], all["twice"] = []any{}, slices.Repeat(valid, 2)
		if s.MaxItems == nil && s.XListType == nil {
			all["many"] = slices.Repeat(valid, 2000)
		}
	case map[string]any:
		all["empty"] = map[string]any{}
		if s.AdditionalProperties != nil {
			all["oddKey"], all["ourKey"] = map[string]any{"a b": "a"}, map[string]any{"coder.com/a": "a"}
			all["oddValue"] = map[string]any{"a": "a b"}
		}
	}
	return all
}

func stringProbes(s schema, valid string) map[string]any {
	stretched := func(n int) string {
		if v := valid + strings.Repeat(valid[len(valid)-1:], n-len(valid)); matches(s, v) {
			return v
		}
		return strings.Repeat(valid[:1], n-len(valid)) + valid
	}
	all := map[string]any{"odd": valid + " !", "upperCase": strings.ToUpper(valid), "longest": stretched(10000)}
	if s.MaxLength != nil {
		all["longest"], all["tooLong"] = stretched(int(*s.MaxLength)), stretched(int(*s.MaxLength)+1)
	}
	// Elsewhere Go can't tell an empty string from none.
	if s.MinLength != nil {
		all["tooShort"] = valid[:*s.MinLength-1]
	}
	for _, option := range candidates(s)[:len(s.Enum)] {
		all[option.(string)] = option
	}
	return all
}
