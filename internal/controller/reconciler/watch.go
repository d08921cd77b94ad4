package reconciler

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A Gate calls start once the CRDs of some kinds are established. Under safe-start any kind may be inactive.
type Gate func(start func() error, kinds ...string)

// Setup adds a kind's controller to a manager. It caches only the metadata of Secrets and ConfigMaps.
func Setup(mgr manager.Manager, kind Kind, o Options, workers int, when Gate) error {
	w := waker{kind: kind, cache: mgr.GetClient(), log: o.Logger}
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := builder.ControllerManagedBy(mgr).
		Named("managed/"+strings.ToLower(kind.Name)).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, o.Poll)}).
		For(Object(mgr.GetScheme(), kind.Name), builder.WithPredicates(predicate.Funcs{UpdateFunc: desiredStateChanged})).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(w.secret)).
		Watches(&v1alpha1.ProviderConfig{}, handler.EnqueueRequestsFromMapFunc(w.config), edited).
		Watches(&v1alpha1.ClusterProviderConfig{}, handler.EnqueueRequestsFromMapFunc(w.config), edited)
	if kind.Name == v1alpha1.KindTemplate {
		b = b.WatchesMetadata(&corev1.ConfigMap{}, handler.EnqueueRequestsFromMapFunc(w.configMap))
	}
	c, err := b.Build(New(kind, o))
	if err != nil {
		return err
	}
	// These two are the first to learn that Coder is back, or is entitled to more.
	for _, herald := range []string{v1alpha1.KindOperatorAccess, v1alpha1.KindLicense} {
		if herald != kind.Name {
			when(func() error {
				return c.Watch(source.Kind(mgr.GetCache(), Object(mgr.GetScheme(), herald), handler.EnqueueRequestsFromMapFunc(w.herald)))
			}, herald)
		}
	}
	return nil
}

// desiredStateChanged ignores a claim. Each refused create sets and clears one, and would otherwise
// wake itself without end.
func desiredStateChanged(e event.UpdateEvent) bool {
	unclaimed := func(o client.Object) client.Object {
		m := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Generation: o.GetGeneration(), Labels: o.GetLabels(), Annotations: map[string]string{}}}
		maps.Copy(m.Annotations, o.GetAnnotations())
		delete(m.Annotations, v1alpha1.AnnotationCreating)
		return m
	}
	return resource.DesiredStateChanged().Update(event.UpdateEvent{ObjectOld: unclaimed(e.ObjectOld), ObjectNew: unclaimed(e.ObjectNew)})
}

// Object returns an empty object of one of the provider's kinds.
func Object(s *runtime.Scheme, kind string) client.Object {
	return resource.MustCreateObject(v1alpha1.GroupVersion.WithKind(kind), s).(client.Object)
}

// List returns a kind's resources in a namespace, or in all. They belong to the cache: don't change them.
func List(ctx context.Context, c client.Client, kind, namespace string) ([]Managed, error) {
	list := resource.MustCreateObject(v1alpha1.GroupVersion.WithKind(kind+"List"), c.Scheme()).(client.ObjectList)
	if err := c.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, Wrap(err, "list "+kind+" resources")
	}
	var all []Managed
	err := apimeta.EachListItem(list, func(o runtime.Object) error {
		all = append(all, o.(Managed))
		return nil
	})
	return all, err
}

// Uses reports whether a resource names a configuration of either kind.
func Uses(mg Managed, config client.Object) bool {
	ref := ConfigOf(mg)
	if config.GetNamespace() == "" {
		return ref.Kind == v1alpha1.KindClusterProviderConfig && ref.Name == config.GetName()
	}
	return ref.Kind == v1alpha1.KindProviderConfig && ref.Name == config.GetName() && mg.GetNamespace() == config.GetNamespace()
}

// A waker finds the resources of one kind that a change concerns.
type waker struct {
	kind  Kind
	cache client.Client
	log   logging.Logger
}

func (w waker) where(ctx context.Context, namespace string, concerned func(Managed) bool) []reconcile.Request {
	all, err := List(ctx, w.cache, w.kind.Name, namespace)
	if err != nil {
		w.log.Info("Cannot wake resources; they wait for their next poll", "error", err)
	}
	var requests []reconcile.Request
	for _, mg := range all {
		if concerned(mg) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
		}
	}
	return requests
}

func (w waker) inputs(mg Managed) Inputs {
	var in Inputs
	if w.kind.Inputs != nil {
		in = w.kind.Inputs(mg)
	}
	if ref := mg.GetWriteConnectionSecretToReference(); ref != nil {
		in.Secrets = append(in.Secrets, ref.Name)
	}
	return in
}

func (w waker) config(ctx context.Context, config client.Object) []reconcile.Request {
	return w.where(ctx, config.GetNamespace(), func(mg Managed) bool { return Uses(mg, config) })
}

func (w waker) configMap(ctx context.Context, cm client.Object) []reconcile.Request {
	return w.where(ctx, cm.GetNamespace(), func(mg Managed) bool { return slices.Contains(w.inputs(mg).ConfigMaps, cm.GetName()) })
}

func (w waker) secret(ctx context.Context, s client.Object) []reconcile.Request {
	requests := w.where(ctx, s.GetNamespace(), func(mg Managed) bool { return slices.Contains(w.inputs(mg).Secrets, s.GetName()) })

	local, cluster := &v1alpha1.ProviderConfigList{}, &v1alpha1.ClusterProviderConfigList{}
	if err := errors.Join(w.cache.List(ctx, local, client.InNamespace(s.GetNamespace())), w.cache.List(ctx, cluster)); err != nil {
		w.log.Info("Cannot wake resources; they wait for their next poll", "error", err)
	}
	for _, pc := range local.Items {
		if ca := pc.Spec.CABundleSecretRef; pc.Spec.TokenSecretRef.Name == s.GetName() || (ca != nil && ca.Name == s.GetName()) {
			requests = append(requests, w.config(ctx, &pc)...)
		}
	}
	names := func(ref *v1alpha1.ClusterSecretKeyReference) bool {
		return ref != nil && ref.Namespace == s.GetNamespace() && ref.Name == s.GetName()
	}
	for _, pc := range cluster.Items {
		if names(&pc.Spec.TokenSecretRef) || names(pc.Spec.CABundleSecretRef) {
			requests = append(requests, w.config(ctx, &pc)...)
		}
	}
	return requests
}

func (w waker) herald(ctx context.Context, obj client.Object) []reconcile.Request {
	if !isReady(obj.(Managed)) {
		return nil
	}
	// The operator reports the entitlements, so a licence concerns it even when it is ready.
	return w.where(ctx, obj.GetNamespace(), func(mg Managed) bool { return w.kind.Bootstraps || !isReady(mg) })
}

func isReady(mg Managed) bool {
	c := mg.GetCondition(xpv2.TypeReady)
	return c.Status == corev1.ConditionTrue && c.ObservedGeneration == mg.GetGeneration()
}
