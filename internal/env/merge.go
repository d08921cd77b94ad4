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
	// pattern is true if its value may refer to the user's variables.
	pattern bool
}

// Default returns a variable with plain text. It is left out if the text is empty.
func Default[T ~string](name string, text T) Var { return Var{EnvVar: Text(name, string(text))} }

// DefaultSecret returns a variable that comes from a Secret.
func DefaultSecret(name string, use Use) Var { return Var{EnvVar: Secret(name, use.Name, use.Key)} }

// DefaultPattern returns a variable whose $(NAME) references are expanded.
func DefaultPattern(name, pattern string) Var {
	return Var{EnvVar: corev1.EnvVar{Name: name, Value: pattern}, pattern: true}
}

// Force returns a variable that takes the place of whatever the user gave for it.
func Force(variable corev1.EnvVar) Var { return Var{EnvVar: variable, forced: true} }

// Merge returns the arguments and the variables of a container that has both the user's and ours. A variable can refer
// only to earlier ones, so ours come first, then the user's, and our patterns last. A name may appear twice, until
// Unique has been called.
func (u User) Merge(ours []Var) (args []string, vars []corev1.EnvVar) {
	args = u.container.Args
	var first, last []corev1.EnvVar
	inForce := map[string]bool{}
	for _, variable := range ours {
		if variable.Value == "" && variable.ValueFrom == nil {
			continue
		}
		if _, userSetsIt := u.Lookup(variable.Name); userSetsIt && !variable.forced {
			if u.mayExtend(variable) {
				first = append(first, variable.EnvVar)
			}
			continue
		}

		inForce[variable.Name] = true
		if variable.forced {
			args = WithoutFlag(args, variable.Name)
		}
		if variable.pattern {
			last = append(last, variable.EnvVar)
		} else {
			first = append(first, variable.EnvVar)
		}
	}

	// The user's variable of such a name is overruled, or is an optional reference to nothing, which would hide ours.
	isReplaced := func(variable corev1.EnvVar) bool { return inForce[variable.Name] }
	theirs := slices.DeleteFunc(slices.Clone(u.container.Env), isReplaced)
	return args, slices.Concat(first, theirs, last)
}

// mayExtend reports whether the user's variable may build on ours of the same name, as X=$(X),more does. Ours must
// then come before it. If envFrom has that name too, the reference means that one.
func (u User) mayExtend(ours Var) bool {
	_, inEnv := u.index[ours.Name]
	_, inEnvFrom := u.fromEnvFrom(ours.Name)
	return inEnv && !inEnvFrom && !ours.pattern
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
