package reconciler

import (
	"context"
	"reflect"
	"slices"
	"sync"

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
	// reads maps a resource's key to its []read. Only that resource's own reconcile writes an entry, so no update is
	// lost.
	reads sync.Map
}

// A read is an object that a reconcile asked for, whether or not it existed.
type read struct {
	kind reflect.Type
	key  client.ObjectKey // With no name, it stands for all objects of the kind in the namespace.
}

func (t *tracker) forget(reader client.ObjectKey) { t.reads.Delete(reader) }

// add notes a read. Call it before the read itself, or a change between the two would be missed.
func (t *tracker) add(reader client.ObjectKey, kind client.Object, key client.ObjectKey) {
	entry, _ := t.reads.Load(reader)
	reads, _ := entry.([]read)
	t.reads.Store(reader, append(reads, read{kind: reflect.TypeOf(kind), key: key}))
}

// readersOf returns the handler for a watch on a kind. It maps a changed object to the resources that have read it.
func (t *tracker) readersOf(kind client.Object) handler.MapFunc {
	return func(_ context.Context, changed client.Object) []reconcile.Request {
		byName := read{kind: reflect.TypeOf(kind), key: client.ObjectKeyFromObject(changed)}
		byList := read{kind: reflect.TypeOf(kind), key: client.ObjectKey{Namespace: changed.GetNamespace()}}

		var requests []reconcile.Request
		for reader, entry := range t.reads.Range {
			reads := entry.([]read)
			if slices.Contains(reads, byName) || slices.Contains(reads, byList) {
				requests = append(requests, reconcile.Request{NamespacedName: reader.(client.ObjectKey)})
			}
		}
		return requests
	}
}
