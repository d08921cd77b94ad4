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

// UseOf returns the Secret or ConfigMap that a variable comes from.
func UseOf(e corev1.EnvVar) (Use, bool) {
	switch from := ptr.Deref(e.ValueFrom, corev1.EnvVarSource{}); {
	case from.SecretKeyRef != nil:
		r := from.SecretKeyRef
		return Use{Source{false, r.Name}, r.Key, ptr.Deref(r.Optional, false)}, true
	case from.ConfigMapKeyRef != nil:
		r := from.ConfigMapKeyRef
		return Use{Source{true, r.Name}, r.Key, ptr.Deref(r.Optional, false)}, true
	}
	return Use{}, false
}

func useOfSource(from corev1.EnvFromSource) Use {
	if r := from.ConfigMapRef; r != nil {
		return Use{Source{true, r.Name}, "", ptr.Deref(r.Optional, false)}
	}
	r := ptr.Deref(from.SecretRef, corev1.SecretEnvSource{})
	return Use{Source{false, r.Name}, "", ptr.Deref(r.Optional, false)}
}

// UsesOf lists what a container's environment comes from.
func UsesOf(c corev1.Container) (uses []Use) {
	for _, e := range c.Env {
		if use, ok := UseOf(e); ok {
			uses = append(uses, use)
		}
	}
	for _, from := range c.EnvFrom {
		uses = append(uses, useOfSource(from))
	}
	return uses
}

// UsesOfVars lists what some of our variables come from.
func UsesOfVars(vars []Var) (uses []Use) {
	for _, v := range vars {
		if use, ok := UseOf(v.EnvVar); ok {
			uses = append(uses, use)
		}
	}
	return uses
}

// Ref returns the use of a Secret's key as a status shows it.
func (u Use) Ref() *v1alpha1.SecretKeyRef {
	return &v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(u.Name), Key: u.Key}
}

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
