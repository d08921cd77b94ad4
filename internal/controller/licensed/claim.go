package licensed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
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

// OnlyObserves reports whether a resource may change nothing. It may then look at what is someone else's.
func OnlyObserves(mg reconciler.Managed) bool {
	return !slices.ContainsFunc([]xpv2.ManagementAction{
		xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate, xpv2.ManagementActionDelete,
	}, func(action xpv2.ManagementAction) bool { return reconciler.Allows(mg, action) })
}

// ByName reports whether a resource settles for someone else's object of its name. An observer with no ID does.
func ByName(mg reconciler.Managed, adoptExisting bool) bool {
	if OnlyObserves(mg) {
		return meta.GetExternalName(mg) == ""
	}
	return adoptExisting
}

// Claim records an ID as ours, unless another resource of the kind has. Coder has no place for an owner's mark, so
// this asks Kubernetes. If two have recorded it, by a race or an import, the older keeps it.
func Claim(ctx context.Context, s *reconciler.Scope, kind string, id uuid.UUID) error {
	me := s.Resource
	if OnlyObserves(me) {
		return nil
	}
	all, err := reconciler.List(ctx, s.Kube, kind, metav1.NamespaceAll)
	if err != nil {
		return err
	}
	rivals := slices.DeleteFunc(all, func(other reconciler.Managed) bool {
		return other.GetUID() == me.GetUID() || Recorded(other) != id || OnlyObserves(other) ||
			(Recorded(me) == id && byAge(me, other) < 0)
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
