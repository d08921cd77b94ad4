// Package podreporter keeps a report of each of our pods, for the function to read. Package podreport says why.
package podreporter

import (
	"context"
	"errors"
	"math"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/coderplane/coderplane/internal/podreport"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A reporter reconciles a namespace: it makes the reports there match the pods.
type reporter struct {
	// pods has a cache for each label, since one selector can't ask for either of two.
	pods []cache.Cache
	// secrets has the metadata of Secrets.
	secrets client.Reader
	writer  client.Writer
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, workers int) error {
	r := &reporter{secrets: mgr.GetCache(), writer: mgr.GetClient()}
	namespaceOf := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: types.NamespacedName{Name: obj.GetNamespace()}}}
	})
	isReport := predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return obj.GetLabels()[podreport.LabelDigest] != ""
	})

	// Without the right to watch pods this controller waits for it, rather than stop the provider's others.
	options := controller.Options{MaxConcurrentReconciles: workers, CacheSyncTimeout: math.MaxInt64}
	watches := builder.ControllerManagedBy(mgr).Named("pod-reports").WithOptions(options).
		WatchesMetadata(&corev1.Secret{}, namespaceOf, builder.WithPredicates(isReport))
	for _, label := range podreport.PodLabels {
		pods, err := cacheOfLabelled(mgr, label)
		if err != nil {
			return reconciler.Wrap(err, "create a cache of pods")
		}
		r.pods = append(r.pods, pods)
		watches = watches.WatchesRawSource(source.Kind[client.Object](pods, &corev1.Pod{}, namespaceOf))
	}
	return watches.Complete(r)
}

// cacheOfLabelled returns a cache of the objects that have a label. The API server sends it no others.
func cacheOfLabelled(mgr manager.Manager, label string) (cache.Cache, error) {
	selector, err := labels.Parse(label)
	if err != nil {
		return nil, err
	}
	labelled, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient:           mgr.GetHTTPClient(),
		Scheme:               mgr.GetScheme(),
		Mapper:               mgr.GetRESTMapper(),
		DefaultLabelSelector: selector,
		DefaultTransform:     cache.TransformStripManagedFields(),
	})
	if err != nil {
		return nil, err
	}
	return labelled, mgr.Add(labelled)
}

// Reconcile takes the name of a namespace.
func (r *reporter) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	wanted, err := r.wantedReports(ctx, req.Name)
	if err != nil {
		return reconcile.Result{}, reconciler.Wrap(err, "list the pods")
	}
	stored := &metav1.PartialObjectMetadataList{}
	stored.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	err = r.secrets.List(ctx, stored, client.InNamespace(req.Name), client.HasLabels{podreport.LabelDigest})
	if err != nil {
		return reconcile.Result{}, reconciler.Wrap(err, "list the reports")
	}

	var errs []error
	for _, old := range stored.Items {
		errs = append(errs, r.refresh(ctx, old.ObjectMeta, wanted[old.Name]))
		delete(wanted, old.Name)
	}
	for _, report := range wanted {
		errs = append(errs, r.create(ctx, report))
	}
	return reconcile.Result{}, errors.Join(errs...)
}

// wantedReports returns the reports of a namespace's pods, by their names.
func (r *reporter) wantedReports(ctx context.Context, namespace string) (map[string]*corev1.Secret, error) {
	reports := map[string]*corev1.Secret{}
	for _, labelled := range r.pods {
		var pods corev1.PodList
		if err := labelled.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		for i := range pods.Items {
			report, err := podreport.Of(&pods.Items[i])
			if err != nil {
				return nil, err
			}
			reports[report.Name] = report
		}
	}
	return reports, nil
}

// refresh brings a stored report up to date, or deletes it if none is wanted. A backup tool may have restored it
// without its owner, so that is not left to the garbage collector.
func (r *reporter) refresh(ctx context.Context, stored metav1.ObjectMeta, wanted *corev1.Secret) error {
	if wanted == nil {
		err := r.writer.Delete(ctx, &corev1.Secret{ObjectMeta: stored})
		return reconciler.Wrap(client.IgnoreNotFound(err), "delete the report of a pod")
	}
	if stored.Labels[podreport.LabelDigest] == wanted.Labels[podreport.LabelDigest] {
		return nil
	}
	return reconciler.Wrap(client.IgnoreNotFound(r.writer.Update(ctx, wanted)), "update the report of a pod")
}

func (r *reporter) create(ctx context.Context, report *corev1.Secret) error {
	err := r.writer.Create(ctx, report)
	// If the report exists the cache lags, and its event brings another pass.
	if kerrors.IsAlreadyExists(err) || kerrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return reconciler.Wrap(err, "create the report of a pod")
}
