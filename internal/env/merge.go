package env

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// A Var is a variable that coderplane adds. It yields to the user's, unless it is forced.
type Var struct {
	corev1.EnvVar

	forced bool
	// pattern variables come after the user's, to which they may refer. Others come before.
	pattern bool
}

// Default returns a variable with plain text. It is left out if the text is empty.
func Default[T ~string](name string, text T) Var { return Var{EnvVar: Text(name, string(text))} }

// DefaultSecret returns a variable that comes from a Secret.
func DefaultSecret(name string, u Use) Var { return Var{EnvVar: Secret(name, u.Name, u.Key)} }

// DefaultPattern returns a variable whose $(NAME) references are expanded.
func DefaultPattern(name, pattern string) Var {
	return Var{EnvVar: corev1.EnvVar{Name: name, Value: pattern}, pattern: true}
}

// Force returns a variable that takes the place of whatever the user gave for it.
func Force(e corev1.EnvVar) Var { return Var{EnvVar: e, forced: true} }

// Merge returns the arguments and the variables of a container that has both the user's and ours. A variable that
// the user replaces is still there, for theirs to refer to, until Unique takes it out.
func (u User) Merge(ours []Var) (args []string, vars []corev1.EnvVar) {
	var last []corev1.EnvVar
	// An optional reference that resolves to nothing would hide ours.
	replaced := map[string]bool{}
	args = u.container.Args
	for _, v := range ours {
		_, set := u.Lookup(v.Name)
		switch {
		case v.Value == "" && v.ValueFrom == nil:
			continue
		case set && !v.forced:
			_, listed := u.index[v.Name]
			if _, sourced := u.fromSources(v.Name); listed && !sourced && !v.pattern {
				vars = append(vars, v.EnvVar)
			}
			continue
		case v.pattern:
			last = append(last, v.EnvVar)
		case v.forced:
			args = WithoutFlag(args, v.Name)
			fallthrough
		default:
			vars = append(vars, v.EnvVar)
		}
		replaced[v.Name] = true
	}
	theirs := slices.DeleteFunc(slices.Clone(u.container.Env), func(e corev1.EnvVar) bool { return replaced[e.Name] })
	return args, slices.Concat(vars, theirs, last)
}

// WithoutFlag returns the arguments without any that sets what a variable does.
func WithoutFlag(args []string, variable string) (kept []string) {
	f := flag(variable)
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == f && !isSwitch(variable):
			i++
		case arg != f && !strings.HasPrefix(arg, f+"="):
			kept = append(kept, arg)
		}
	}
	return kept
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
