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

// RecordedID returns the ID in a resource's external name, or uuid.Nil.
func RecordedID(mg reconciler.Managed) uuid.UUID {
	id, _ := uuid.Parse(meta.GetExternalName(mg))
	return id
}

// NothingToDelete reports that a resource goes before it had anything in Coder, and so needs no licence to go.
func NothingToDelete(s *reconciler.Scope) bool {
	creating := s.Resource.GetAnnotations()[v1alpha1.AnnotationCreating]
	return s.Deleting() && RecordedID(s.Resource) == uuid.Nil && creating == ""
}

// Claim records an ID as ours, unless another resource of the kind has it, which is a Problem. Two resources that
// managed one list would undo each other's work for ever. Coder has no place for an owner's mark, so this asks
// Kubernetes.
func Claim(ctx context.Context, s *reconciler.Scope, kind string, id uuid.UUID) error {
	if s.OnlyObserves() {
		return nil
	}
	all, err := reconciler.List(ctx, s.Kube, kind, metav1.NamespaceAll)
	if err != nil {
		return err
	}
	rivals := slices.DeleteFunc(all, func(other reconciler.Managed) bool { return !outranks(other, s.Resource, id) })
	if len(rivals) == 0 {
		return s.Record(ctx, id.String(), true)
	}

	// A tenant must not learn the names in another namespace.
	name := fmt.Sprintf("some %s in another namespace", kind)
	if oldest := slices.MinFunc(rivals, byAge); oldest.GetNamespace() == s.Resource.GetNamespace() {
		name = fmt.Sprintf("%s %q", kind, oldest.GetName())
	}
	return reconciler.Problemf(v1alpha1.ReasonNameTaken, msgRival, name)
}

// outranks reports whether another resource has a better claim to an ID than ours.
func outranks(other, ours reconciler.Managed, id uuid.UUID) bool {
	if other.GetUID() == ours.GetUID() || RecordedID(other) != id || reconciler.OnlyObserves(other) {
		return false
	}
	// Any tenant can write an annotation, even one with no access to this Coder. Only the provider writes a status.
	if other.GetNamespace() != ours.GetNamespace() && reconciler.StatusID(other) != id.String() {
		return false
	}
	// If both have recorded it, by a race or an import, the older keeps it.
	if RecordedID(ours) == id {
		return byAge(other, ours) <= 0
	}
	return true
}

// byAge sorts the older resource first. Names break a tie, so that both resources come to the same answer.
func byAge(a, b reconciler.Managed) int {
	return cmp.Or(
		a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
		strings.Compare(a.GetNamespace(), b.GetNamespace()),
		strings.Compare(a.GetName(), b.GetName()),
	)
}
