// Package manifest reads and writes streams of Kubernetes objects of any kind.
//
// manifest.go has the type Object, and ways to name, find and look into one. index.go finds one among many. parse.go
// turns bytes into objects and back, within the bounds of limits.go, and files.go finds those bytes on disk. applied.go
// and variables.go each answer one question about an object: which of its keys a user applied, and which variables of
// Flux it holds.
package manifest

import (
	"fmt"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// An Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Fields are those of an Object, or of a part of one.
type Fields = map[string]any

// Name names o in a message.
func Name(o *Object) string {
	return fmt.Sprintf("%s %q", o.GetKind(), o.GetName())
}

// FullName is Name for one of a fleet, whose members often differ in nothing but their namespaces.
func FullName(o *Object) string {
	return o.GetKind() + " " + path.Join(o.GetNamespace(), o.GetName())
}

// String returns the string at a path in o, or "" if there is none.
func String(o *Object, path ...string) string {
	s, _, _ := unstructured.NestedString(o.Object, path...)
	return s
}

// Child returns the fields at a path, without copying them, or nil.
func Child(fields Fields, path ...string) Fields {
	for _, key := range path {
		fields, _ = fields[key].(Fields)
	}
	return fields
}

// Same reports whether a and b would be one object in a cluster.
func Same(a, b *Object) bool {
	// The names are the quickest to compare, and nearly always differ.
	return a.GetName() == b.GetName() && KeyOf(a) == KeyOf(b)
}

// Find returns the object in all that is the same as o, or nil. For many searches, use an [Index].
func Find(all []*Object, o *Object) *Object {
	if i := slices.IndexFunc(all, func(other *Object) bool { return Same(o, other) }); i >= 0 {
		return all[i]
	}
	return nil
}

// Absent returns those of objects that aren't among others.
func Absent(objects, others []*Object) []*Object {
	return NewIndex(others...).Absent(objects)
}

// Conditions returns those in an object's status.
func Conditions(o *Object) []metav1.Condition {
	var status struct {
		Conditions []metav1.Condition `json:"conditions"`
	}
	// A controller wrote them, so they have the right shape.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(Child(o.Object, "status"), &status)
	return status.Conditions
}

// New returns an object with nothing but its identity.
func New(apiVersion, kind, namespace, name string) *Object {
	o := &Object{}
	o.SetAPIVersion(apiVersion)
	o.SetKind(kind)
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}
