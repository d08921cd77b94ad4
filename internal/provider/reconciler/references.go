package reconciler

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/google/uuid"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A spec names a user, a template or an organization in one of three ways: by its name or ID in Coder, by a reference
// to a resource in the same namespace, or by a selector that matches one. The last two stand for the ID in that
// resource's status.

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

// Organization returns the ID of the organization that a spec names, or of the default one. During a deletion, it
// returns uuid.Nil for one that is gone.
func (s *Scope) Organization(ctx context.Context, name string, r v1alpha1.OrganizationReferences) (uuid.UUID, error) {
	name, err := s.resolve(ctx, v1alpha1.KindOrganization, name, r.OrganizationRef, r.OrganizationSelector)
	if err != nil {
		return uuid.Nil, err
	}
	id, err := s.Coder.OrganizationID(ctx, name)
	if coder.Is(err, coder.NotFound) && !s.Deleting() {
		return uuid.Nil, Problemf(v1alpha1.ReasonInvalid, msgNoOrganization, cmp.Or(name, "default"))
	}
	return id, Wrap(coder.IgnoreNotFound(err), "find the organization")
}

// FindTemplate gets a template from Coder by its ID, or by its name in the organization that a spec names.
func (s *Scope) FindTemplate(
	ctx context.Context, nameOrID, organization string, r v1alpha1.OrganizationReferences,
) (codersdk.Template, error) {
	if id, ok := coder.AsID(nameOrID); ok {
		template, err := s.Coder.Template(ctx, id)
		return template, templateError(nameOrID, err)
	}
	org, err := s.Organization(ctx, organization, r)
	if err != nil {
		return codersdk.Template{}, err
	}
	template, err := s.Coder.TemplateByName(ctx, org, nameOrID)
	return template, templateError(nameOrID, err)
}

func templateError(nameOrID string, err error) error {
	if coder.Is(err, coder.NotFound) {
		return Problemf(v1alpha1.ReasonInputMissing, msgNoTemplate, nameOrID)
	}
	return Wrap(err, "get the template")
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

// resolve returns name if the spec has no reference or selector, and otherwise the ID that this leads to. Unlike
// Crossplane's resolver, it does so in each reconcile and leaves the spec as it was written, so that a GitOps tool sees
// no drift.
func (s *Scope) resolve(
	ctx context.Context, kind, name string, ref *v1alpha1.Reference, selector *v1alpha1.Selector,
) (string, error) {
	if ref == nil && selector == nil {
		return name, nil
	}
	// What a resource refers to may be deleted before it, so an annotation keeps the last result.
	field := strings.ToLower(kind)
	annotation := v1alpha1.AnnotationResolved + field
	last := s.Resource.GetAnnotations()[annotation]
	if last != "" && (s.Deleting() || s.Departed()) {
		return last, nil
	}
	if name != "" || (ref != nil && selector != nil) {
		return "", Problemf(v1alpha1.ReasonInvalid, msgTwoReferences, field)
	}

	matches, err := s.referents(ctx, kind, ref, selector)
	if err != nil {
		return "", err
	}
	if len(matches) == 0 && ref != nil {
		return "", Problemf(v1alpha1.ReasonInputMissing, msgNoReferent, kind, ref.Name, field)
	}
	if len(matches) != 1 {
		return "", Problemf(v1alpha1.ReasonInputMissing, msgAmbiguous, field, len(matches), kind)
	}
	id := StatusID(matches[0])
	if id == "" {
		return "", Problemf(v1alpha1.ReasonInputMissing, msgReferentPending, kind, matches[0].GetName())
	}
	return id, s.Annotate(ctx, map[string]string{annotation: id})
}

// referents returns the resources that a reference names, or else those that a selector matches. It reads the cache,
// so that many references cost the API server nothing, and tracks what it looked for.
func (s *Scope) referents(
	ctx context.Context, kind string, ref *v1alpha1.Reference, selector *v1alpha1.Selector,
) (matches []Managed, err error) {
	if ref != nil {
		matches, err = s.named(ctx, kind, ref.Name)
	} else {
		matches, err = s.selected(ctx, kind, selector)
	}
	if apimeta.IsNoMatchError(err) || kerrors.IsNotFound(err) {
		return nil, Problemf(v1alpha1.ReasonInputMissing, msgInactive, kind, strings.ToLower(kind))
	}
	return matches, err
}

// named returns the resource of a name, if there is one.
func (s *Scope) named(ctx context.Context, kind, name string) ([]Managed, error) {
	key := client.ObjectKey{Namespace: s.Resource.GetNamespace(), Name: name}
	referent := Object(s.Kube.Scheme(), kind).(Managed)
	s.r.reads.add(client.ObjectKeyFromObject(s.Resource), referent, key)
	if err := s.r.mgr.GetCache().Get(ctx, key, referent); err != nil {
		return nil, Wrap(client.IgnoreNotFound(err), "get the "+kind)
	}
	return []Managed{referent}, nil
}

func (s *Scope) selected(ctx context.Context, kind string, selector *v1alpha1.Selector) ([]Managed, error) {
	anyName := client.ObjectKey{Namespace: s.Resource.GetNamespace()}
	s.r.reads.add(client.ObjectKeyFromObject(s.Resource), Object(s.Kube.Scheme(), kind), anyName)
	all, err := List(ctx, s.Kube, kind, anyName.Namespace)
	return slices.DeleteFunc(all, func(mg Managed) bool { return !s.selects(selector, mg) }), err
}

func (s *Scope) selects(selector *v1alpha1.Selector, other Managed) bool {
	if ptr.Deref(selector.MatchControllerRef, false) && !meta.HaveSameController(other, s.Resource) {
		return false
	}
	return labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(other.GetLabels()))
}

// StatusID returns the ID in Coder that a resource of any kind has in its status, or "". Every controller calls it for
// each change of a User, so it goes straight to the field, and doesn't convert the resource as fieldpath would.
func StatusID(mg Managed) string {
	id := reflect.ValueOf(mg).Elem().FieldByName("Status").FieldByName("AtProvider").FieldByName("ID")
	if !id.IsValid() {
		return ""
	}
	return id.String()
}

// referentChanged ignores all that no reference reads. A template's status changes often, and hundreds may name it.
func referentChanged(e event.UpdateEvent) bool {
	return StatusID(e.ObjectOld.(Managed)) != StatusID(e.ObjectNew.(Managed)) ||
		!maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels()) ||
		!reflect.DeepEqual(e.ObjectOld.GetOwnerReferences(), e.ObjectNew.GetOwnerReferences())
}
