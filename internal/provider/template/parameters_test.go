package template

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/go-cmp/cmp"
)

func TestChooseParameters(t *testing.T) {
	type parameter = codersdk.TemplateVersionParameter
	options := []codersdk.TemplateVersionParameterOption{{Value: "first"}, {Value: "second"}}
	preset := func(value string, isDefault bool) codersdk.Preset {
		return codersdk.Preset{Default: isDefault, Parameters: []codersdk.PresetParameter{{Name: "p", Value: value}, {Name: "other", Value: "x"}}}
	}
	presets := []codersdk.Preset{preset("some", false), preset("usual", true), preset("last", false)}
	for name, tc := range map[string]struct {
		parameter parameter
		given     map[string]string
		presets   []codersdk.Preset
		want      string
	}{
		"Given":         {parameter{Options: options}, map[string]string{"p": "given"}, presets, "given"},
		"DefaultPreset": {parameter{Options: options}, nil, presets, "usual"},
		"AnyPreset":     {parameter{Options: options}, nil, presets[:1], "some"},
		"Option":        {parameter{Options: options}, nil, nil, "first"},
		"MultiSelect":   {parameter{Options: options, FormType: "multi-select"}, nil, nil, `["first"]`},
		"Bool":          {parameter{Type: "bool"}, nil, nil, "false"},
		"FreeText":      {parameter{Type: "string"}, nil, nil, ""},
	} {
		tc.parameter.Name = "p"
		wantValues, wantMissing := []codersdk.WorkspaceBuildParameter{{Name: "p", Value: tc.want}}, []string(nil)
		if tc.want == "" {
			wantValues, wantMissing = nil, []string{"p"}
		}
		values, missing := chooseParameters(parameterFacts{given: tc.given, required: []parameter{tc.parameter}, presets: tc.presets})
		if diff := cmp.Diff([]any{wantValues, wantMissing}, []any{values, missing}); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", name, diff)
		}
	}
}
