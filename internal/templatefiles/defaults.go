package templatefiles

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Defaults returns each variable that the top folder's Terraform declares, with its default as Coder writes it, or ""
// if it has none. It passes over what it can't parse, which the import reports, and over a default that it can't
// compute cheaply, such as one with a for expression.
func Defaults(files Files) map[string]string {
	defaults := map[string]string{}
	for _, name := range terraformFiles(files, ".") {
		body, _ := parse(name, files[name].Data)
		// For Coder a block in an override file replaces the whole variable, and the declared type plays no part.
		for _, variable := range attributes(body, "variable", "default") {
			delete(defaults, variable.label)
			var value any
			if json.Unmarshal(defaultJSON(name, files[name].Data, variable.expr), &value) != nil {
				continue
			}
			defaults[variable.label] = ""
			if value != nil {
				defaults[variable.label] = asText(value)
			}
		}
	}
	return defaults
}

// defaultJSON returns a variable's default as JSON: null if it has none, and nil if it can't be computed.
func defaultJSON(name string, data []byte, expr hcl.Expression) []byte {
	switch {
	case expr == nil:
		return []byte("null")
	case isJSON(name), hcl.ExprAsKeyword(expr) == "null":
		return expr.Range().SliceBytes(data)
	}
	value, ok := constant(expr)
	if !ok {
		return nil
	}
	text, _ := ctyjson.Marshal(value, value.Type())
	return text
}

// asText returns a string as it is, and anything else as JSON.
func asText(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// Required returns the variables that the top folder's Terraform declares with no default, in order. It returns none if
// the files may give values themselves.
func Required(files Files) []string {
	for name := range files {
		if strings.Contains(name, ".tfvars") {
			return nil
		}
	}
	required := map[string]bool{}
	for _, name := range terraformFiles(files, ".") {
		body, _ := parse(name, files[name].Data)
		for _, variable := range attributes(body, "variable", "default") {
			required[variable.label] = variable.expr == nil
		}
	}
	maps.DeleteFunc(required, func(_ string, isRequired bool) bool { return !isRequired })
	return slices.Sorted(maps.Keys(required))
}
