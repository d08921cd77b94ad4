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

// Markers: a deletion may leave its object in Coder, on purpose or because it gave up. The evidence that the object is
// ours goes with the resource. So if the resource is applied again, it would find its old object and report NameTaken.
//
// A marker prevents that. It is a ConfigMap that is named after the resource's kind and name, and holds its external
// name. The deletion writes it. The next resource of that kind and name copies the external name, and deletes the
// marker. A marker has no owner, since it must outlive whatever was being deleted.
//
// A kind turns this on with Kind.LeavesMarker. If its deletion leaves the object on purpose, it also calls LeaveMarker.

const (
	markerPrefix = "coderplane-abandoned-"
	markerKey    = "id" // The key of the external name in a marker's data.
)

// LeaveMarker passes an object that a deletion leaves in Coder on purpose on to the next resource of the same name. It
// does nothing unless the Kind sets LeavesMarker.
func (s *Scope) LeaveMarker(ctx context.Context) error {
	s.leftObject = true
	err := s.leaveMarker(ctx)
	// A namespace that is being deleted refuses the marker, and will have no next resource.
	if kerrors.IsForbidden(err) {
		return nil
	}
	return err
}

// leaveMarker tries a few times, since the resource is about to go and no later reconcile will.
func (s *Scope) leaveMarker(ctx context.Context) error {
	if !s.r.kind.LeavesMarker || s.ExternalName() == "" {
		return nil
	}
	mayPass := func(err error) bool { return !kerrors.IsForbidden(err) }
	err := retry.OnError(retry.DefaultRetry, mayPass, func() error { return s.writeMarker(ctx) })
	return Wrap(err, "leave a marker")
}

func (s *Scope) writeMarker(ctx context.Context) error {
	marker, err := s.readMarker(ctx)
	if err != nil {
		return err
	}
	if s.someoneElses(marker) {
		return fmt.Errorf("ConfigMap %q is someone else's", marker.Name)
	}
	want := marker.DeepCopy()
	want.Data = map[string]string{markerKey: s.ExternalName()}
	return s.write(ctx, marker, want)
}

// readMarker returns the marker for the resource's kind and name. One that is missing comes back empty.
func (s *Scope) readMarker(ctx context.Context) (*corev1.ConfigMap, error) {
	marker := &corev1.ConfigMap{}
	err := s.get(ctx, "ConfigMap", s.Resource.GetNamespace(), markerPrefix+s.writerHash(), marker)
	return marker, err
}

// takeMarker gives a new resource the external name that an earlier one of its name has left.
func (s *Scope) takeMarker(ctx context.Context) error {
	mayHaveMarker := s.r.kind.LeavesMarker || formerlyLeftMarkers(s.r.kind.Name)
	if !mayHaveMarker || s.Deleting() || s.OnlyObserves() {
		return nil
	}
	marker, err := s.readMarker(ctx)
	if err != nil {
		return err
	}
	if !s.Wrote(marker) {
		return nil
	}

	if s.ExternalName() == "" {
		if err := s.Record(ctx, marker.Data[markerKey], false); err != nil {
			return err
		}
	}
	// Without its finalizer the resource could vanish and leave no new marker, so the old one stays until then.
	if !meta.FinalizerExists(s.Resource, managed.FinalizerName) {
		return nil
	}
	err = s.Kube.Delete(ctx, marker)
	return Wrap(client.IgnoreNotFound(err), fmt.Sprintf("delete ConfigMap %q", marker.Name))
}
