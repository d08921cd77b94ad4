package retire

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A retirer checks all before it changes anything, and can be run again after any failure.
type retirer struct {
	kube      client.Client
	namespace string
	// keep lets a release go although some of its objects are not adopted.
	keep bool
	log  func(format string, args ...any)
}

// adopted reports whether one of our composites controls an object, and Crossplane has applied it.
func adopted(o *manifest.Object) bool {
	owner := metav1.GetControllerOf(o)
	if owner == nil || owner.APIVersion != v1alpha1.APIVersion {
		return false
	}
	return crossplaneManager(o) != ""
}

// checkReady refuses until the composites of some adopted objects work, so that the old installer can still take the
// objects back.
func (r *retirer) checkReady(ctx context.Context, objects []*manifest.Object) error {
	for _, o := range objects {
		owner := metav1.GetControllerOf(o)
		composite := manifest.New(owner.APIVersion, owner.Kind, o.GetNamespace(), owner.Name)
		if err := r.checkComposite(ctx, composite); err != nil {
			return err
		}
	}
	return nil
}

// checkComposite looks for two seconds before it refuses. Just after a composite has become Ready, Crossplane can put
// its earlier status back for a moment, from its cache.
func (r *retirer) checkComposite(ctx context.Context, composite *manifest.Object) error {
	const looks, pause = 8, time.Second / 4
	for range looks {
		if err := r.refresh(ctx, composite); err != nil {
			return err
		}
		if readyAndSynced(composite) {
			return nil
		}
		time.Sleep(pause)
	}
	return fmt.Errorf(msgNotReady, manifest.FullName(composite))
}

func readyAndSynced(composite *manifest.Object) bool {
	var status struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
	}
	_ = fieldpath.Pave(composite.Object).GetValueInto("status", &status) // It has none at first.
	if status.ObservedGeneration != composite.GetGeneration() {
		// The conditions are about an earlier spec.
		return false
	}
	return meta.IsStatusConditionTrue(status.Conditions, "Ready") &&
		meta.IsStatusConditionTrue(status.Conditions, "Synced")
}

// A managersFunc names the field managers that are to give up their fields of an object.
type managersFunc func(*manifest.Object) ([]string, error)

// handOver gives Crossplane the fields that other managers have of each object.
func (r *retirer) handOver(ctx context.Context, objects []*manifest.Object, managers managersFunc) error {
	for _, o := range objects {
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return r.patchManagers(ctx, o, managers) })
		if err != nil {
			return fmt.Errorf("cannot hand over the fields of %s: %w", manifest.FullName(o), err)
		}
		r.log("Handed %s to Crossplane.", manifest.FullName(o))
	}
	return nil
}

// patchManagers makes one attempt to hand an object over.
func (r *retirer) patchManagers(ctx context.Context, o *manifest.Object, managers managersFunc) error {
	if err := r.refresh(ctx, o); err != nil {
		return err
	}
	// The patch replaces the whole list of managers, so it must fail if anyone has written in the meantime.
	patch := client.MergeFromWithOptions(o.DeepCopy(), client.MergeFromWithOptimisticLock{})
	from, err := managers(o)
	if err != nil {
		return err
	}
	changed, err := reassign(o, from)
	if err != nil {
		return err
	}
	if !changed {
		return nil
	}
	return r.kube.Patch(ctx, o, patch)
}

// refresh replaces o with what the cluster holds.
func (r *retirer) refresh(ctx context.Context, o *manifest.Object) error {
	if err := r.kube.Get(ctx, client.ObjectKeyFromObject(o), o); err != nil {
		return fmt.Errorf("cannot get %s: %w", manifest.FullName(o), err)
	}
	return nil
}

// gone reports whether an error says that the cluster has no such object, or not even its kind.
func gone(err error) bool { return kerrors.IsNotFound(err) || meta.IsNoMatchError(err) }
