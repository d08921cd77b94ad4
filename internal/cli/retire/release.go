package retire

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/helm/storage"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// retireRelease hands the objects of a Helm release to Crossplane, and then deletes Helm's records of it.
func (r *retirer) retireRelease(ctx context.Context, release string) error {
	records, err := storage.History(ctx, r.kube, r.namespace, release)
	if err != nil {
		return err
	}
	rendered, err := renderedObjects(records)
	if err != nil {
		return err
	}
	objects, leftOver, err := r.findAdopted(ctx, rendered)
	if err != nil {
		return err
	}
	if len(objects) == 0 {
		return fmt.Errorf(msgNotAdopted, release)
	}
	if err := r.checkReady(ctx, objects); err != nil {
		return err
	}
	if len(leftOver) > 0 && !r.keep {
		return fmt.Errorf(msgLeftOver, strings.Join(leftOver, "\n  "))
	}

	// All checks have passed, and the changes begin here.
	helmManagers := func(o *manifest.Object) ([]string, error) {
		return r.helmManagers(ctx, o, manifest.Find(rendered, o))
	}
	if err := r.handOver(ctx, objects, helmManagers); err != nil {
		return err
	}
	if err := r.awaitPruning(ctx, objects); err != nil {
		return err
	}
	// The record that lists the objects goes last, so that a run that is cut short can be repeated.
	for _, record := range records {
		if err := r.kube.Delete(ctx, record.Secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot delete Helm's Secret %q: %w", record.Name, err)
		}
	}
	for _, name := range leftOver {
		r.log("%s is now yours to manage.", name)
	}
	r.log("The release %q is retired.", release)
	return nil
}

// renderedObjects returns the objects of a release as Helm rendered them. An upgrade that failed may have made some
// that the deployed revision lacks, so its objects count too.
func renderedObjects(records []storage.Record) ([]*manifest.Object, error) {
	var all []*manifest.Object
	for _, record := range slices.Backward(records) {
		if record.Status() == storage.Superseded {
			continue
		}
		revision, err := record.Read()
		if err != nil {
			return nil, err
		}
		all = append(all, manifest.Absent(revision.Objects, all)...)
	}
	return all, nil
}

// findAdopted looks the rendered objects up in the cluster. It returns the adopted ones as they are there, and the
// names of the others that still exist.
func (r *retirer) findAdopted(
	ctx context.Context, rendered []*manifest.Object,
) (objects []*manifest.Object, leftOver []string, err error) {
	for _, o := range rendered {
		live := o.DeepCopy()
		err := r.refresh(ctx, live)
		if gone(err) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		if adopted(live) {
			objects = append(objects, live)
		} else {
			leftOver = append(leftOver, manifest.FullName(live))
		}
	}
	return objects, leftOver, nil
}

// awaitPruning waits until Crossplane has applied each object again. No composite asks for Helm's annotation, so that
// apply removes it along with Helm's other fields.
func (r *retirer) awaitPruning(ctx context.Context, objects []*manifest.Object) error {
	for _, o := range objects {
		err := wait.PollUntilContextCancel(ctx, time.Second/2, true, func(ctx context.Context) (bool, error) {
			if err := r.refresh(ctx, o); err != nil {
				return false, err
			}
			return o.GetAnnotations()[annotationRelease] == "", nil
		})
		if err != nil {
			return fmt.Errorf(msgNotPruned, manifest.FullName(o), err)
		}
	}
	return nil
}
