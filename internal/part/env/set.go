// Package env builds the environment and arguments of a Coder container. What the user sets wins,
// wherever they set it, and no variable appears twice.
package env

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/plan"
)

// A Set holds what the user gave a container, and what is added to it.
type Set struct {
	observed *plan.Observed

	args     []string
	user     []corev1.EnvVar
	index    map[string]int
	resolved map[int]Value
	sources  []source
	missing  []string

	// first come before the user's variables, which may refer to them. last may refer to the user's.
	first, last []corev1.EnvVar
	forced      map[string]bool
}

type source struct {
	prefix string
	data   map[string]string
}

// New reads what the user gave. Of two variables with one name the later counts, as in Kubernetes.
func New(o *plan.Observed, args []string, vars []corev1.EnvVar, from []corev1.EnvFromSource) *Set {
	s := &Set{observed: o, args: args, user: vars, index: make(map[string]int, len(vars)), resolved: map[int]Value{}, forced: map[string]bool{}}
	for i, e := range vars {
		s.index[e.Name] = i
	}
	for _, f := range from {
		use := UseOfSource(f)
		data := use.Read(o)
		if data == nil && !use.Dispensable(o) {
			s.missing = append(s.missing, use.String())
		}
		s.sources = append(s.sources, source{prefix: f.Prefix, data: data})
	}
	return s
}

// Unreadable names the envFrom sources that are missing. While there is one, any variable may be set.
func (s *Set) Unreadable() []string { return s.missing }

// Default sets a variable to plain text, unless the user set it or the text is empty.
func (s *Set) Default(name, text string) {
	if text != "" {
		s.DefaultVar(Text(name, text))
	}
}

// DefaultVar adds a variable, unless the user set it.
func (s *Set) DefaultVar(e corev1.EnvVar) {
	if s.yields(e.Name) {
		s.first = append(s.first, e)
	}
}

// DefaultPattern sets a variable whose $(NAME) references are expanded, unless the user set it.
func (s *Set) DefaultPattern(name, pattern string) {
	if s.yields(name) {
		s.last = append(s.last, corev1.EnvVar{Name: name, Value: pattern})
	}
}

// yields reports whether the user leaves a variable to us.
func (s *Set) yields(name string) bool {
	if _, set := s.Lookup(name); set {
		return false
	}
	// An optional reference that resolves to nothing would still name the variable twice.
	s.forced[name] = true
	return true
}

// Force adds a variable in place of whatever the user gave for it.
func (s *Set) Force(e corev1.EnvVar) {
	s.forced[e.Name] = true
	s.first = append(slices.DeleteFunc(s.first, func(o corev1.EnvVar) bool { return o.Name == e.Name }), e)

	f := flag(e.Name)
	kept := make([]string, 0, len(s.args))
	for i := 0; i < len(s.args); i++ {
		switch arg := s.args[i]; {
		case arg == f && !isSwitch(e.Name):
			i++
		case arg != f && !strings.HasPrefix(arg, f+"="):
			kept = append(kept, arg)
		}
	}
	s.args = kept
}

// Args returns the user's arguments.
func (s *Set) Args() []string { return s.args }

// Vars returns the container's variables.
func (s *Set) Vars() []corev1.EnvVar {
	vars := append(make([]corev1.EnvVar, 0, len(s.first)+len(s.user)+len(s.last)), s.first...)
	for i, e := range s.user {
		if s.index[e.Name] == i && !s.forced[e.Name] {
			vars = append(vars, e)
		}
	}
	return append(vars, s.last...)
}

// Text returns a variable that reaches Coder as it is: the kubelet would otherwise expand $(NAME) in it.
func Text(name, text string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, Value: strings.ReplaceAll(text, "$", "$$")}
}

// Secret returns a variable that comes from a Secret.
func Secret[N ~string](name string, secret N, key string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: string(secret)},
		Key:                  key,
	}}}
}
