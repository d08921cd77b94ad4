package workload

import (
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/env"
)

// A Setting is one of Coder's, as a review sees it.
type Setting struct {
	// Field is where it is set, for a finding to start with.
	Field string
	// Set is false if it is absent or empty.
	Set bool
	// Text is empty if it can't be known, as that of a missing Secret can't.
	Text string
}

// Settings are those of Coder that the user gives as variables or flags.
type Settings struct {
	user env.User
	// Complete is false if Coder may have further ones: from a file, or from a source that can't be read yet. A review
	// must then conclude nothing from a setting's absence.
	Complete bool
}

// SettingsOf returns the user's settings of a workload.
func SettingsOf(spec Spec, facts *Facts) Settings {
	namesFile := func(arg string) bool { return arg == "-c" || strings.HasPrefix(arg, "--config") }
	_, hasFile := facts.Env.Given("CODER_CONFIG_PATH")
	hasFile = hasFile || slices.ContainsFunc(spec.ExtraArgs, namesFile)
	return Settings{user: facts.Env, Complete: !hasFile && !facts.Env.MayLackSources()}
}

// Get returns a variable that no field of the spec stands for.
func (s Settings) Get(variable string) Setting { return s.Or(variable, "spec.extraEnv", "") }

// Or returns the user's variable, which replaces a field of the spec even if it is empty, or else that field.
func (s Settings) Or(variable, field, text string) Setting {
	value, found := s.user.Lookup(variable)
	if !found {
		return Setting{Field: field, Set: text != "", Text: text}
	}
	setting := Setting{Field: value.Field + ": " + variable, Set: value.Text != "" || value.Missing != ""}
	if !value.Unknown() {
		setting.Text = value.Text
	}
	return setting
}

// On reports whether a switch is known to be on.
func (s Setting) On() bool { return strings.EqualFold(s.Text, "true") || s.Text == "1" }

// Off reports whether a switch is known to be off. One that isn't set has its default, which this doesn't know.
func (s Setting) Off() bool { return strings.EqualFold(s.Text, "false") || s.Text == "0" }
