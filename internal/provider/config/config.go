// Package config counts the users of each ProviderConfig and ClusterProviderConfig, and keeps one
// that is being deleted for as long as they need it to delete their own objects.
package config

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/errors"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	// Finalizer holds a configuration while resources are deleted with it.
	Finalizer = v1alpha1.GroupName + "/in-use"
	// Grace is how long a deleted configuration waits for its users to be deleted too, as they are
	// when one manifest or one composite holds them all.
	Grace = 5 * time.Second
	// recountDelay lets the resources that come or go together share one count and one write of the status.
	recountDelay = time.Second
)

// A Reconciler looks after one of the two kinds of configuration.
type Reconciler struct {
	reconciler.Options
	Client client.Client
	Kind   string            // ProviderConfig or ClusterProviderConfig.
	Users  []reconciler.Kind // The managed kinds.

	// active has the names of the kinds in Users whose CRDs are established. Only those can be listed.
	active sync.Map
}

// Setup adds the controller to a manager.
func (r *Reconciler) Setup(mgr manager.Manager, when reconciler.Gate) error {
	c, err := builder.ControllerManagedBy(mgr).
		Named("config/" + strings.ToLower(r.Kind)).
		For(reconciler.Object(mgr.GetScheme(), r.Kind)).
		Build(errors.WithSilentRequeueOnConflict(r))
	if err != nil {
		return err
	}
	enqueue := handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { r.recount(e.Object, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { r.recount(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			r.recount(e.ObjectOld, q)
			r.recount(e.ObjectNew, q)
		},
	}
	for _, kind := range r.Users {
		when(func() error {
			r.active.Store(kind.Name, true)
			users := reconciler.Object(mgr.GetScheme(), kind.Name)
			return c.Watch(source.Kind(mgr.GetCache(), users, enqueue, predicate.GenerationChangedPredicate{}))
		}, kind.Name)
	}
	return nil
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// recount enqueues the configuration that a managed resource names, if that is of this controller's kind.
func (r *Reconciler) recount(user client.Object, q queue) {
	if kind, key := reconciler.ConfigOf(user.(reconciler.Managed)); kind == r.Kind {
		q.AddAfter(reconcile.Request{NamespacedName: key}, recountDelay)
	}
}

// Reconcile counts a configuration's users, and lets a deleted one go once they no longer need it.
func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	config := reconciler.Object(r.Client.Scheme(), r.Kind)
	if err := r.Client.Get(ctx, req.NamespacedName, config); err != nil {
		return reconcile.Result{}, reconciler.Wrap(client.IgnoreNotFound(err), "get the configuration")
	}
	users, hold, err := r.users(ctx, config)
	if err != nil {
		return reconcile.Result{}, err
	}
	finalizer := resource.NewAPIFinalizer(r.Client, Finalizer)
	if meta.WasDeleted(config) {
		left := config.GetDeletionTimestamp().Add(hold).Sub(r.Now())
		if hold > 0 && left > 0 {
			return reconcile.Result{RequeueAfter: left}, nil
		}
		return reconcile.Result{}, finalizer.RemoveFinalizer(ctx, config)
	}
	if err := finalizer.AddFinalizer(ctx, config); err != nil {
		return reconcile.Result{}, err
	}
	status := statusOf(config)
	if status.Users == users {
		return reconcile.Result{}, nil
	}
	status.Users = users
	return reconcile.Result{}, reconciler.Wrap(r.Client.Status().Update(ctx, config), "update the status")
}

// users counts the resources that name a configuration, and says how long they hold its deletion.
func (r *Reconciler) users(ctx context.Context, config client.Object) (count int64, hold time.Duration, err error) {
	for _, kind := range r.Users {
		if _, ok := r.active.Load(kind.Name); !ok {
			continue
		}
		all, err := reconciler.List(ctx, r.Client, kind.Name, config.GetNamespace())
		if err != nil {
			return 0, 0, err
		}
		for _, mg := range all {
			configKind, key := reconciler.ConfigOf(mg)
			if configKind == r.Kind && key == client.ObjectKeyFromObject(config) {
				count++
				hold = max(hold, r.holdFor(kind, mg))
			}
		}
	}
	return count, hold, nil
}

// holdFor returns how long a deleted configuration stays for the sake of one resource that names it.
func (r *Reconciler) holdFor(kind reconciler.Kind, mg reconciler.Managed) time.Duration {
	deletesInCoder := !kind.Bootstraps && reconciler.Allows(mg, xpv2.ManagementActionDelete)
	if !deletesInCoder {
		return 0
	}
	if meta.WasDeleted(mg) {
		return r.DeletionTimeout
	}
	return min(Grace, r.DeletionTimeout)
}

func statusOf(config client.Object) *xpv2.ProviderConfigStatus {
	if pc, ok := config.(*v1alpha1.ProviderConfig); ok {
		return &pc.Status
	}
	return &config.(*v1alpha1.ClusterProviderConfig).Status
}
