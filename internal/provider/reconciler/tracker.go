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

// A tracker knows which objects each resource's last reconcile read, so that a kind needn't list its inputs.
type tracker struct {
	reads sync.Map // From a resource's key to []read. Only that resource's reconcile writes an entry.
}

type read struct {
	kind reflect.Type
	key  client.ObjectKey // With no name, it stands for all in the namespace.
}

func (t *tracker) forget(reader client.ObjectKey) { t.reads.Delete(reader) }

// add must come before the read, or a change between the two would be missed.
func (t *tracker) add(reader client.ObjectKey, kind client.Object, key client.ObjectKey) {
	entry, _ := t.reads.Load(reader)
	reads, _ := entry.([]read)
	t.reads.Store(reader, append(reads, read{reflect.TypeOf(kind), key}))
}

func (t *tracker) readersOf(kind client.Object) handler.MapFunc {
	return func(_ context.Context, obj client.Object) (requests []reconcile.Request) {
		changed := read{reflect.TypeOf(kind), client.ObjectKeyFromObject(obj)}
		listed := read{changed.kind, client.ObjectKey{Namespace: obj.GetNamespace()}}
		for reader, reads := range t.reads.Range {
			if slices.Contains(reads.([]read), changed) || slices.Contains(reads.([]read), listed) {
				requests = append(requests, reconcile.Request{NamespacedName: reader.(client.ObjectKey)})
			}
		}
		return requests
	}
}
