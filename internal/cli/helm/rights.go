package helm

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

const (
	pathExtraRules = "coder.serviceAccount.extraRules"
	pathNamespaces = "coder.serviceAccount.workspaceNamespaces"
)

// ownRights always states workspacePerms: the chart grants them to a ServiceAccount that it didn't make, too.
func (c *converter) ownRights() *v1alpha1.RBAC {
	sa := c.Coder.ServiceAccount
	return &v1alpha1.RBAC{WorkspacePerms: &sa.WorkspacePerms, WorkspaceRights: rights(sa.EnableDeployments)}
}

func rights(deployments bool) v1alpha1.WorkspaceRights {
	if deployments {
		return v1alpha1.WorkspaceRights{}
	}
	return v1alpha1.WorkspaceRights{EnableDeployments: &deployments}
}

// otherRights returns the objects that grant what the composite of that name can't grant itself.
func (c *converter) otherRights(owner string) []any {
	var objects []any
	sa := c.Coder.ServiceAccount
	if sa.WorkspacePerms {
		objects = c.extraRole(pathExtraRules, c.namespace, sa.ExtraRules)
	} else {
		c.skip(pathExtraRules, sa.ExtraRules, "with workspacePerms false the chart grants nothing in Coder's own namespace")
	}

	seen := map[string]bool{"": true, c.namespace: sa.WorkspacePerms}
	for i, ns := range sa.WorkspaceNamespaces {
		path := check.Item(pathNamespaces, i)
		switch {
		case seen[ns.Name]:
			c.notes.add(path, msgNamespaceSeen)
		case !ptr.Deref(ns.WorkspacePerms, sa.WorkspacePerms):
			c.notes.add(path, msgNoPerms)
		default:
			seen[ns.Name] = true
			objects = append(objects, c.access(owner, path, ns)...)
		}
	}
	return objects
}

func (c *converter) access(owner, path string, ns namespaceValues) []any {
	sa := c.Coder.ServiceAccount
	c.notes.add(path, msgBecameAccess, ns.Name)
	access := &v1alpha1.CoderWorkspaceAccess{
		TypeMeta:   kind(v1alpha1.KindWorkspaceAccess),
		ObjectMeta: meta(ns.Name, owner),
		Spec: v1alpha1.CoderWorkspaceAccessSpec{
			WorkspaceRights: rights(ptr.Deref(ns.EnableDeployments, sa.EnableDeployments)),
		},
	}
	ref := &v1alpha1.NamespacedReference{Name: v1alpha1.ObjectName(owner), Namespace: c.namespace}
	if c.chart == ChartProvisioner {
		access.Spec.ProvisionerRef, access.Spec.ServiceAccountName = ref, sa.Name
	} else {
		access.Spec.ControlPlaneRef, access.Spec.ServiceAccountName = ref, unless(sa.Name, serverName)
	}
	if ns.ExtraRules == nil {
		return append([]any{access}, c.extraRole(pathExtraRules, ns.Name, sa.ExtraRules)...)
	}
	return append([]any{access}, c.extraRole(path+".extraRules", ns.Name, ns.ExtraRules)...)
}

// extraRole keeps extra rules out of the composite, which would be refused until a policy allows them.
// Whoever could install the chart can apply a Role.
func (c *converter) extraRole(path, namespace string, rules []rbacv1.PolicyRule) []any {
	if len(rules) == 0 {
		return nil
	}
	account := string(c.Coder.ServiceAccount.Name)
	role := &rbacv1.Role{TypeMeta: rbacKind("Role"), ObjectMeta: meta(namespace, account+"-extra-rules"), Rules: rules}
	c.notes.add(path, msgBecameRole, namespace, role.Name)
	return []any{role, &rbacv1.RoleBinding{
		TypeMeta:   rbacKind("RoleBinding"),
		ObjectMeta: role.ObjectMeta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: c.namespace, Name: account}},
	}}
}

func rbacKind(name string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: name}
}
