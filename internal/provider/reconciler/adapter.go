package reconciler

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A RuntimeAdapter is the manager's Kubernetes client. It stands in for the hooks that crossplane-runtime's managed
// reconciler lacks, by recognizing that reconciler's calls as they pass. Outside a reconcile it changes nothing.
//
// This is the only code that depends on the order of those calls, which crossplane-runtime doesn't promise:
//
//  1. The first Get of a reconcile reads the managed resource, into the object that all later calls are given.
//  2. The publisher of connection details reads into the Secret that it wants, before it writes that Secret.
//  3. The resource is updated after Observe and after Create, and its status is written only at the very end.
//
// TestRuntimeCallOrder fails if a release of crossplane-runtime changes any of these.
type RuntimeAdapter struct{ client.Client }

// Get reads from the API server, since a stale Secret would cost a working token. It also tracks what was read, so
// that a change to that object triggers a reconcile.
func (a RuntimeAdapter) Get(
	ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption,
) error {
	scope := scopeOf(ctx)
	if scope == nil {
		return a.Client.Get(ctx, key, obj, opts...)
	}
	if scope.Resource == nil {
		return getResource(ctx, scope, key, obj, opts...)
	}
	// The publisher can't be replaced. It would make an empty Secret under any management policies, and can remove no
	// key. If its read leaves the Secret that it wants untouched, it finds nothing to write.
	if isPublishersRead(obj) && (scope.r.kind.Publishes || scope.OnlyObserves()) {
		return nil
	}
	scope.r.reads.add(client.ObjectKeyFromObject(scope.Resource), obj, key)
	return scope.r.mgr.GetAPIReader().Get(ctx, key, obj, opts...)
}

// getResource makes the first read of a reconcile, and gives the Scope its resource. The connector would learn of the
// resource too late, since some deletions and every paused resource end before it is called.
func getResource(
	ctx context.Context, scope *Scope, key client.ObjectKey, obj client.Object, opts ...client.GetOption,
) error {
	err := scope.r.mgr.GetAPIReader().Get(ctx, key, obj, opts...)
	if mg, ok := obj.(Managed); ok {
		scope.Resource = mg
		scope.before = mg.DeepCopyObject().(Managed)
	}
	return err
}

// isPublishersRead tells the publisher's read from ours by its target: we always read into an empty Secret.
func isPublishersRead(into client.Object) bool {
	secret, ok := into.(*corev1.Secret)
	return ok && secret.Type == resource.SecretTypeConnection
}

// Update keeps the status that Observe and Create have set, which the API server's reply would overwrite.
func (a RuntimeAdapter) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	scope := scopeOf(ctx)
	_, isManaged := obj.(Managed)
	if scope == nil || !isManaged {
		return a.Client.Update(ctx, obj, opts...)
	}

	// The times of a creation aren't stored. Observe finds what a crash has left without them, and each write counts
	// towards the circuit breaker of a composite.
	sent := obj.DeepCopyObject().(client.Object)
	for _, key := range []string{meta.AnnotationKeyExternalCreatePending, meta.AnnotationKeyExternalCreateSucceeded} {
		if scope.before.GetAnnotations()[key] == "" {
			meta.RemoveAnnotations(sent, key)
		}
	}
	if err := a.Client.Update(ctx, sent, opts...); err != nil {
		return err
	}
	obj.SetResourceVersion(sent.GetResourceVersion())
	obj.SetManagedFields(sent.GetManagedFields())
	return nil
}

// Status writes only what has changed, and keeps the Ready that says why. The managed reconciler would write on
// every poll, and replace Ready with a bare Creating or Deleting.
func (a RuntimeAdapter) Status() client.SubResourceWriter { return statusWriter{a.Client.Status()} }

type statusWriter struct{ client.SubResourceWriter }

func (w statusWriter) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	scope := scopeOf(ctx)
	if scope == nil || obj != scope.Resource {
		return w.SubResourceWriter.Update(ctx, obj, opts...)
	}
	if scope.concluded() {
		scope.Resource.ManagedStatus().ObservedGeneration = scope.before.GetGeneration()
	}
	if scope.ready != nil {
		// An empty condition comes first, since SetConditions keeps the time of one that is otherwise equal.
		scope.Resource.SetConditions(xpv2.Condition{Type: xpv2.TypeReady}, *scope.ready)
	}
	if equality.Semantic.DeepEqual(scope.before, scope.Resource) {
		return nil
	}
	return w.SubResourceWriter.Update(ctx, obj, opts...)
}
