package env

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/plan"
)

// A Value is what a user gave for a variable.
type Value struct {
	// Text may be a secret. It is empty while Missing is set.
	Text string
	// Field of the spec that gives it.
	Field string
	// Missing names the Secret or ConfigMap that should hold it but doesn't.
	Missing string
}

// Lookup returns the user's value for a variable, in Coder's order: a flag, extraEnv, then envFrom.
func (s *Set) Lookup(name string) (Value, bool) {
	if text, ok := s.fromArgs(name); ok {
		return Value{Text: s.expand(text, len(s.user)), Field: "spec.extraArgs"}, true
	}
	return s.fromEnv(name, len(s.user))
}

// Given is Lookup, but counts an empty value as none, as Coder does.
func (s *Set) Given(name string) (Value, bool) {
	v, ok := s.Lookup(name)
	return v, ok && (v.Text != "" || v.Missing != "")
}

// IsTrue reports whether the user turned a switch on.
func (s *Set) IsTrue(name string) bool {
	v, _ := s.Lookup(name)
	on, _ := strconv.ParseBool(v.Text)
	return on
}

func (s *Set) fromArgs(name string) (text string, found bool) {
	if len(s.args) == 0 {
		return "", false
	}
	f := flag(name)
	for i, arg := range s.args {
		switch value, inline := strings.CutPrefix(arg, f+"="); {
		case inline:
			text, found = value, true
		case arg == f && isSwitch(name):
			text, found = "true", true
		case arg == f && i+1 < len(s.args):
			text, found = s.args[i+1], true
		}
	}
	return text, found
}

// fromEnv looks among the first n entries of extraEnv, then in envFrom.
func (s *Set) fromEnv(name string, n int) (Value, bool) {
	if i, ok := s.index[name]; ok && i < n {
		if v, ok := s.resolve(i); ok {
			return v, true
		}
	}
	for _, src := range slices.Backward(s.sources) {
		if key, ok := strings.CutPrefix(name, src.prefix); ok {
			if text, ok := src.data[key]; ok {
				return Value{Text: text, Field: "spec.envFrom"}, true
			}
		}
	}
	return Value{}, false
}

func (s *Set) resolve(i int) (Value, bool) {
	if v, ok := s.resolved[i]; ok {
		return v, true
	}
	e, v := s.user[i], Value{Field: "spec.extraEnv"}
	use, isRef := UseOf(e)
	switch {
	case isRef:
		text, ok := use.Read(s.observed)[use.Key]
		if !ok && use.Dispensable(s.observed) {
			return Value{}, false
		}
		if v.Text = text; !ok {
			v.Missing = use.String()
		}
	case e.ValueFrom != nil:
		v.Text = "$(" + e.Name + ")" // Only the kubelet knows.
	default:
		v.Text = s.expand(e.Value, i)
	}
	s.resolved[i] = v
	return v, true
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

// maxExpanded bounds a value, since references can double it at each step.
const maxExpanded = 8192

// expand replaces $(NAME) as the kubelet does for the nth entry of extraEnv.
func (s *Set) expand(text string, n int) string {
	budget := maxExpanded
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		if ref == "$$" {
			return "$"
		}
		v, ok := s.fromEnv(ref[2:len(ref)-1], n)
		if budget -= len(v.Text); !ok || v.Missing != "" || budget < 0 {
			return ref
		}
		return v.Text
	})
}

// A Use is a pod's reference to a Secret or a ConfigMap.
type Use struct {
	ConfigMap bool
	Name      string
	// Key is empty if all keys are used.
	Key      string
	Optional bool
}

// UseOf returns the Secret or ConfigMap that a variable comes from.
func UseOf(e corev1.EnvVar) (Use, bool) {
	switch from := e.ValueFrom; {
	case from != nil && from.SecretKeyRef != nil:
		r := from.SecretKeyRef
		return Use{Name: r.Name, Key: r.Key, Optional: ptr.Deref(r.Optional, false)}, true
	case from != nil && from.ConfigMapKeyRef != nil:
		r := from.ConfigMapKeyRef
		return Use{ConfigMap: true, Name: r.Name, Key: r.Key, Optional: ptr.Deref(r.Optional, false)}, true
	}
	return Use{}, false
}

// UseOfSource returns the Secret or ConfigMap of an envFrom entry.
func UseOfSource(from corev1.EnvFromSource) Use {
	if r := from.ConfigMapRef; r != nil {
		return Use{ConfigMap: true, Name: r.Name, Optional: ptr.Deref(r.Optional, false)}
	}
	r := ptr.Deref(from.SecretRef, corev1.SecretEnvSource{})
	return Use{Name: r.Name, Optional: ptr.Deref(r.Optional, false)}
}

// Read returns the entries that are used. It returns nil if the object or the key is missing.
func (u Use) Read(o *plan.Observed) map[string]string {
	if u.Name == "" {
		return nil
	}
	if u.ConfigMap {
		if cm := plan.ConfigMaps.Get(o, u.Name); cm != nil {
			return pick(cm.Data, u.Key)
		}
	} else if secret := plan.Secrets.Get(o, u.Name); secret != nil {
		return pick(secret.Data, u.Key)
	}
	return nil
}

// Dispensable reports whether the pod starts without it. That takes knowing that it is missing: a
// guess could lead to requiring a kind that the cluster lacks.
func (u Use) Dispensable(o *plan.Observed) bool {
	switch {
	case !u.Optional || u.Name == "":
		return u.Optional
	case u.ConfigMap:
		return plan.ConfigMaps.Known(o, u.Name)
	}
	return plan.Secrets.Known(o, u.Name)
}

func pick[V string | []byte](data map[string]V, key string) map[string]string {
	if key != "" {
		if v, ok := data[key]; ok {
			return map[string]string{key: string(v)}
		}
		return nil
	}
	all := make(map[string]string, len(data))
	for k, v := range data {
		all[k] = string(v)
	}
	return all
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
