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

// restriction returns a TemplateACL that names this template and doesn't let everyone use it, or nil. That resource can
// act only once the template exists, so the template must not be open before.
func (e *external) restriction(ctx context.Context) (*v1alpha1.TemplateACL, error) {
	all, err := listActive(ctx, e.Kube, v1alpha1.KindTemplateACL)
	if err != nil {
		return nil, err
	}
	for _, mg := range all {
		acl := mg.(*v1alpha1.TemplateACL)
		if !restricts(acl, e.org) {
			continue
		}
		named, err := e.isNamedBy(ctx, acl)
		if err != nil {
			return nil, err
		}
		if !named {
			continue
		}
		served, err := e.hasSay(ctx, acl)
		if err != nil {
			return nil, err
		}
		if served {
			return acl, nil
		}
	}
	return nil, nil
}

// hasSay keeps a tenant from closing a template, or from holding up its creation, in a Coder that it can't use.
func (e *external) hasSay(ctx context.Context, acl *v1alpha1.TemplateACL) (bool, error) {
	if acl.Namespace == e.cr.Namespace {
		return true, nil
	}
	return e.ConfigServes(ctx, acl)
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

// isNamedBy can't resolve the list's references as its own controller does, since there may be no template yet.
func (e *external) isNamedBy(ctx context.Context, acl *v1alpha1.TemplateACL) (bool, error) {
	spec := acl.Spec.ForProvider
	if refersTo(acl, spec.TemplateRef, spec.TemplateSelector, e.Resource) {
		return true, nil
	}
	if e.template != nil && strings.EqualFold(spec.Template, e.template.ID.String()) {
		return true, nil
	}
	if !strings.EqualFold(spec.Template, e.spec.Name) || !shareConfig(acl, e.Resource) {
		return false, nil
	}
	if spec.OrganizationRef == nil && spec.OrganizationSelector == nil {
		org, err := e.Coder.OrganizationID(ctx, spec.Organization)
		return org == e.org, reconciler.Wrap(coder.IgnoreNotFound(err), "find the organization of an access list")
	}
	organizations, err := listActive(ctx, e.Kube, v1alpha1.KindOrganization)
	isOurs := func(org reconciler.Managed) bool {
		named := refersTo(acl, spec.OrganizationRef, spec.OrganizationSelector, org)
		return named && reconciler.StatusID(org) == e.org.String()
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
func (e *external) canEditAccess(ctx context.Context) (bool, error) {
	features, _, err := e.Coder.Features(ctx)
	return slices.Contains(features, string(codersdk.FeatureTemplateRBAC)), err
}

// show opens a template that was hidden for its first test, unless a TemplateACL says who may use it.
func (e *external) show(ctx context.Context) error {
	acl, err := e.restriction(ctx)
	if err != nil || acl != nil {
		return err
	}
	everyone := map[string]codersdk.TemplateRole{e.org.String(): codersdk.TemplateRoleUse}
	err = e.Coder.UpdateTemplateACL(ctx, e.template.ID, codersdk.UpdateTemplateACL{GroupPerms: everyone})
	return reconciler.Wrap(err, "show the template to users")
}
