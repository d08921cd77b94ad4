// Package env reads and builds the environment and arguments of a Coder container. What the user sets
// wins, wherever they set it, and no variable appears twice.
package env

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// User holds the settings that a user gave a container, as the kubelet and Coder will read them.
type User struct {
	container corev1.Container
	sources   Facts
	// index finds the variable of a name that counts, and values holds what each comes to.
	index  map[string]int
	values []*Value
}

// A Value is what a user gave for a variable.
type Value struct {
	// Text may be a secret. It is empty while Missing is set.
	Text string
	// Field of the spec that gives it.
	Field string
	// Missing names the Secret or ConfigMap that should hold it but doesn't.
	Missing string
}

// Read resolves the Args, Env and EnvFrom of a container. Of two variables with one name the later counts.
func Read(c corev1.Container, sources Facts) User {
	u := User{container: c, sources: sources, index: make(map[string]int, len(c.Env))}
	for i, e := range c.Env {
		u.values = append(u.values, u.resolve(e))
		u.index[e.Name] = i
	}
	return u
}

// Unreadable names the envFrom sources that are missing. While there is one, any variable may be set.
func (u User) Unreadable() (missing []string) {
	for _, from := range u.container.EnvFrom {
		if use := useOfSource(from); u.sources.Read(use) == nil && !u.sources.dispensable(use) {
			missing = append(missing, use.String())
		}
	}
	return missing
}

// Lookup returns the user's value for a variable, in Coder's order: a flag, extraEnv, then envFrom.
func (u User) Lookup(name string) (Value, bool) {
	if text, ok := u.fromArgs(name); ok {
		return Value{Text: u.expand(text), Field: "spec.extraArgs"}, true
	}
	return u.fromEnv(name)
}

// Given is Lookup, but counts an empty value as none, as Coder does.
func (u User) Given(name string) (Value, bool) {
	v, ok := u.Lookup(name)
	return v, ok && (v.Text != "" || v.Missing != "")
}

// IsTrue reports whether the user turned a switch on.
func (u User) IsTrue(name string) bool {
	v, _ := u.Lookup(name)
	on, _ := strconv.ParseBool(v.Text)
	return on
}

func (u User) fromArgs(name string) (text string, found bool) {
	args := u.container.Args
	if len(args) == 0 {
		return "", false
	}
	f := flag(name)
	for i, arg := range args {
		switch value, inline := strings.CutPrefix(arg, f+"="); {
		case inline:
			text, found = value, true
		case arg == f && isSwitch(name):
			text, found = "true", true
		case arg == f && i+1 < len(args):
			text, found = args[i+1], true
		}
	}
	return text, found
}

// fromEnv looks among the variables that have been resolved so far, then in envFrom.
func (u User) fromEnv(name string) (Value, bool) {
	if i, ok := u.index[name]; ok && u.values[i] != nil {
		return *u.values[i], true
	}
	return u.fromSources(name)
}

func (u User) fromSources(name string) (Value, bool) {
	for _, from := range slices.Backward(u.container.EnvFrom) {
		if key, ok := strings.CutPrefix(name, from.Prefix); ok {
			if text, ok := u.sources.Read(useOfSource(from))[key]; ok {
				return Value{Text: text, Field: "spec.envFrom"}, true
			}
		}
	}
	return Value{}, false
}

// resolve returns nil for a variable that the kubelet leaves out.
func (u User) resolve(e corev1.EnvVar) *Value {
	v := &Value{Field: "spec.extraEnv"}
	switch use, isRef := UseOf(e); {
	case isRef:
		text, ok := u.sources.Read(use)[use.Key]
		if !ok && u.sources.dispensable(use) {
			return nil
		}
		if v.Text = text; !ok {
			v.Missing = use.String()
		}
	case e.ValueFrom != nil:
		v.Text = "$(" + e.Name + ")" // Only the kubelet knows.
	default:
		v.Text = u.expand(e.Value)
	}
	return v
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

// maxExpanded bounds a value, since references can double it at each step.
const maxExpanded = 8192

// expand replaces $(NAME) as the kubelet does.
func (u User) expand(text string) string {
	budget := maxExpanded
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		if ref == "$$" {
			return "$"
		}
		v, ok := u.fromEnv(ref[2 : len(ref)-1])
		if budget -= len(v.Text); !ok || v.Missing != "" || budget < 0 {
			return ref
		}
		return v.Text
	})
}
