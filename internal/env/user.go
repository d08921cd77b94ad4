package env

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The fields of the spec that can set a variable.
const (
	fieldArgs    = "spec.extraArgs"
	fieldEnv     = "spec.extraEnv"
	fieldEnvFrom = "spec.envFrom"
)

// maxExpanded bounds a value, since references can double it at each step.
const maxExpanded = 8192

// references matches $(NAME), and the $$ that stands for a plain dollar sign.
var references = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

// User holds the settings that a user gave a container, as the kubelet and Coder will read them.
type User struct {
	container corev1.Container
	sources   Facts
	// values has what each of the container's variables comes to. It is nil for one that the kubelet leaves out.
	values []*Value
	// index has the position of the last variable of each name, which is the one that counts.
	index map[string]int
}

// A Value is what a user gave for a variable.
type Value struct {
	// Text may be a secret. It is empty while Missing is set.
	Text string
	// Field is the field of the spec that gives it.
	Field string
	// Missing names the Secret or ConfigMap that should hold it but doesn't.
	Missing string
}

// Read resolves the Args, Env and EnvFrom of a container.
func Read(container corev1.Container, sources Facts) User {
	user := User{container: container, sources: sources, index: make(map[string]int, len(container.Env))}
	// As for the kubelet, each variable sees only those before it.
	for i, variable := range container.Env {
		user.values = append(user.values, user.resolve(variable))
		user.index[variable.Name] = i
	}
	return user
}

// Unreadable names the envFrom sources that are missing. While there is one, any variable may be set.
func (u User) Unreadable() []string {
	var missing []string
	for _, from := range u.container.EnvFrom {
		use := useOfEnvFrom(from)
		if u.sources.Read(use) == nil && !u.sources.canDoWithout(use) {
			missing = append(missing, use.String())
		}
	}
	return missing
}

// Lookup returns the user's value for a variable, in Coder's order: a flag, extraEnv, then envFrom.
func (u User) Lookup(name string) (Value, bool) {
	if text, found := flagValue(u.container.Args, name); found {
		return Value{Text: u.expand(text), Field: fieldArgs}, true
	}
	return u.fromEnv(name)
}

// Given is Lookup, but counts an empty value as none, as Coder does.
func (u User) Given(name string) (Value, bool) {
	value, found := u.Lookup(name)
	isEmpty := value.Text == "" && value.Missing == ""
	return value, found && !isEmpty
}

// IsTrue reports whether the user turned a switch on.
func (u User) IsTrue(name string) bool {
	value, _ := u.Lookup(name)
	on, _ := strconv.ParseBool(value.Text) // What is no boolean counts as off.
	return on
}

// fromEnv looks among the variables that have been resolved so far, then in envFrom.
func (u User) fromEnv(name string) (Value, bool) {
	if i, found := u.index[name]; found && u.values[i] != nil {
		return *u.values[i], true
	}
	return u.fromEnvFrom(name)
}

// fromEnvFrom looks in the sources of envFrom, of which a later one wins.
func (u User) fromEnvFrom(name string) (Value, bool) {
	for _, from := range slices.Backward(u.container.EnvFrom) {
		key, hasPrefix := strings.CutPrefix(name, from.Prefix)
		if !hasPrefix {
			continue
		}
		if text, found := u.sources.Read(useOfEnvFrom(from))[key]; found {
			return Value{Text: text, Field: fieldEnvFrom}, true
		}
	}
	return Value{}, false
}

// resolve returns what a variable comes to, or nil if the kubelet leaves it out.
func (u User) resolve(variable corev1.EnvVar) *Value {
	if variable.ValueFrom == nil {
		return &Value{Text: u.expand(variable.Value), Field: fieldEnv}
	}
	use, hasSource := UseOf(variable)
	// It comes from a field of the pod, which only the kubelet knows.
	if !hasSource {
		return &Value{Text: referenceTo(variable.Name), Field: fieldEnv}
	}
	if text, found := u.sources.Read(use)[use.Key]; found {
		return &Value{Text: text, Field: fieldEnv}
	}
	if u.sources.canDoWithout(use) {
		return nil
	}
	return &Value{Field: fieldEnv, Missing: use.String()}
}

// expand replaces $(NAME) as the kubelet does.
func (u User) expand(text string) string {
	budget := maxExpanded
	return references.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		value, found := u.fromEnv(nameIn(reference))
		budget -= len(value.Text)
		if !found || value.Missing != "" || budget < 0 {
			return reference
		}
		return value.Text
	})
}

func referenceTo(name string) string { return "$(" + name + ")" }

func nameIn(reference string) string { return reference[len("$(") : len(reference)-len(")")] }
