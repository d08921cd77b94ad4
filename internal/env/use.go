package env

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Source is a Secret or a ConfigMap.
type Source struct {
	ConfigMap bool
	Name      string
}

// A Use is a pod's reference to a Source.
type Use struct {
	Source
	// Key is empty if all keys are used.
	Key      string
	Optional bool
}

// SecretKey returns the use of one key of a Secret.
func SecretKey[N ~string](secret N, key string) Use {
	return Use{Source: Source{Name: string(secret)}, Key: key}
}

// UseOf returns the Secret or ConfigMap that a variable comes from, if any.
func UseOf(variable corev1.EnvVar) (Use, bool) {
	from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
	if ref := from.SecretKeyRef; ref != nil {
		return Use{Source: Source{Name: ref.Name}, Key: ref.Key, Optional: ptr.Deref(ref.Optional, false)}, true
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		source := Source{ConfigMap: true, Name: ref.Name}
		return Use{Source: source, Key: ref.Key, Optional: ptr.Deref(ref.Optional, false)}, true
	}
	return Use{}, false
}

func useOfEnvFrom(from corev1.EnvFromSource) Use {
	if ref := from.ConfigMapRef; ref != nil {
		return Use{Source: Source{ConfigMap: true, Name: ref.Name}, Optional: ptr.Deref(ref.Optional, false)}
	}
	ref := ptr.Deref(from.SecretRef, corev1.SecretEnvSource{})
	return Use{Source: Source{Name: ref.Name}, Optional: ptr.Deref(ref.Optional, false)}
}

// UsesOf lists what a container's environment comes from.
func UsesOf(container corev1.Container) []Use {
	var uses []Use
	for _, variable := range container.Env {
		if use, ok := UseOf(variable); ok {
			uses = append(uses, use)
		}
	}
	for _, from := range container.EnvFrom {
		uses = append(uses, useOfEnvFrom(from))
	}
	return uses
}

// UsesOfVars lists what some of our variables come from.
func UsesOfVars(vars []Var) []Use {
	var uses []Use
	for _, variable := range vars {
		if use, ok := UseOf(variable.EnvVar); ok {
			uses = append(uses, use)
		}
	}
	return uses
}

// Ref returns the use of a Secret's key as a status shows it.
func (u Use) Ref() *v1alpha1.SecretKeyRef {
	return &v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(u.Name), Key: u.Key}
}

// String names the use as a message does.
func (u Use) String() string {
	kind := "Secret"
	if u.ConfigMap {
		kind = "ConfigMap"
	}
	if u.Key == "" {
		return fmt.Sprintf("%s %q", kind, u.Name)
	}
	return fmt.Sprintf("%s %q with key %q", kind, u.Name, u.Key)
}
