package env

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/coderoptions"
)

// Placeholder is what the command puts in a Secret or a ConfigMap that it must make up. It stands for any value.
const Placeholder = "<placeholder>"

// Settings lists all that the user gives Coder, to be checked against its options. A variable that another of its name
// replaces never reaches Coder, and is left out.
func (u User) Settings() coderoptions.Settings {
	settings := coderoptions.Settings{Incomplete: u.MayLackSources()}
	for i, written := range u.container.Args {
		settings.Arguments = append(settings.Arguments, coderoptions.Argument{
			Field:   fmt.Sprintf("%s[%d]", fieldArgs, i),
			Written: written,
			Value:   checkable(Value{Text: u.expand(written)}),
		})
	}

	referenced := u.referencedNames()
	listed := map[string]bool{}
	for i, variable := range u.container.Env {
		if u.index[variable.Name] != i || u.values[i] == nil {
			continue
		}
		listed[variable.Name] = true
		field := fmt.Sprintf("%s[%d]", fieldEnv, i)
		valueField := field + ".value"
		if variable.ValueFrom != nil {
			valueField = field + ".valueFrom"
		}
		settings.Variables = append(settings.Variables, coderoptions.Variable{
			NameField:  field + ".name",
			ValueField: valueField,
			Name:       variable.Name,
			Value:      checkable(*u.values[i]),
			Referenced: referenced[variable.Name],
		})
	}

	for i, from := range slices.Backward(u.container.EnvFrom) {
		field := fmt.Sprintf("%s[%d]", fieldEnvFrom, i)
		data := u.sources.Read(useOfEnvFrom(from))
		for _, key := range slices.Sorted(maps.Keys(data)) {
			name := from.Prefix + key
			if listed[name] {
				continue
			}
			listed[name] = true
			settings.Variables = append(settings.Variables, coderoptions.Variable{
				NameField:  field,
				ValueField: field,
				Name:       name,
				Value:      checkable(Value{Text: data[key]}),
				Shared:     true,
				Referenced: referenced[name],
			})
		}
	}
	return settings
}

func hasRealValue(data map[string]string) bool {
	for _, value := range data {
		if value != Placeholder {
			return true
		}
	}
	return false
}

// Unknown reports whether a value is missing or made up, or still has a reference. That may be to a field of the pod,
// to one of our own variables, or to one of Flux.
func (v Value) Unknown() bool {
	hasReference := strings.Contains(v.Text, "$(") || strings.Contains(v.Text, "${")
	return v.Missing != "" || hasReference || strings.Contains(v.Text, Placeholder)
}

func checkable(value Value) coderoptions.Value {
	return coderoptions.Value{Text: value.Text, Unknown: value.Unknown()}
}

// MayLackSources reports whether a source of envFrom is missing or made up, and so may yet set anything.
func (u User) MayLackSources() bool {
	isUnknown := func(from corev1.EnvFromSource) bool { return !hasRealValue(u.sources.Read(useOfEnvFrom(from))) }
	return slices.ContainsFunc(u.container.EnvFrom, isUnknown)
}

// referencedNames returns the variables that an argument or another variable has as $(NAME).
func (u User) referencedNames() map[string]bool {
	names := map[string]bool{}
	texts := slices.Clone(u.container.Args)
	for _, variable := range u.container.Env {
		texts = append(texts, variable.Value)
	}
	for _, text := range texts {
		for _, reference := range references.FindAllString(text, -1) {
			if reference != "$$" {
				names[nameIn(reference)] = true
			}
		}
	}
	return names
}
