package controlplane

import (
	"cmp"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// keepInCoder is the common spec of all initializers: when the control plane goes, Coder's data stays.
func keepInCoder(s spec) xpv2.ManagedResourceSpec {
	return managed.Spec(s.workload, xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate)
}

func (s spec) operatorToken() v1alpha1.SecretKeyRef {
	name := names.OperatorSecret(s.in.Composite.Name)
	return v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(name), Key: provider.KeyToken}
}

func operatorAccess(s spec, owner *provider.SecretOwner) plan.Desired {
	p := provider.OperatorAccessParameters{SecretName: string(s.operatorToken().Name), SecretOwner: owner}
	if ref := s.Bootstrap.OperatorSecretRef; ref != nil {
		p.CredentialsSecretRef = &provider.Reference{Name: string(ref.Name)}
	} else if source := s.database.ClonedFrom(); source != "" {
		p.CredentialsSecretRef = &provider.Reference{Name: names.OperatorSecret(source)}
	}
	return plan.Desired{Key: keyOperator, Object: &provider.OperatorAccess{
		TypeMeta: providerkind.OperatorAccesses.TypeMeta, ObjectMeta: s.workload.Meta(s.workload.Name, nil, nil),
		Spec: provider.OperatorAccessSpec{ManagedResourceSpec: keepInCoder(s), ForProvider: p},
	}}
}

func license(s spec) plan.Desired {
	p := provider.LicenseParameters{SecretRef: managed.SecretKey(*s.LicenseSecretRef, provider.KeyLicense)}
	return plan.Desired{Key: keyLicense, Object: &provider.License{
		TypeMeta: providerkind.Licenses.TypeMeta, ObjectMeta: s.workload.Meta(s.workload.Name, nil, nil),
		Spec: provider.LicenseSpec{ManagedResourceSpec: keepInCoder(s), ForProvider: p},
	}}
}

func template(s spec, t provider.TemplateParameters) plan.Desired {
	t.AdoptExisting = t.AdoptExisting || s.in.Composite.Adopt
	name := names.Object(s.workload.Name + "." + templateID(t))
	return plan.Desired{Key: keyTemplate + templateID(t), Object: &provider.Template{
		TypeMeta: providerkind.Templates.TypeMeta, ObjectMeta: s.workload.Meta(name, nil, nil),
		Spec: provider.TemplateSpec{ManagedResourceSpec: keepInCoder(s), ForProvider: t},
	}}
}

// adminKey holds the username, so that editing the list disturbs nobody else.
func adminKey(u v1alpha1.AdminUser) string { return keyAdmin + strings.ToLower(u.Username) }

func admin(s spec, u v1alpha1.AdminUser, owner *provider.SecretOwner) plan.Desired {
	id, login := strings.ToLower(u.Username), cmp.Or(u.LoginType, v1alpha1.LoginPassword)
	p := provider.UserParameters{Username: u.Username, Email: u.Email, LoginType: login, Roles: &[]string{"owner"}}
	p.AdoptExisting = true // The list names who is to be an owner, and the account is never deleted.
	if login == v1alpha1.LoginPassword {
		p.GeneratedPasswordSecretName, p.SecretOwner = names.Object(s.in.Composite.Name+"-admin-"+id), owner
	}
	// A username has no dot, so no two control planes and usernames give one name.
	name := names.Object(s.workload.Name + "." + id)
	return user(s, adminKey(u), name, provider.UserSpec{ManagedResourceSpec: keepInCoder(s), ForProvider: p})
}

func formerAdmin(s spec, key, name string, p provider.UserParameters) plan.Desired {
	p.Roles = &[]string{}
	common := managed.Spec(s.workload, xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)
	return user(s, key, name, provider.UserSpec{ManagedResourceSpec: common, ForProvider: p})
}

func user(s spec, key, name string, u provider.UserSpec) plan.Desired {
	meta := s.workload.Meta(name, nil, nil)
	return plan.Desired{Key: key, Object: &provider.User{TypeMeta: providerkind.Users.TypeMeta, ObjectMeta: meta, Spec: u}}
}
