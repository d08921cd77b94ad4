package reconciler

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A Gate calls start once the CRDs of some kinds are established. Under safe-start any kind may be inactive.
type Gate func(start func() error, kinds ...string)

// Setup adds the kind's controller to the manager. It caches only the metadata of Secrets and ConfigMaps.
func (r *Reconciler) Setup(when Gate) error {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, r.Poll)
	edited := predicate.Funcs{UpdateFunc: desiredStateChanged}
	b := builder.ControllerManagedBy(r.mgr).
		Named(r.name()).
		WithOptions(controller.Options{MaxConcurrentReconciles: r.Workers, RateLimiter: backoff}).
		For(Object(r.mgr.GetScheme(), r.kind.Name), builder.WithPredicates(edited))
	for _, input := range []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}} {
		b.WatchesMetadata(input, handler.EnqueueRequestsFromMapFunc(r.reads.readersOf(input)))
	}
	b.WatchesMetadata(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(r.holderOfLedger),
		// The reconcile that changes a ledger has scheduled the next one itself.
		builder.WithPredicates(predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }}))
	for _, config := range []client.Object{&v1alpha1.ProviderConfig{}, &v1alpha1.ClusterProviderConfig{}} {
		readers := handler.EnqueueRequestsFromMapFunc(r.reads.readersOf(config))
		b.Watches(config, readers, builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	}
	c, err := b.Build(r)
	if err != nil {
		return err
	}
	// These two are the first to learn that Coder is back, or is entitled to more.
	unblocked := handler.EnqueueRequestsFromMapFunc(r.unblockedBy)
	for _, kind := range []string{v1alpha1.KindOperatorAccess, v1alpha1.KindLicense} {
		if kind != r.kind.Name {
			ready := source.Kind(r.mgr.GetCache(), Object(r.mgr.GetScheme(), kind), unblocked)
			when(func() error { return c.Watch(ready) }, kind)
		}
	}
	for _, kind := range referable {
		when(func() error {
			target := Object(r.mgr.GetScheme(), kind)
			readers := handler.EnqueueRequestsFromMapFunc(r.reads.readersOf(target))
			return c.Watch(source.Kind(r.mgr.GetCache(), target, readers, predicate.Funcs{UpdateFunc: referentChanged}))
		}, kind)
	}
	return nil
}

// desiredStateChanged ignores AnnotationCreating. Each refused create sets and clears it, and would loop without end.
func desiredStateChanged(e event.UpdateEvent) bool {
	for _, obj := range []*client.Object{&e.ObjectOld, &e.ObjectNew} {
		*obj = (*obj).DeepCopyObject().(client.Object)
		meta.RemoveAnnotations(*obj, v1alpha1.AnnotationCreating)
	}
	return resource.DesiredStateChanged().Update(e)
}

// unblockedBy returns the resources beside a ready one that may have been waiting for it.
func (r *Reconciler) unblockedBy(ctx context.Context, obj client.Object) (requests []reconcile.Request) {
	if !isReady(obj.(Managed)) {
		return nil
	}
	all, err := List(ctx, r.mgr.GetClient(), r.kind.Name, obj.GetNamespace())
	if err != nil {
		r.Logger.Info("Cannot enqueue resources; they wait for their next poll", "error", err)
	}
	for _, mg := range all {
		// The operator reports the entitlements, so a licence concerns it even when it is ready.
		if r.kind.Bootstraps || !isReady(mg) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
		}
	}
	return requests
}

// Object returns an empty object of one of the provider's kinds.
func Object(s *runtime.Scheme, kind string) client.Object {
	return resource.MustCreateObject(v1alpha1.GroupVersion.WithKind(kind), s).(client.Object)
}

// List returns a kind's resources in a namespace, or in all. They belong to the cache: don't change them.
func List(ctx context.Context, c client.Client, kind, namespace string) (all []Managed, err error) {
	list := resource.MustCreateObject(v1alpha1.GroupVersion.WithKind(kind+"List"), c.Scheme()).(client.ObjectList)
	if err := c.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, Wrap(err, "list "+kind+" resources")
	}
	err = apimeta.EachListItem(list, func(o runtime.Object) error {
		all = append(all, o.(Managed))
		return nil
	})
	return all, err
}
