package templatefiles

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// A declaration is the block of a variable.
type declaration struct {
	file string
	// defaultValue is nil if the block has none.
	defaultValue hcl.Expression
}

// declarations returns the variables of the top folder's Terraform by their names. It passes over what it can't parse,
// which the import reports.
func declarations(files Files) map[string]declaration {
	declared := map[string]declaration{}
	for _, name := range terraformFiles(files, ".") {
		body, _ := parse(name, files[name].Data)
		// For Coder a block in an override file replaces the whole variable, and the declared type plays no part.
		for _, variable := range attributes(body, "variable", "default") {
			declared[variable.label] = declaration{file: name, defaultValue: variable.expr}
		}
	}
	return declared
}

// Defaults returns each declared variable with its default as Coder writes it, or "" if it has none. It passes over a
// default that it can't compute cheaply, such as one with a for expression.
func Defaults(files Files) map[string]string {
	defaults := map[string]string{}
	for name, declared := range declarations(files) {
		raw := defaultJSON(declared.file, files[declared.file].Data, declared.defaultValue)
		var value any
		if json.Unmarshal(raw, &value) != nil {
			continue
		}
		defaults[name] = ""
		if value != nil {
			defaults[name] = asText(value)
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
	declared := declarations(files)
	maps.DeleteFunc(declared, func(_ string, d declaration) bool { return d.defaultValue != nil })
	return slices.Sorted(maps.Keys(declared))
}
