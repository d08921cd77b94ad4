package plan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Kind ties a kind of object to its Go type. What its methods return must not be changed.
type Kind[T any] struct {
	metav1.TypeMeta
}

// NewKind returns the Kind whose objects decode into T.
func NewKind[T any](apiVersion, kind string) Kind[T] {
	return Kind[T]{metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}}
}

// Get returns the object of a name in the composite's namespace, whoever owns it, or nil.
func (k Kind[T]) Get(o *Observed, name string) *T {
	return k.GetIn(o, o.Namespace, name)
}

// GetIn is Get for another namespace, or for none. Never pass it a namespace that a user chose.
func (k Kind[T]) GetIn(o *Observed, namespace, name string) *T {
	s := Selector{TypeMeta: k.TypeMeta, Namespace: namespace, Name: name}
	if obj, ok := o.decoded[s].(*T); ok {
		return obj
	}
	found := o.find(s)
	if len(found) == 0 {
		return nil
	}
	obj := decode[T](o, found[0])
	o.decoded[s] = obj
	return obj
}

// Ours is Get, but nil for an object that the plan may not take.
func (k Kind[T]) Ours(p *Plan, name string) *T {
	obj := k.Get(p.Observed, name)
	if m, ok := any(obj).(metav1.Object); !ok || obj == nil || p.obstacle(k.TypeMeta, name, m) != "" {
		return nil
	}
	return obj
}

// List returns the objects in the composite's namespace that have a label, in the order of their names.
func (k Kind[T]) List(o *Observed, label, value string) []*T {
	found := slices.Clone(o.find(Selector{TypeMeta: k.TypeMeta, Namespace: o.Namespace, Label: label, Value: value}))
	slices.SortFunc(found, func(a, b Resource) int { return strings.Compare(a.Name, b.Name) })

	objects := make([]*T, 0, len(found))
	for _, r := range found {
		if obj := decode[T](o, r); obj != nil {
			objects = append(objects, obj)
		}
	}
	return objects
}

// ByKey returns the composed object with a key, or nil.
func (k Kind[T]) ByKey(o *Observed, key string) *T {
	r, ok := o.composed[key]
	if !ok || r.TypeMeta != k.TypeMeta {
		return nil
	}
	return k.Get(o, r.Name)
}

// Taken reports whether an object of a name exists that the plan may not take.
func (k Kind[T]) Taken(p *Plan, name string) bool {
	return p.obstacle(k.TypeMeta, name, p.metadata(k.TypeMeta, name)) != ""
}

// Known reports whether Get's answer is the cluster's, rather than a guess ahead of the fetch.
func (k Kind[T]) Known(o *Observed, name string) bool {
	s := o.local(k.TypeMeta, name)
	_, composed := o.keys[s]
	_, fetched := o.fetcher.Fetch(s)
	return composed || fetched
}
