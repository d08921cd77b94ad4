package reconciler

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// A marker is a ConfigMap that holds, under this key, the external name of an object that a deletion
// left in Coder. It has no owner, since it must outlive whatever was being deleted.
const markerKey = "id"

// marker reads the marker of this kind and name. One that is missing comes back with no resource version.
func (p *Pass) marker(ctx context.Context) (*corev1.ConfigMap, error) {
	sum := sha256.Sum256([]byte(p.mark()))
	key := client.ObjectKey{Namespace: p.Resource.GetNamespace(), Name: fmt.Sprintf("coderplane-abandoned-%x", sum[:8])}
	cm := &corev1.ConfigMap{}
	err := p.Kube.Get(ctx, key, cm)
	if kerrors.IsNotFound(err) {
		cm.ObjectMeta = metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Annotations: map[string]string{v1alpha1.AnnotationWrittenBy: p.mark()}}
		return cm, nil
	}
	return cm, Wrap(err, fmt.Sprintf("get ConfigMap %q", key.Name))
}

// leaveMarker records what a deletion lets go of. It tries a few times, since no later pass will.
func (p *Pass) leaveMarker(ctx context.Context) error {
	id := meta.GetExternalName(p.Resource)
	if !p.kind.LeavesMarker || id == "" {
		return nil
	}
	err := retry.OnError(retry.DefaultRetry, func(err error) bool { return !kerrors.IsForbidden(err) }, func() error {
		cm, err := p.marker(ctx)
		switch {
		case err != nil:
			return err
		case !p.Wrote(cm):
			return fmt.Errorf("ConfigMap %q is someone else's", cm.Name)
		case cm.Data[markerKey] == id:
			return nil
		}
		cm.Data = map[string]string{markerKey: id}
		if cm.ResourceVersion == "" {
			return p.Kube.Create(ctx, cm)
		}
		return p.Kube.Update(ctx, cm)
	})
	return Wrap(err, "leave a marker")
}

// takeMarker gives a new resource the external name that its predecessor left. The marker goes only
// once the resource has its finalizer, without which it could vanish and not leave another.
func (p *Pass) takeMarker(ctx context.Context) error {
	if !p.kind.LeavesMarker || p.Deleting() {
		return nil
	}
	cm, err := p.marker(ctx)
	if err != nil || cm.ResourceVersion == "" || !p.Wrote(cm) {
		return err
	}
	if meta.GetExternalName(p.Resource) == "" {
		if err := p.Remember(ctx, cm.Data[markerKey], false); err != nil {
			return err
		}
	}
	if !meta.FinalizerExists(p.Resource, managed.FinalizerName) {
		return nil
	}
	return Wrap(client.IgnoreNotFound(p.Kube.Delete(ctx, cm)), fmt.Sprintf("delete ConfigMap %q", cm.Name))
}
