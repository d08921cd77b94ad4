package engine

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A Cluster is the objects that one composite's function may ask for. It is a view of an index that a whole fleet
// shares, so nothing that it does takes longer in a larger fleet. Its zero value is empty.
//
// With and Without return a new view, and leave the old one as it is. All such views belong to one goroutine.
type Cluster struct {
	shared *manifest.Index
	// changes take the place of shared objects. A nil stands for one that has been removed.
	changes map[manifest.Key]*manifest.Object
	// asked is all that this view, and those that derive from it, have looked for in the shared index.
	asked map[Selector]bool
}

// NewCluster returns one that holds some objects. Of two that are the same, the later counts.
func NewCluster(objects ...*manifest.Object) Cluster { return Cluster{}.With(objects...) }

// ViewOf returns a cluster that holds what an index does.
func ViewOf(shared *manifest.Index) Cluster {
	return Cluster{shared: shared, asked: map[Selector]bool{}}
}

// With returns the cluster with more objects, each in the place of the same one.
func (c Cluster) With(objects ...*manifest.Object) Cluster {
	c = c.editable()
	for _, object := range objects {
		c.changes[manifest.KeyOf(object)] = object
	}
	return c
}

// Without returns the cluster without those that are the same as some objects.
func (c Cluster) Without(objects ...*manifest.Object) Cluster {
	c = c.editable()
	for _, object := range objects {
		if c.has(object) {
			c.changes[manifest.KeyOf(object)] = nil
		}
	}
	return c
}

func (c Cluster) editable() Cluster {
	changes := map[manifest.Key]*manifest.Object{}
	maps.Copy(changes, c.changes)
	c.changes = changes
	return c
}

// Absent returns those of objects that the cluster lacks.
func (c Cluster) Absent(objects []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), c.has)
}

func (c Cluster) has(object *manifest.Object) bool {
	kind := metav1.TypeMeta{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()}
	return len(c.find(Selector{TypeMeta: kind, Namespace: object.GetNamespace(), Name: object.GetName()})) > 0
}

// find returns the objects that a selector picks, in any version of their kind and in no fixed order.
func (c Cluster) find(selector Selector) []*manifest.Object {
	var found []*manifest.Object
	if c.shared != nil {
		c.asked[selector] = true
		found = slices.DeleteFunc(findIn(c.shared, selector), func(object *manifest.Object) bool {
			_, changed := c.changes[manifest.KeyOf(object)]
			return changed
		})
	}
	scope := scopeOf(selector)
	for key, object := range c.changes {
		if object != nil && key.Scope == scope && matches(selector, object) {
			found = append(found, object)
		}
	}
	return found
}

// All returns every object, in a fixed order. It is for an engine that does its own lookups.
func (c Cluster) All() []*manifest.Object {
	byKey := map[manifest.Key]*manifest.Object{}
	if c.shared != nil {
		c.asked[everything] = true
		for scope := range c.shared.Scopes() {
			for object := range c.shared.In(scope) {
				byKey[manifest.KeyOf(object)] = object
			}
		}
	}
	maps.Copy(byKey, c.changes)

	isRemoved := func(object *manifest.Object) bool { return object == nil }
	all := slices.DeleteFunc(slices.Collect(maps.Values(byKey)), isRemoved)
	slices.SortFunc(all, func(a, b *manifest.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(manifest.Name(a), manifest.Name(b)))
	})
	return all
}

// everything is what All has looked for.
var everything = Selector{Name: "*"}

// LookedForAny reports whether any lookup so far would have found one of some objects, had the cluster held them.
func (c Cluster) LookedForAny(objects *manifest.Index) bool {
	if c.asked[everything] {
		return !objects.Empty()
	}
	for selector := range c.asked {
		if len(findIn(objects, selector)) > 0 {
			return true
		}
	}
	return false
}

func findIn(index *manifest.Index, selector Selector) []*manifest.Object {
	scope := scopeOf(selector)
	if selector.Label == "" {
		if object := index.Get(manifest.Key{Scope: scope, Name: selector.Name}); object != nil {
			return []*manifest.Object{object}
		}
		return nil
	}
	var found []*manifest.Object
	for object := range index.In(scope) {
		if matches(selector, object) {
			found = append(found, object)
		}
	}
	return found
}

func scopeOf(selector Selector) manifest.Scope {
	return manifest.Scope{GroupKind: selector.GroupVersionKind().GroupKind(), Namespace: selector.Namespace}
}

// matches reports whether an object in a selector's scope has its label, or else its name.
func matches(selector Selector, object *manifest.Object) bool {
	if selector.Label != "" {
		return manifest.String(object, "metadata", "labels", selector.Label) == selector.Value
	}
	return object.GetName() == selector.Name
}
