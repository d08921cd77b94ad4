package licensed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Recorded returns the ID in a resource's external name, or uuid.Nil.
func Recorded(mg reconciler.Managed) uuid.UUID {
	id, _ := uuid.Parse(meta.GetExternalName(mg))
	return id
}

// NothingToDelete reports that a resource goes before it had anything in Coder, and so needs no licence to go.
func NothingToDelete(s *reconciler.Scope) bool {
	creating := s.Resource.GetAnnotations()[v1alpha1.AnnotationCreating]
	return s.Deleting() && Recorded(s.Resource) == uuid.Nil && creating == ""
}

// Claim records an ID as ours, unless another resource of the kind has. Coder has no place for an owner's mark, so
// this asks Kubernetes. If two have recorded it, by a race or an import, the older keeps it.
func Claim(ctx context.Context, s *reconciler.Scope, kind string, id uuid.UUID) error {
	me := s.Resource
	if s.OnlyObserves() {
		return nil
	}
	all, err := reconciler.List(ctx, s.Kube, kind, metav1.NamespaceAll)
	if err != nil {
		return err
	}
	rivals := slices.DeleteFunc(all, func(other reconciler.Managed) bool {
		return other.GetUID() == me.GetUID() || Recorded(other) != id || reconciler.OnlyObserves(other) ||
			(Recorded(me) == id && byAge(me, other) < 0) ||
			// Any tenant can write an annotation, even one with no access to this Coder.
			(other.GetNamespace() != me.GetNamespace() && reconciler.StatusID(other) != id.String())
	})
	if len(rivals) == 0 {
		return s.Record(ctx, id.String(), true)
	}
	name := fmt.Sprintf("some %s in another namespace", kind)
	if rival := slices.MinFunc(rivals, byAge); rival.GetNamespace() == me.GetNamespace() {
		name = fmt.Sprintf("%s %q", kind, rival.GetName())
	}
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRival, name)
}

func byAge(a, b reconciler.Managed) int {
	return cmp.Or(
		a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
		strings.Compare(a.GetNamespace(), b.GetNamespace()),
		strings.Compare(a.GetName(), b.GetName()),
	)
}
