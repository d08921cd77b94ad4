package reconciler

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A marker is a ConfigMap that holds, under this key, the external name of an object that a deletion left in Coder.
// It has no owner, since it must outlive whatever was being deleted.
const markerKey = "id"

func (s *Scope) marker(ctx context.Context) (*corev1.ConfigMap, error) {
	cm := &corev1.ConfigMap{}
	return cm, s.get(ctx, "ConfigMap", s.Resource.GetNamespace(), "coderplane-abandoned-"+s.writerHash(), cm)
}

// leaveMarker tries a few times, since no later reconcile will.
func (s *Scope) leaveMarker(ctx context.Context) error {
	id := meta.GetExternalName(s.Resource)
	if !s.r.kind.LeavesMarker || id == "" {
		return nil
	}
	err := retry.OnError(retry.DefaultRetry, func(err error) bool { return !kerrors.IsForbidden(err) }, func() error {
		cm, err := s.marker(ctx)
		switch {
		case err != nil:
			return err
		case cm.ResourceVersion != "" && !s.Wrote(cm):
			return fmt.Errorf("ConfigMap %q is someone else's", cm.Name)
		}
		want := cm.DeepCopy()
		want.Data = map[string]string{markerKey: id}
		return s.write(ctx, cm, want)
	})
	return Wrap(err, "leave a marker")
}

// takeMarker gives a new resource the external name that its predecessor left. The marker goes only once the
// resource has its finalizer, without which it could vanish and not leave another.
func (s *Scope) takeMarker(ctx context.Context) error {
	if !s.r.kind.LeavesMarker || s.Deleting() || s.OnlyObserves() {
		return nil
	}
	cm, err := s.marker(ctx)
	if err != nil || !s.Wrote(cm) {
		return err
	}
	if meta.GetExternalName(s.Resource) == "" {
		err = s.Record(ctx, cm.Data[markerKey], false)
	}
	if err != nil || !meta.FinalizerExists(s.Resource, managed.FinalizerName) {
		return err
	}
	return Wrap(client.IgnoreNotFound(s.Kube.Delete(ctx, cm)), fmt.Sprintf("delete ConfigMap %q", cm.Name))
}
