package reconciler

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// referable are the kinds that a reference can name.
var referable = []string{v1alpha1.KindUser, v1alpha1.KindTemplate, v1alpha1.KindOrganization}

// User returns the name or ID of the user that a spec names in one of its three ways, or "" if it names none.
func (s *Scope) User(ctx context.Context, name string, r v1alpha1.UserReferences) (string, error) {
	return s.resolve(ctx, v1alpha1.KindUser, name, r.UserRef, r.UserSelector)
}

// Template is as User, for a template.
func (s *Scope) Template(ctx context.Context, name string, r v1alpha1.TemplateReferences) (string, error) {
	return s.resolve(ctx, v1alpha1.KindTemplate, name, r.TemplateRef, r.TemplateSelector)
}

// Users returns each User in the namespace by its name, for a list of references. They belong to the cache: don't
// change them.
func (s *Scope) Users(ctx context.Context) (map[string]*v1alpha1.User, error) {
	all, err := s.referents(ctx, v1alpha1.KindUser, nil, &v1alpha1.Selector{})
	users := map[string]*v1alpha1.User{}
	for _, mg := range all {
		users[mg.GetName()] = mg.(*v1alpha1.User)
	}
	return users, err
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
	case (s.Deleting() || s.Departed()) && s.Resource.GetAnnotations()[remembered] != "":
		return s.Resource.GetAnnotations()[remembered], nil
	case name != "" || (ref != nil && selector != nil):
		return "", Problemf(v1alpha1.ReasonInvalid, msgTwoReferences, field)
	}
	all, err := s.referents(ctx, kind, ref, selector)
	switch {
	case err != nil:
		return "", err
	case len(all) == 0 && ref != nil:
		return "", Problemf(v1alpha1.ReasonInputMissing, msgNoReferent, kind, ref.Name, field)
	case len(all) != 1:
		return "", Problemf(v1alpha1.ReasonInputMissing, msgAmbiguous, field, len(all), kind)
	}
	id := StatusID(all[0])
	if id == "" {
		return "", Problemf(v1alpha1.ReasonInputMissing, msgReferentPending, kind, all[0].GetName())
	}
	return id, s.Annotate(ctx, map[string]string{remembered: id})
}

// referents reads the cache, so that many references cost the API server nothing, and tracks what it looked for.
func (s *Scope) referents(
	ctx context.Context, kind string, ref *v1alpha1.Reference, selector *v1alpha1.Selector,
) ([]Managed, error) {
	wanted := client.ObjectKey{Namespace: s.Resource.GetNamespace()}
	if ref != nil {
		wanted.Name = ref.Name
	}
	s.r.reads.add(client.ObjectKeyFromObject(s.Resource), Object(s.Kube.Scheme(), kind), wanted)
	all, err := List(ctx, s.Kube, kind, wanted.Namespace)
	if apimeta.IsNoMatchError(err) || kerrors.IsNotFound(err) {
		return nil, Problemf(v1alpha1.ReasonInputMissing, msgInactive, kind, strings.ToLower(kind))
	}
	return slices.DeleteFunc(all, func(mg Managed) bool {
		if ref != nil {
			return mg.GetName() != ref.Name
		}
		sibling := !ptr.Deref(selector.MatchControllerRef, false) || meta.HaveSameController(mg, s.Resource)
		return !sibling || !labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(mg.GetLabels()))
	}), err
}

// StatusID returns the ID in Coder that a resource shows, or "".
func StatusID(obj client.Object) string {
	paved, err := fieldpath.PaveObject(obj)
	if err != nil {
		return ""
	}
	id, _ := paved.GetString("status.atProvider.id")
	return id
}

// referentChanged ignores all that no reference reads. A template's status changes often, and hundreds may name it.
func referentChanged(e event.UpdateEvent) bool {
	old, now := e.ObjectOld, e.ObjectNew
	return StatusID(old) != StatusID(now) || !maps.Equal(old.GetLabels(), now.GetLabels()) ||
		!reflect.DeepEqual(old.GetOwnerReferences(), now.GetOwnerReferences())
}
