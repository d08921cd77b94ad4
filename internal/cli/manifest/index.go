package manifest

import (
	"iter"
	"maps"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Key identifies an object in a cluster. It has no version, since a cluster serves one object in all versions of
// its kind.
type Key struct {
	Scope

	Name string
}

// A Scope is the objects of one kind in one namespace.
type Scope struct {
	schema.GroupKind

	Namespace string
}

// KeyOf returns an object's key.
func KeyOf(o *Object) Key {
	return Key{Scope: Scope{GroupKind: o.GroupVersionKind().GroupKind(), Namespace: o.GetNamespace()}, Name: o.GetName()}
}

// An Index finds an object among many in constant time. Its zero value is empty. Any number of goroutines may read
// it while none adds to it.
type Index struct {
	byScope map[Scope]map[string]*Object
}

// NewIndex returns one with some objects.
func NewIndex(objects ...*Object) *Index {
	index := &Index{}
	index.Add(objects...)
	return index
}

// Add adds each object, unless the same one is there already.
func (x *Index) Add(objects ...*Object) {
	if x.byScope == nil {
		x.byScope = map[Scope]map[string]*Object{}
	}
	for _, o := range objects {
		key := KeyOf(o)
		if x.byScope[key.Scope] == nil {
			x.byScope[key.Scope] = map[string]*Object{}
		}
		if x.Get(key) == nil {
			x.byScope[key.Scope][key.Name] = o
		}
	}
}

// Empty reports whether the index has no object.
func (x *Index) Empty() bool { return len(x.byScope) == 0 }

// Get returns the object with a key, or nil. A nil index has none.
func (x *Index) Get(key Key) *Object {
	if x == nil {
		return nil
	}
	return x.byScope[key.Scope][key.Name]
}

// Find returns the object that is the same as o, or nil.
func (x *Index) Find(o *Object) *Object { return x.Get(KeyOf(o)) }

// Absent returns those of objects that the index lacks.
func (x *Index) Absent(objects []*Object) []*Object {
	var absent []*Object
	for _, o := range objects {
		if x.Find(o) == nil {
			absent = append(absent, o)
		}
	}
	return absent
}

// In returns the objects of a scope, in no fixed order.
func (x *Index) In(scope Scope) iter.Seq[*Object] { return maps.Values(x.byScope[scope]) }

// Scopes returns those that have an object, in no fixed order.
func (x *Index) Scopes() iter.Seq[Scope] { return maps.Keys(x.byScope) }
