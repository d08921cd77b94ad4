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

// rbac returns the rights that the composite grants in its own namespace. It always states workspacePerms, since the
// chart also grants them to a ServiceAccount that it didn't make.
func (c *converter) rbac() *v1alpha1.RBAC {
	account := c.Coder.ServiceAccount
	return &v1alpha1.RBAC{
		WorkspacePerms:  &account.WorkspacePerms,
		WorkspaceRights: workspaceRights(account.EnableDeployments),
	}
}

// workspaceRights states enableDeployments only if it is off, since it is on by default here too.
func workspaceRights(enableDeployments bool) v1alpha1.WorkspaceRights {
	if enableDeployments {
		return v1alpha1.WorkspaceRights{}
	}
	return v1alpha1.WorkspaceRights{EnableDeployments: new(false)}
}

// rbacObjects returns the objects that grant what the composite of that name can't grant itself: extra rules, and
// rights in other namespaces.
func (c *converter) rbacObjects(composite string) []metav1.Object {
	account := c.Coder.ServiceAccount
	var objects []metav1.Object
	granted := map[string]bool{} // The namespaces that have their rights.
	if account.WorkspacePerms {
		granted[c.namespace] = true
		objects = c.extraRole(pathExtraRules, c.namespace, account.ExtraRules)
	} else {
		c.noteDropped(pathExtraRules, account.ExtraRules, whyNoWorkspacePerms)
	}

	for i, namespace := range account.WorkspaceNamespaces {
		path := check.Item(pathNamespaces, i)
		if namespace.Name == "" || granted[namespace.Name] {
			c.notes.add(path, msgNamespaceSeen)
			continue
		}
		if !ptr.Deref(namespace.WorkspacePerms, account.WorkspacePerms) {
			c.notes.add(path, msgNoPerms)
			continue
		}
		granted[namespace.Name] = true

		c.notes.add(path, msgBecameAccess, namespace.Name)
		objects = append(objects, c.workspaceAccess(composite, namespace))
		if namespace.ExtraRules == nil {
			objects = append(objects, c.extraRole(pathExtraRules, namespace.Name, account.ExtraRules)...)
		} else {
			objects = append(objects, c.extraRole(path+".extraRules", namespace.Name, namespace.ExtraRules)...)
		}
	}
	return objects
}

// workspaceAccess opens another namespace to the workspaces of the composite of that name.
func (c *converter) workspaceAccess(composite string, namespace namespaceValues) *v1alpha1.CoderWorkspaceAccess {
	account := c.Coder.ServiceAccount
	spec := v1alpha1.CoderWorkspaceAccessSpec{
		WorkspaceRights: workspaceRights(ptr.Deref(namespace.EnableDeployments, account.EnableDeployments)),
	}
	ref := &v1alpha1.NamespacedReference{Name: v1alpha1.ObjectName(composite), Namespace: c.namespace}
	if c.chart == ChartProvisioner {
		spec.ProvisionerRef = ref
		spec.ServiceAccountName = account.Name
	} else {
		spec.ControlPlaneRef = ref
		spec.ServiceAccountName = omitDefault(account.Name, v1alpha1.ObjectName(c.name))
	}
	return &v1alpha1.CoderWorkspaceAccess{
		TypeMeta:   typeMeta(v1alpha1.KindWorkspaceAccess),
		ObjectMeta: objectMeta(namespace.Name, composite),
		Spec:       spec,
	}
}

// extraRole returns a Role with some rules and its binding, or nothing if there are no rules. In the composite the
// rules would be refused until a policy allows them, but whoever could install the chart can apply a Role.
func (c *converter) extraRole(path, namespace string, rules []rbacv1.PolicyRule) []metav1.Object {
	if len(rules) == 0 {
		return nil
	}
	account := string(c.Coder.ServiceAccount.Name)
	role := &rbacv1.Role{
		TypeMeta:   rbacTypeMeta("Role"),
		ObjectMeta: objectMeta(namespace, account+"-extra-rules"),
		Rules:      rules,
	}
	binding := &rbacv1.RoleBinding{
		TypeMeta:   rbacTypeMeta("RoleBinding"),
		ObjectMeta: role.ObjectMeta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: c.namespace, Name: account}},
	}
	c.notes.add(path, msgBecameRole, namespace, role.Name)
	return []metav1.Object{role, binding}
}

func rbacTypeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}
