package reconciler

import (
	"context"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// User returns the name or ID of the user that a spec names in one of its three ways, or "" if it names none.
func (s *Scope) User(ctx context.Context, name string, r v1alpha1.UserReferences) (string, error) {
	return s.resolve(ctx, v1alpha1.KindUser, name, r.UserRef, r.UserSelector)
}

// Template is as User, for a template.
func (s *Scope) Template(ctx context.Context, name string, r v1alpha1.TemplateReferences) (string, error) {
	return s.resolve(ctx, v1alpha1.KindTemplate, name, r.TemplateRef, r.TemplateSelector)
}

// resolve follows a reference in each reconcile, and unlike Crossplane's resolver leaves the spec as it was written,
// so that a GitOps tool sees no drift.
func (s *Scope) resolve(
	ctx context.Context, kind, name string, ref *v1alpha1.Reference, selector *v1alpha1.Selector,
) (string, error) {
	field := strings.ToLower(kind)
	remembered := v1alpha1.AnnotationResolved + field
	switch {
	case ref == nil && selector == nil:
		return name, nil
	case s.Deleting() && s.Resource.GetAnnotations()[remembered] != "":
		return s.Resource.GetAnnotations()[remembered], nil
	case name != "" || (ref != nil && selector != nil):
		return "", Problemf(v1alpha1.ReasonInvalid, msgTwoReferences, field)
	}
	all, err := List(ctx, s.Kube, kind, s.Resource.GetNamespace())
	if err != nil {
		return "", err
	}
	all = slices.DeleteFunc(all, func(mg Managed) bool {
		if ref != nil {
			return mg.GetName() != ref.Name
		}
		sibling := !ptr.Deref(selector.MatchControllerRef, false) || meta.HaveSameController(mg, s.Resource)
		return !sibling || !labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(mg.GetLabels()))
	})
	switch {
	case len(all) == 0 && ref != nil:
		return "", Problemf(v1alpha1.ReasonInputMissing, msgNoReferent, kind, ref.Name, field)
	case len(all) != 1:
		return "", Problemf(v1alpha1.ReasonInputMissing, msgAmbiguous, field, len(all), kind)
	}
	paved, err := fieldpath.PaveObject(all[0])
	if err != nil {
		return "", Wrap(err, "read the "+kind)
	}
	id, _ := paved.GetString("status.atProvider.id")
	if id == "" {
		return "", Problemf(v1alpha1.ReasonInputMissing, msgReferentPending, kind, all[0].GetName())
	}
	return id, s.Annotate(ctx, map[string]string{remembered: id})
}
