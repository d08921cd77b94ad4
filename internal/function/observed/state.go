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

// A State is a composite and the cluster around it. Looking an object up is also what asks Crossplane
// for it: until it has been fetched it seems absent, and Pending is true.
type State struct {
	Composite plan.Composite
	// Annotations are those of the composite.
	Annotations map[string]string
	// Conditions are those that the composite has from earlier passes.
	Conditions plan.Conditions
	// Failure is Crossplane's error in its last pass over this generation of the composite.
	Failure string
	// Keys are those of the composed resources, sorted.
	Keys plan.Keys

	// Crossplane sends the composed resources unasked. Every other object comes from fetch.
	composedByKey  map[string]Resource
	composedByName map[Selector]Resource
	fetch          Fetcher

	// decoded spares a second conversion of an object, which is most of what a call costs.
	decoded map[Selector]any

	// The lookups so far have left these for Required, Pending, Unwatched and Err.
	required  map[Selector]struct{}
	pending   bool
	unwatched bool
	err       error
}

// New returns the state of a composite, given its composed resources by key.
func New(xr plan.Composite, composed map[string]Resource, fetch Fetcher) *State {
	state := &State{
		Composite:      xr,
		Keys:           slices.Sorted(maps.Keys(composed)),
		composedByKey:  composed,
		composedByName: map[Selector]Resource{},
		fetch:          fetch,
		decoded:        map[Selector]any{},
		required:       map[Selector]struct{}{},
	}
	for _, key := range state.Keys {
		resource := composed[key]
		state.composedByName[state.named(resource.TypeMeta, resource.Name)] = resource
	}
	return state
}

// Required returns all that has been looked up among objects that the composite didn't compose.
func (s *State) Required() []Selector { return slices.Collect(maps.Keys(s.required)) }

// Pending reports whether something was looked up that Crossplane has yet to fetch. A plan made so is a guess.
func (s *State) Pending() bool { return s.pending }

// Unwatched reports whether something was read whose change wakes no composite: a connection Secret.
func (s *State) Unwatched() bool { return s.unwatched }

// Err returns the errors of objects that could not be decoded.
func (s *State) Err() error { return s.err }

// Known reports whether a lookup of a name gives the cluster's answer, rather than a guess ahead of the fetch.
func (s *State) Known(kind metav1.TypeMeta, name string) bool {
	selector := s.named(kind, name)
	_, composed := s.composedByName[selector]
	_, fetched := s.fetch(selector)
	return composed || fetched
}

// ConnectionDetail returns what the managed resource with a key has published.
func (s *State) ConnectionDetail(key, detail string) string {
	s.unwatched = true
	return string(s.composedByKey[key].ConnectionDetails[detail])
}

// Get returns the object of a name in the composite's namespace, whoever owns it, or nil. Every caller gets the same
// value, so none may change it.
func Get[T any](state *State, kind k8s.Kind[T], name string) *T {
	return GetIn(state, kind, state.Composite.Namespace, name)
}

// GetIn is Get for another namespace, or for none. Never pass it a namespace that a user chose.
func GetIn[T any](state *State, kind k8s.Kind[T], namespace, name string) *T {
	selector := Selector{TypeMeta: kind.TypeMeta, Namespace: namespace, Name: name}
	if obj, ok := state.decoded[selector].(*T); ok {
		return obj
	}
	found := state.find(selector)
	if len(found) == 0 {
		return nil
	}
	obj := decode[T](state, found[0])
	if obj != nil {
		state.decoded[selector] = obj
	}
	return obj
}

// Ours is Get, but returns nil for an object that the composite may not take. The Existing then says why.
func Ours[T any](state *State, kind k8s.Kind[T], name string) (*T, plan.Existing) {
	// In this order, Existing finds the object decoded already.
	obj := Get(state, kind, name)
	existing := state.Existing(kind.TypeMeta, name)
	if existing.Taken() {
		return nil, existing
	}
	return obj, existing
}

// ByKey is Ours for the composed resource with a key.
func ByKey[T any](state *State, kind k8s.Kind[T], key string) (*T, plan.Existing) {
	resource := state.composedByKey[key]
	if resource.TypeMeta != kind.TypeMeta {
		return nil, plan.Existing{}
	}
	return Ours(state, kind, resource.Name)
}

// List returns the objects in the composite's namespace that have a label, in the order of their names.
func List[T any](state *State, kind k8s.Kind[T], label, value string) []*T {
	selector := Selector{TypeMeta: kind.TypeMeta, Namespace: state.Composite.Namespace, Label: label, Value: value}
	byName := func(a, b Resource) int { return strings.Compare(a.Name, b.Name) }

	var objects []*T
	for _, resource := range slices.SortedFunc(slices.Values(state.find(selector)), byName) {
		if obj := decode[T](state, resource); obj != nil {
			objects = append(objects, obj)
		}
	}
	return objects
}

// named selects an object in the composite's namespace.
func (s *State) named(kind metav1.TypeMeta, name string) Selector {
	return Selector{TypeMeta: kind, Namespace: s.Composite.Namespace, Name: name}
}

// find returns what a selector picks. Unless that is a composed resource, it also notes that Crossplane is to fetch it.
func (s *State) find(selector Selector) []Resource {
	if resource, composed := s.composedByName[selector]; composed {
		return []Resource{resource}
	}
	s.required[selector] = struct{}{}
	found, fetched := s.fetch(selector)
	if !fetched {
		s.pending = true
	}
	return found
}

// decode returns nil for an object that can't be decoded, and keeps the error for Err. So no lookup has one to handle.
func decode[T any](state *State, resource Resource) *T {
	obj := new(T)
	if err := resource.Decode(obj); err != nil {
		state.err = errors.Join(state.err, fmt.Errorf("cannot read %s %q: %w", resource.Kind, resource.Name, err))
		return nil
	}
	return obj
}
