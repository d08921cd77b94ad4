// Package observed is the cluster as one request shows it. Only the Observe stage looks objects up in it, and
// only Compare, after the Build stage, holds desired objects against it.
package observed

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// A Resource is an object in the cluster. It is decoded only if it is looked at.
type Resource struct {
	metav1.TypeMeta

	Name              string
	ConnectionDetails map[string][]byte
	Decode            func(into any) error
}

// A Selector picks objects of one kind, by name or else by one label.
type Selector struct {
	metav1.TypeMeta

	Namespace, Name string
	Label, Value    string
}

// A Fetcher returns the objects that a Selector picks, or false if Crossplane hasn't fetched them yet.
type Fetcher func(Selector) ([]Resource, bool)

// A State is a composite and what surrounds it. Looking an object up is also what asks Crossplane
// for it: until it has been fetched it seems absent, and Pending is true.
type State struct {
	Composite plan.Composite
	// Annotations are those of the composite, and Conditions those that earlier passes reported.
	Annotations map[string]string
	Conditions  plan.Conditions
	// Failure is Crossplane's error in its last pass over this generation of the composite.
	Failure string
	// Keys are those of the composed resources, in order.
	Keys plan.Keys

	byKey  map[string]Resource
	byName map[Selector]Resource
	fetch  Fetcher

	required  map[Selector]struct{}
	decoded   map[Selector]any
	pending   bool
	unwatched bool
	err       error
}

// New returns the state of a composite, given its composed resources by key.
func New(xr plan.Composite, composed map[string]Resource, fetch Fetcher) *State {
	o := &State{
		Composite: xr, Keys: slices.Sorted(maps.Keys(composed)), byKey: composed, fetch: fetch,
		byName: map[Selector]Resource{}, required: map[Selector]struct{}{}, decoded: map[Selector]any{},
	}
	for _, key := range o.Keys {
		o.byName[o.local(composed[key].TypeMeta, composed[key].Name)] = composed[key]
	}
	return o
}

// Required returns all that has been looked up among objects that the composite didn't compose.
func (o *State) Required() []Selector { return slices.Collect(maps.Keys(o.required)) }

// Pending reports whether a lookup came before its answer. A plan made so is a guess.
func (o *State) Pending() bool { return o.pending }

// Unwatched reports whether something was read whose change wakes no composite: a connection Secret.
func (o *State) Unwatched() bool { return o.unwatched }

// Err returns the errors of objects that could not be decoded.
func (o *State) Err() error { return o.err }

// Known reports whether what is seen of a name is the cluster's answer, rather than a guess ahead of the fetch.
func (o *State) Known(t metav1.TypeMeta, name string) bool {
	_, composed := o.byName[o.local(t, name)]
	_, fetched := o.fetch(o.local(t, name))
	return composed || fetched
}

// ConnectionDetail returns what the managed resource with a key has published.
func (o *State) ConnectionDetail(key, detail string) string {
	o.unwatched = true
	return string(o.byKey[key].ConnectionDetails[detail])
}

// Get returns the object of a name in the composite's namespace, whoever owns it, or nil. It must not be changed.
func Get[T any](o *State, k k8s.Kind[T], name string) *T {
	return GetIn(o, k, o.Composite.Namespace, name)
}

// GetIn is Get for another namespace, or for none. Never pass it a namespace that a user chose.
func GetIn[T any](o *State, k k8s.Kind[T], namespace, name string) *T {
	s := Selector{TypeMeta: k.TypeMeta, Namespace: namespace, Name: name}
	obj, ok := o.decoded[s].(*T)
	if found := o.find(s); !ok && len(found) > 0 {
		if obj = decode[T](o, found[0]); obj != nil {
			o.decoded[s] = obj
		}
	}
	return obj
}

// Ours is Get, but nil for an object that the composite may not take.
func Ours[T any](o *State, k k8s.Kind[T], name string) (*T, plan.Existing) {
	obj, e := Get(o, k, name), o.Existing(k.TypeMeta, name)
	if e.Taken() {
		return nil, e
	}
	return obj, e
}

// ByKey is Ours for the composed resource with a key.
func ByKey[T any](o *State, k k8s.Kind[T], key string) (*T, plan.Existing) {
	if r := o.byKey[key]; r.TypeMeta == k.TypeMeta {
		return Ours(o, k, r.Name)
	}
	return nil, plan.Existing{}
}

// List returns the objects in the composite's namespace that have a label, in the order of their names.
func List[T any](o *State, k k8s.Kind[T], label, value string) (objects []*T) {
	found := o.find(Selector{TypeMeta: k.TypeMeta, Namespace: o.Composite.Namespace, Label: label, Value: value})
	byName := func(a, b Resource) int { return strings.Compare(a.Name, b.Name) }
	for _, r := range slices.SortedFunc(slices.Values(found), byName) {
		if obj := decode[T](o, r); obj != nil {
			objects = append(objects, obj)
		}
	}
	return objects
}

func (o *State) local(t metav1.TypeMeta, name string) Selector {
	return Selector{TypeMeta: t, Namespace: o.Composite.Namespace, Name: name}
}

func (o *State) find(s Selector) []Resource {
	if r, composed := o.byName[s]; composed {
		return []Resource{r}
	}
	o.required[s] = struct{}{}
	found, fetched := o.fetch(s)
	o.pending = o.pending || !fetched
	return found
}

func decode[T any](o *State, r Resource) *T {
	into := new(T)
	if err := r.Decode(into); err != nil {
		o.err = errors.Join(o.err, fmt.Errorf("cannot read %s %q: %w", r.Kind, r.Name, err))
		return nil
	}
	return into
}
