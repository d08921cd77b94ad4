package reconciler

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// The tracker lets a change to a Secret, a ConfigMap, a configuration or a referenced resource wake the resources that
// use it, although no kind lists its inputs. Each read through Scope.Kube is noted under the resource that is being
// reconciled, and the watches look a changed object up in those notes. A reconcile starts by forgetting its resource's
// notes, so they always describe the last one. They are kept in memory only, since a provider that starts reconciles
// every resource anyway.

// A tracker knows which objects each resource's last reconcile read.
type tracker struct {
	mu sync.Mutex
	// readers are the keys of the resources that have made a read. Every Secret of the cluster is looked up here when it
	// changes, so that must not take longer with more resources.
	readers map[read]sets.Set[client.ObjectKey]
	// reads is the same the other way round, for forget.
	reads map[client.ObjectKey][]read
}

// A read is an object that a reconcile asked for, whether or not it existed.
type read struct {
	kind reflect.Type
	key  client.ObjectKey // With no name, it stands for all objects of the kind in the namespace.
}

func newTracker() *tracker {
	return &tracker{readers: map[read]sets.Set[client.ObjectKey]{}, reads: map[client.ObjectKey][]read{}}
}

func (t *tracker) forget(reader client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.reads[reader] {
		delete(t.readers[r], reader)
		if len(t.readers[r]) == 0 {
			delete(t.readers, r)
		}
	}
	delete(t.reads, reader)
}

// add notes a read. Call it before the read itself, or a change between the two would be missed.
func (t *tracker) add(reader client.ObjectKey, kind client.Object, key client.ObjectKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := read{kind: reflect.TypeOf(kind), key: key}
	if t.readers[r] == nil {
		t.readers[r] = sets.New[client.ObjectKey]()
	}
	t.readers[r].Insert(reader)
	t.reads[reader] = append(t.reads[reader], r)
}

// readersOf returns the handler for a watch on a kind. It maps a changed object to the resources that have read it.
func (t *tracker) readersOf(kind client.Object) handler.MapFunc {
	return func(_ context.Context, changed client.Object) []reconcile.Request {
		byName := read{kind: reflect.TypeOf(kind), key: client.ObjectKeyFromObject(changed)}
		byList := read{kind: reflect.TypeOf(kind), key: client.ObjectKey{Namespace: changed.GetNamespace()}}

		t.mu.Lock()
		defer t.mu.Unlock()
		var requests []reconcile.Request
		for reader := range t.readers[byName].Union(t.readers[byList]) {
			requests = append(requests, reconcile.Request{NamespacedName: reader})
		}
		return requests
	}
}
