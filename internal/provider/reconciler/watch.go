package reconciler

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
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

// Setup adds the kind's controller to the manager, with all its watches.
func (r *Reconciler) Setup(when Gate) error {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, r.Poll)
	edited := predicate.Funcs{UpdateFunc: desiredStateChanged}
	b := builder.ControllerManagedBy(r.mgr).
		Named(r.name()).
		WithOptions(controller.Options{MaxConcurrentReconciles: r.Workers, RateLimiter: backoff}).
		For(Object(r.mgr.GetScheme(), r.kind.Name), builder.WithPredicates(edited))

	// Only metadata is watched, so that the provider doesn't hold every Secret of the cluster in memory.
	for _, input := range []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}} {
		b.WatchesMetadata(input, r.enqueueReadersOf(input))
	}
	for _, config := range []client.Object{&v1alpha1.ProviderConfig{}, &v1alpha1.ClusterProviderConfig{}} {
		b.Watches(config, r.enqueueReadersOf(config), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	}
	// The reconcile that updates a ledger has scheduled the next one itself.
	ignoreUpdates := predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }}
	ledgerHolders := handler.EnqueueRequestsFromMapFunc(r.holderOfLedger)
	b.WatchesMetadata(&corev1.ConfigMap{}, ledgerHolders, builder.WithPredicates(ignoreUpdates))

	c, err := b.Build(r)
	if err != nil {
		return err
	}
	r.watchOtherKinds(c, when)
	return nil
}

// watchOtherKinds adds the watches on other managed kinds, each of which starts once its kind is active.
func (r *Reconciler) watchOtherKinds(c controller.Controller, when Gate) {
	watch := func(kind string, enqueue handler.EventHandler, filters ...predicate.Predicate) {
		events := source.Kind(r.mgr.GetCache(), Object(r.mgr.GetScheme(), kind), enqueue, filters...)
		when(func() error { return c.Watch(events) }, kind)
	}
	// These two are the first to learn that Coder is back, or is entitled to more.
	for _, kind := range []string{v1alpha1.KindOperatorAccess, v1alpha1.KindLicense} {
		if kind != r.kind.Name {
			watch(kind, handler.EnqueueRequestsFromMapFunc(r.unblockedBy))
		}
	}
	for _, kind := range referable {
		watch(kind, r.enqueueReadersOf(Object(r.mgr.GetScheme(), kind)), predicate.Funcs{UpdateFunc: referentChanged})
	}
}

func (r *Reconciler) enqueueReadersOf(kind client.Object) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(r.reads.readersOf(kind))
}

// desiredStateChanged is Crossplane's predicate of that name, but ignores AnnotationCreating. Each refused create sets
// and clears that, and would trigger itself without end.
func desiredStateChanged(e event.UpdateEvent) bool {
	withoutCreating := func(cached client.Object) client.Object {
		obj := cached.DeepCopyObject().(client.Object)
		meta.RemoveAnnotations(obj, v1alpha1.AnnotationCreating)
		return obj
	}
	return resource.DesiredStateChanged().Update(event.UpdateEvent{
		ObjectOld: withoutCreating(e.ObjectOld),
		ObjectNew: withoutCreating(e.ObjectNew),
	})
}

// unblockedBy maps a ready OperatorAccess or License to the resources in its namespace that may have waited for it.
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
