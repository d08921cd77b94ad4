package reconciler

import (
	"context"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
)

// LeaveMarker gives an object that a deletion leaves in Coder on purpose to the next resource of the same name. The Kind
// needs LeavesMarker. A namespace that is being deleted takes no marker, and needs none.
func (s *Scope) LeaveMarker(ctx context.Context) error {
	if err := s.leaveMarker(ctx); !kerrors.IsForbidden(err) {
		return err
	}
	return nil
}
