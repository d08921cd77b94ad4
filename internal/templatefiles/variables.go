package templatefiles

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

var mainVariableFiles = []string{"terraform.tfvars", "terraform.tfvars.json"}

func isAutoVariables(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".auto.tfvars")
}

// variables reads the tfvars files among the sorted names of the top folder, as coder templates push does.
func (p *packer) variables(ctx context.Context, names []string) (map[string]string, error) {
	var main, auto []string
	for _, name := range names {
		if slices.Contains(mainVariableFiles, name) {
			main = append(main, name)
		} else if isAutoVariables(name) {
			auto = append(auto, name)
		}
	}
	// A later file overrides an earlier one.
	values := map[string]string{}
	for _, name := range append(main, auto...) {
		name = path.Join(p.top.path, name)
		at, err := p.resolve(ctx, name)
		if err != nil {
			return nil, badLink(name, err)
		}
		data, err := p.read(ctx, at)
		if err != nil {
			return nil, err
		}
		if err := readVariables(name, data, values); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func readVariables(name string, data []byte, into map[string]string) error {
	body, err := parse(name, data)
	if errors.Is(err, errTooComplex) {
		return tooComplex(name)
	}
	if isJSON(name) {
		var values map[string]any
		if json.Unmarshal(data, &values) != nil {
			return badVariables(name)
		}
		for key, value := range values {
			into[key] = asText(value)
		}
		return nil
	}
	values, diagnostics := body.JustAttributes()
	if err != nil || diagnostics.HasErrors() {
		return badVariables(name)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		text, ok := variableText(values[key].Expr)
		if !ok {
			return badVariable(name, key)
		}
		into[key] = text
	}
	return nil
}

// variableText returns a value as coder templates push sends it. It refuses the types that this command refuses.
func variableText(expr hcl.Expression) (string, bool) {
	value, ok := constant(expr)
	switch {
	case !ok:
		return "", false
	case value.Type() == cty.String:
		return value.AsString(), true
	case value.Type() == cty.Number:
		return value.AsBigFloat().String(), true
	case !value.Type().IsTupleType():
		return "", false
	}
	var items []string
	for _, item := range value.AsValueSlice() {
		if item.Type() != cty.String || item.IsNull() {
			return "", false
		}
		items = append(items, item.AsString())
	}
	return asText(items), true
}
