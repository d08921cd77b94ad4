// Package rbac grants Coder the rights to run workspaces in a namespace: a Role, and a RoleBinding that gives it to the
// ServiceAccount of Coder's pods.
//
// A kind makes a Spec, often with For, and then calls Observe, Decide and Build. Each has a file of its own name.
package rbac

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

var (
	roles    = k8s.NewKind[rbacv1.Role](rbacv1.SchemeGroupVersion.String(), "Role")
	bindings = k8s.NewKind[rbacv1.RoleBinding](roles.APIVersion, "RoleBinding")
)

// A Spec lets a ServiceAccount run workspaces in the composite's namespace. A nil Spec grants nothing.
type Spec struct {
	// Meta is the metadata of the RoleBinding. The Role has the same, under a longer name.
	Meta metav1.ObjectMeta
	// Namespace and ServiceAccount name the account that gets the rights.
	Namespace, ServiceAccount string
	// OwnsServiceAccount is true if the composite makes that account too.
	OwnsServiceAccount bool
	Rights             v1alpha1.WorkspaceRights
}

// For returns the Spec for a workload's own namespace, or nil if the workload is to have no rights there. A
// ServiceAccount that the user brings gets none unless they ask.
func For(pods workload.Spec, field *v1alpha1.RBAC) *Spec {
	wanted := ptr.Deref(field, v1alpha1.RBAC{})
	if !ptr.Deref(wanted.WorkspacePerms, pods.OwnsServiceAccount()) {
		return nil
	}
	return &Spec{
		Meta:               pods.Meta(pods.Name, nil, nil),
		Namespace:          pods.Composite.Namespace,
		ServiceAccount:     pods.ServiceAccountName(),
		OwnsServiceAccount: pods.OwnsServiceAccount(),
		Rights:             wanted.WorkspaceRights,
	}
}

func (s *Spec) roleRef() rbacv1.RoleRef {
	name := names.Object(s.Meta.Name + "-workspace-perms")
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roles.Kind, Name: name}
}
