// Package rbac grants Coder the rights to run workspaces in a namespace.
package rbac

import (
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const msgOtherRole = "RoleBinding %q is for %s %q, which can't be changed: delete it, or choose another name."

var (
	roles    = k8s.NewKind[rbacv1.Role](rbacv1.SchemeGroupVersion.String(), "Role")
	bindings = k8s.NewKind[rbacv1.RoleBinding](roles.APIVersion, "RoleBinding")
)

// A Spec lets a ServiceAccount run workspaces in the composite's namespace. A nil one grants nothing.
type Spec struct {
	// Meta is that of the binding.
	Meta                      metav1.ObjectMeta
	Namespace, ServiceAccount string
	// OwnsServiceAccount is true if the composite makes that too.
	OwnsServiceAccount bool
	Rights             v1alpha1.WorkspaceRights
}

// For returns the Spec for a workload's own namespace.
func For(w workload.Spec, field *v1alpha1.RBAC) *Spec {
	r := ptr.Deref(field, v1alpha1.RBAC{})
	if !ptr.Deref(r.WorkspacePerms, w.OwnsServiceAccount()) {
		return nil
	}
	return &Spec{
		Meta: w.Meta(w.Name, nil, nil), Rights: r.WorkspaceRights,
		Namespace: w.Composite.Namespace, ServiceAccount: w.ServiceAccountName(), OwnsServiceAccount: w.OwnsServiceAccount(),
	}
}

func (s *Spec) roleRef() rbacv1.RoleRef {
	name := names.Object(s.Meta.Name + "-workspace-perms")
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roles.Kind, Name: name}
}

// A Decision says what must not be granted.
type Decision struct {
	WithholdRole, WithholdBinding bool
	// Obstacle is one to the binding.
	Obstacle string
	// Keep is true while pods of another ServiceAccount need their rights. They are among the Subjects.
	Keep     bool
	Subjects []rbacv1.Subject
}

// Decide gives no rights to someone else's ServiceAccount, and binds nothing to someone else's Role.
func Decide(s *Spec, f Facts) Decision {
	d := Decision{WithholdRole: f.ServiceAccountTaken, WithholdBinding: f.ServiceAccountTaken || f.RoleTaken}
	if ref := f.BoundRole; ref != nil && *ref != s.roleRef() && !d.WithholdBinding {
		// The API server would refuse the adoption, and Crossplane could then no longer observe the composite.
		d.Obstacle = fmt.Sprintf(msgOtherRole, s.Meta.Name, ref.Kind, ref.Name)
	}
	// Crossplane applies in no order, and the API server refuses to bind a Role that isn't there yet.
	d.WithholdBinding = d.WithholdBinding || f.RoleMissing && f.BoundRole == nil
	return d
}
