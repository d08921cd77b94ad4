package template

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// parameterFacts are what the values for a build of the test workspace are chosen from.
type parameterFacts struct {
	given    map[string]string                   // By test.parameters.
	required []codersdk.TemplateVersionParameter // These have no default, and no value from an earlier build.
	presets  []codersdk.Preset
}

// observeParameters gathers the facts for a build that takes the test workspace from one version, or none, to another.
func observeParameters(
	ctx context.Context, s *reconciler.Scope, shared facts, from, to version,
) (f parameterFacts, err error) {
	f.given = shared.test().Parameters
	if from.id == to.id {
		return f, nil
	}
	f.required, err = requiredParameters(ctx, s, from, to)
	if err != nil || len(f.required) == 0 {
		return f, err
	}
	f.presets, err = s.Coder.TemplateVersionPresets(ctx, to.id)
	return f, reconciler.Wrap(err, "list the version's presets")
}

// requiredParameters lists those of a version that have no default, and that the version before it lacks.
func requiredParameters(
	ctx context.Context, s *reconciler.Scope, from, to version,
) ([]codersdk.TemplateVersionParameter, error) {
	all, err := s.Coder.TemplateVersionRichParameters(ctx, to.id)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the version's parameters")
	}
	required := slices.DeleteFunc(all, func(p codersdk.TemplateVersionParameter) bool { return !p.Required })
	if len(required) == 0 || from.id == uuid.Nil {
		return required, nil
	}
	earlier, err := s.Coder.TemplateVersionRichParameters(ctx, from.id)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the version's parameters")
	}
	known := parameterNames(earlier)
	isKnown := func(p codersdk.TemplateVersionParameter) bool { return slices.Contains(known, p.Name) }
	return slices.DeleteFunc(required, isKnown), nil
}

func parameterNames(parameters []codersdk.TemplateVersionParameter) (names []string) {
	for _, p := range parameters {
		names = append(names, p.Name)
	}
	return names
}

// chooseParameters returns the values to send, and the names of the required parameters for which there is none. It
// never borrows from people's workspaces, whose values may be secrets or name things that are theirs.
func chooseParameters(f parameterFacts) (values []codersdk.WorkspaceBuildParameter, missing []string) {
	chosen := map[string]string{}
	maps.Copy(chosen, f.given)
	for _, p := range f.required {
		if chosen[p.Name] != "" {
			continue
		}
		value := offeredValue(p, f.presets)
		if value == "" {
			missing = append(missing, p.Name)
			continue
		}
		chosen[p.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		values = append(values, codersdk.WorkspaceBuildParameter{Name: name, Value: chosen[name]})
	}
	return values, missing
}

// offeredValue returns a value that the template itself suggests: that of the default preset, else that of another
// preset, else the first option. It is empty if there is none.
func offeredValue(p codersdk.TemplateVersionParameter, presets []codersdk.Preset) string {
	var value string
	for _, preset := range presets {
		for _, set := range preset.Parameters {
			if set.Name == p.Name && (value == "" || preset.Default) {
				value = set.Value
			}
		}
	}
	switch {
	case value != "":
		return value
	case len(p.Options) > 0 && p.FormType == string(codersdk.ParameterFormTypeMultiSelect):
		list, _ := json.Marshal([]string{p.Options[0].Value}) // Strings always encode.
		return string(list)
	case len(p.Options) > 0:
		return p.Options[0].Value
	case p.Type == string(codersdk.OptionTypeBoolean):
		return "false"
	}
	return ""
}
