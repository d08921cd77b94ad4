// Package plan is the vocabulary of composition: Observed goes in, and a Plan comes out.
package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// A Composite is the resource that a user applied, be it an XR or a claim.
type Composite struct {
	// Kind is the namespaced kind, also for a claim.
	Kind string
	// Name and Namespace are those of the claim, if there is one.
	Name, Namespace string

	UID         types.UID
	Generation  int64
	Annotations map[string]string
	// Conditions are those that earlier passes reported.
	Conditions []Condition
}

// Condition returns what the last pass reported for a type.
func (c Composite) Condition(t v1alpha1.ConditionType) (Condition, bool) {
	i := slices.IndexFunc(c.Conditions, func(c Condition) bool { return c.Type == t })
	if i < 0 {
		return Condition{}, false
	}
	return c.Conditions[i], true
}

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
type Fetcher interface {
	Fetch(s Selector) ([]Resource, bool)
}

// A FetcherFn is a function that serves as a Fetcher.
type FetcherFn func(s Selector) ([]Resource, bool)

// Fetch calls the function.
func (fn FetcherFn) Fetch(s Selector) ([]Resource, bool) { return fn(s) }

// Observed is the state of the cluster as one request shows it. Looking an object up is also what
// asks Crossplane for it: until it has been fetched it seems absent, and Pending is true.
type Observed struct {
	Composite

	composed map[string]Resource
	keys     map[Selector]string
	fetcher  Fetcher

	required map[Selector]struct{}
	decoded  map[Selector]any
	pending  bool
	err      error
}

// NewObserved returns the state of a composite, given its composed resources by key.
func NewObserved(xr Composite, composed map[string]Resource, f Fetcher) *Observed {
	o := &Observed{
		Composite: xr,
		composed:  composed,
		keys:      make(map[Selector]string, len(composed)),
		fetcher:   f,
		required:  map[Selector]struct{}{},
		decoded:   map[Selector]any{},
	}
	for _, key := range o.Keys("") {
		o.keys[o.local(composed[key].TypeMeta, composed[key].Name)] = key
	}
	return o
}

// Keys returns the keys of the composed resources that start with prefix, in order.
func (o *Observed) Keys(prefix string) []string {
	keys := slices.Sorted(maps.Keys(o.composed))
	return slices.DeleteFunc(keys, func(k string) bool { return !strings.HasPrefix(k, prefix) })
}

// Composed returns the composed resource with a key.
func (o *Observed) Composed(key string) (Resource, bool) {
	r, ok := o.composed[key]
	return r, ok
}

// Required returns all that has been looked up among objects that the composite didn't compose.
func (o *Observed) Required() []Selector {
	return slices.Collect(maps.Keys(o.required))
}

// Pending reports whether a lookup came before its answer. A Plan made so is a guess.
func (o *Observed) Pending() bool { return o.pending }

// Err returns the errors of objects that could not be decoded.
func (o *Observed) Err() error { return o.err }

func (o *Observed) local(t metav1.TypeMeta, name string) Selector {
	return Selector{TypeMeta: t, Namespace: o.Namespace, Name: name}
}

func (o *Observed) find(s Selector) []Resource {
	if key, ok := o.keys[s]; ok {
		return []Resource{o.composed[key]}
	}
	o.required[s] = struct{}{}
	found, fetched := o.fetcher.Fetch(s)
	o.pending = o.pending || !fetched
	return found
}

func decode[T any](o *Observed, r Resource) *T {
	into := new(T)
	if err := r.Decode(into); err != nil {
		o.err = errors.Join(o.err, fmt.Errorf("cannot read %s %q: %w", r.Kind, r.Name, err))
		return nil
	}
	return into
}
