package template

import (
	"context"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// findRestriction returns a TemplateACL that names this template and doesn't let everyone use it, or nil. That resource
// can act only once the template exists, so the template must not be open before.
func findRestriction(ctx context.Context, s *reconciler.Scope, f facts) (*v1alpha1.TemplateACL, error) {
	all, err := listActive(ctx, s.Kube, v1alpha1.KindTemplateACL)
	if err != nil {
		return nil, err
	}
	for _, mg := range all {
		acl := mg.(*v1alpha1.TemplateACL)
		if !restricts(acl, f.org) {
			continue
		}
		named, err := namesTemplate(ctx, s, f, acl)
		if err != nil {
			return nil, err
		}
		if !named {
			continue
		}
		served, err := mayRestrict(ctx, s, acl)
		if err != nil {
			return nil, err
		}
		if served {
			return acl, nil
		}
	}
	return nil, nil
}

// mayRestrict keeps a tenant from closing a template, or from holding up its creation, in a Coder that it can't use.
func mayRestrict(ctx context.Context, s *reconciler.Scope, acl *v1alpha1.TemplateACL) (bool, error) {
	if acl.Namespace == s.Resource.GetNamespace() {
		return true, nil
	}
	return s.ConfigServes(ctx, acl)
}

// restricts reports whether a TemplateACL writes a list that leaves out Everyone, whose ID is that of the organization.
func restricts(acl *v1alpha1.TemplateACL, org uuid.UUID) bool {
	spec := acl.Spec.ForProvider
	writes := reconciler.Allows(acl, xpv2.ManagementActionUpdate) && !meta.WasDeleted(acl)
	if !writes || (spec.Users == nil && spec.Groups == nil) {
		return false
	}
	isEveryone := func(g v1alpha1.GroupGrant) bool { return g.Group == "Everyone" || g.Group == org.String() }
	return !slices.ContainsFunc(ptr.Deref(spec.Groups, nil), isEveryone)
}

// namesTemplate reports whether a TemplateACL is about this template. It can't resolve the references as that kind's
// own controller does, since there may be no template yet.
func namesTemplate(ctx context.Context, s *reconciler.Scope, f facts, acl *v1alpha1.TemplateACL) (bool, error) {
	spec := acl.Spec.ForProvider
	if refersTo(acl, spec.TemplateRef, spec.TemplateSelector, s.Resource) {
		return true, nil
	}
	if f.template != nil && strings.EqualFold(spec.Template, f.template.ID.String()) {
		return true, nil
	}
	if !strings.EqualFold(spec.Template, f.spec.Name) || !shareConfig(acl, s.Resource) {
		return false, nil
	}
	if spec.OrganizationRef == nil && spec.OrganizationSelector == nil {
		org, err := s.Coder.OrganizationID(ctx, spec.Organization)
		return org == f.org, reconciler.Wrap(coder.IgnoreNotFound(err), "find the organization of an access list")
	}
	organizations, err := listActive(ctx, s.Kube, v1alpha1.KindOrganization)
	isOurs := func(org reconciler.Managed) bool {
		named := refersTo(acl, spec.OrganizationRef, spec.OrganizationSelector, org)
		return named && reconciler.StatusID(org) == f.org.String()
	}
	return slices.ContainsFunc(organizations, isOurs), err
}

// refersTo reports whether a reference or a selector of one resource matches another.
func refersTo(from metav1.Object, ref *v1alpha1.Reference, selector *v1alpha1.Selector, to metav1.Object) bool {
	switch {
	case from.GetNamespace() != to.GetNamespace():
		return false
	case ref != nil:
		return ref.Name == to.GetName()
	case selector == nil:
		return false
	case ptr.Deref(selector.MatchControllerRef, false) && !meta.HaveSameController(from, to):
		return false
	}
	return labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(to.GetLabels()))
}

// shareConfig reports whether two resources reach Coder through the same provider configuration.
func shareConfig(a, b reconciler.Managed) bool {
	kindOfA, keyOfA := reconciler.ConfigOf(a)
	kindOfB, keyOfB := reconciler.ConfigOf(b)
	return kindOfA == kindOfB && keyOfA == keyOfB
}

// canEditAccess reports whether Coder has the licence to give anyone access to a template that was made closed.
func canEditAccess(ctx context.Context, s *reconciler.Scope) (bool, error) {
	features, _, err := s.Coder.Features(ctx)
	return slices.Contains(features, string(codersdk.FeatureTemplateRBAC)), err
}

// showToUsers opens a template that was hidden for its first test, unless a TemplateACL says who may use it.
func showToUsers(ctx context.Context, s *reconciler.Scope, f facts) error {
	acl, err := findRestriction(ctx, s, f)
	if err != nil || acl != nil {
		return err
	}
	everyone := map[string]codersdk.TemplateRole{f.org.String(): codersdk.TemplateRoleUse}
	err = s.Coder.UpdateTemplateACL(ctx, f.template.ID, codersdk.UpdateTemplateACL{GroupPerms: everyone})
	return reconciler.Wrap(err, "show the template to users")
}
