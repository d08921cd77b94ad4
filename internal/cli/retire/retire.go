package retire

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/helm/storage"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

// adoptable are the kinds that another installer of Coder makes, by kind and apiVersion.
var adoptable = map[string]string{
	"Deployment": "apps/v1", "Service": "v1", "ServiceAccount": "v1",
	"Ingress": "networking.k8s.io/v1", "HTTPRoute": "gateway.networking.k8s.io/v1",
	"Role": "rbac.authorization.k8s.io/v1", "RoleBinding": "rbac.authorization.k8s.io/v1",
}

// A retirer checks all before it changes anything, and can be run again after any failure.
type retirer struct {
	kube      client.Client
	namespace string
	// keep lets a release go although some of its objects are not adopted.
	keep bool
	log  func(format string, args ...any)
}

func (r *retirer) retireRelease(ctx context.Context, release string) error {
	records, err := storage.History(ctx, r.kube, r.namespace, release)
	if err != nil {
		return err
	}
	rendered, err := installed(records)
	if err != nil {
		return err
	}
	objects, left, err := r.sortOut(ctx, rendered)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return fmt.Errorf(msgNotAdopted, release)
	}
	if err := r.checkReady(ctx, objects); err != nil {
		return err
	}
	if len(left) > 0 && !r.keep {
		return fmt.Errorf(msgLeftOver, strings.Join(left, "\n  "))
	}

	if err := r.handOver(ctx, objects, func(o *manifest.Object) ([]string, error) {
		return r.helmManagers(ctx, o, manifest.Find(rendered, o))
	}); err != nil {
		return err
	}
	if err := r.waitPruned(ctx, objects); err != nil {
		return err
	}
	// The record that lists the objects goes last, so that a run that is cut short can be repeated.
	for _, record := range records {
		if err := r.kube.Delete(ctx, record.Secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot delete Helm's Secret %q: %w", record.Name, err)
		}
	}
	for _, name := range left {
		r.log("%s is now yours to manage.", name)
	}
	r.log("The release %q is retired.", release)
	return nil
}

// sortOut returns the adopted objects as they are in the cluster, and names the others that exist.
func (r *retirer) sortOut(
	ctx context.Context, rendered []*manifest.Object,
) (objects []*manifest.Object, left []string, err error) {
	for _, o := range rendered {
		o = o.DeepCopy()
		switch err := r.refresh(ctx, o); {
		case gone(err):
		case err != nil:
			return nil, nil, err
		case adopted(o):
			objects = append(objects, o)
		default:
			left = append(left, describe(o))
		}
	}
	return objects, left, nil
}

// retireManager is for an installer that keeps no release, such as Argo CD or an operator.
func (r *retirer) retireManager(ctx context.Context, manager string) error {
	ours := client.MatchingLabels{k8s.LabelManagedBy: k8s.ManagedBy}
	byManager := func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager }
	var objects []*manifest.Object
	for _, kind := range slices.Sorted(maps.Keys(adoptable)) {
		list := &unstructured.UnstructuredList{Object: manifest.New(adoptable[kind], kind+"List", "", "").Object}
		err := r.kube.List(ctx, list, client.InNamespace(r.namespace), ours)
		if err != nil && !gone(err) {
			return fmt.Errorf("cannot list each %s: %w", kind, err)
		}
		for _, o := range list.Items {
			if adopted(&o) && slices.ContainsFunc(o.GetManagedFields(), byManager) {
				objects = append(objects, &o)
			}
		}
	}
	if len(objects) == 0 {
		return fmt.Errorf(msgNoFields, manager, r.namespace)
	}
	if err := r.checkReady(ctx, objects); err != nil {
		return err
	}
	return r.handOver(ctx, objects, func(*manifest.Object) ([]string, error) { return []string{manager}, nil })
}

func adopted(o *manifest.Object) bool {
	owner := metav1.GetControllerOf(o)
	return owner != nil && owner.APIVersion == v1alpha1.APIVersion && crossplaneManager(o) != ""
}

// checkReady refuses until the composites work, so that the old installer can still take the objects back.
func (r *retirer) checkReady(ctx context.Context, objects []*manifest.Object) error {
	for _, o := range objects {
		owner := metav1.GetControllerOf(o)
		xr := manifest.New(owner.APIVersion, owner.Kind, o.GetNamespace(), owner.Name)
		if err := r.refresh(ctx, xr); err != nil {
			return err
		}
		var status struct {
			ObservedGeneration int64              `json:"observedGeneration"`
			Conditions         []metav1.Condition `json:"conditions"`
		}
		_ = fieldpath.Pave(xr.Object).GetValueInto("status", &status) // It has none at first.
		if status.ObservedGeneration != xr.GetGeneration() ||
			!meta.IsStatusConditionTrue(status.Conditions, "Ready") || !meta.IsStatusConditionTrue(status.Conditions, "Synced") {
			return fmt.Errorf(msgNotReady, describe(xr))
		}
	}
	return nil
}

func (r *retirer) handOver(
	ctx context.Context, objects []*manifest.Object, managers func(*manifest.Object) ([]string, error),
) error {
	for _, o := range objects {
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			if err := r.refresh(ctx, o); err != nil {
				return err
			}
			patch := client.MergeFromWithOptions(o.DeepCopy(), client.MergeFromWithOptimisticLock{})
			from, err := managers(o)
			if err != nil {
				return err
			}
			if changed, err := reassign(o, from); err != nil || !changed {
				return err
			}
			return r.kube.Patch(ctx, o, patch)
		})
		if err != nil {
			return fmt.Errorf("cannot hand over the fields of %s: %w", describe(o), err)
		}
		r.log("Handed %s to Crossplane.", describe(o))
	}
	return nil
}

func (r *retirer) waitPruned(ctx context.Context, objects []*manifest.Object) error {
	for _, o := range objects {
		err := wait.PollUntilContextCancel(ctx, time.Second/2, true, func(ctx context.Context) (bool, error) {
			err := r.refresh(ctx, o)
			return o.GetAnnotations()[annotationRelease] == "", err
		})
		if err != nil {
			return fmt.Errorf(msgNotPruned, describe(o), err)
		}
	}
	return nil
}

// refresh replaces o with what the cluster holds.
func (r *retirer) refresh(ctx context.Context, o *manifest.Object) error {
	if err := r.kube.Get(ctx, client.ObjectKeyFromObject(o), o); err != nil {
		return fmt.Errorf("cannot get %s: %w", describe(o), err)
	}
	return nil
}

func gone(err error) bool { return kerrors.IsNotFound(err) || meta.IsNoMatchError(err) }

func describe(o *manifest.Object) string {
	return o.GetKind() + " " + strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/")
}
