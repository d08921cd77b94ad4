package env

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/coderoptions"
)

// Placeholder is what the command puts in a Secret or a ConfigMap that it must make up. It stands for any value.
const Placeholder = "<placeholder>"

// Settings lists all that the user gives Coder, to be checked against its options. A variable that another of its name
// replaces never reaches Coder, and is left out.
func (u User) Settings() coderoptions.Settings {
	settings := coderoptions.Settings{}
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
		// A source that is missing may yet set anything, and so may one that the command has made up.
		if !hasRealValue(data) {
			settings.Incomplete = true
		}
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

// checkable marks a value as unknown if it is missing or made up, or still has a reference, which may be to a field of
// the pod or to one of our own variables.
func checkable(value Value) coderoptions.Value {
	unknown := value.Missing != "" || strings.Contains(value.Text, Placeholder) || strings.Contains(value.Text, "$(")
	return coderoptions.Value{Text: value.Text, Unknown: unknown}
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
