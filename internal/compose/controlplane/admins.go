package controlplane

import (
	"cmp"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/part/names"
)

// putAdmins makes owners of the people in the list, and demotes those who have left it. Each is
// keyed by username, so editing the list disturbs nobody else.
func (b *bootstrap) putAdmins() {
	listed := map[string]bool{}
	for _, admin := range b.spec.Bootstrap.AdminUsers {
		id := strings.ToLower(admin.Username)
		listed[keyAdmin+id] = true
		b.putAdmin(id, admin)
	}
	for _, key := range b.Keys(keyAdmin) {
		if !listed[key] {
			b.demote(key)
		}
	}
}

func (b *bootstrap) putAdmin(id string, admin v1alpha1.AdminUser) {
	params := provider.UserParameters{
		Username:  admin.Username,
		Email:     admin.Email,
		LoginType: cmp.Or(admin.LoginType, v1alpha1.LoginPassword),
		Roles:     &[]string{"owner"},
	}
	if params.LoginType == v1alpha1.LoginPassword {
		params.GeneratedPasswordSecretName = names.Object(b.Name + "-admin-" + id)
		params.SecretOwner = b.secretOwner()
	}
	// A username has no dot, so no two control planes and usernames give one name.
	user := b.user(names.Object(b.DeploymentName+"."+id), params, keepInCoder...)
	putStep(b, "admin/"+id, keyAdmin+id, managed.Users, b.hasAccess, user)

	status := v1alpha1.AdminUserStatus{Username: admin.Username}
	if existing := onDatabase(b.controlPlane, managed.Users, keyAdmin+id); existing != nil {
		status.PasswordSecretName = existing.Status.AtProvider.PasswordSecretName
	}
	b.status.AdminUsers = append(b.status.AdminUsers, status)
}

// demote keeps a User, with no role, until Coder has taken the role away. The account stays.
func (b *bootstrap) demote(key string) {
	existing := onDatabase(b.controlPlane, managed.Users, key)
	if existing == nil {
		return
	}
	params := existing.Spec.ForProvider
	params.Roles = &[]string{}
	d := b.Put(key, b.user(existing.Name, params, xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate))
	d.Note(noteDatabase, string(b.db.ID))

	state := managed.StateOf(d, existing)
	// An account whose name or email has changed never becomes Ready, but does lose its roles.
	mismatched := state.Reason == provider.ReasonNameTaken || state.Reason == provider.ReasonInvalid
	account := existing.Status.AtProvider
	if state.Ready || state.Reason == provider.ReasonNotFound || mismatched && (account.ID == "" || len(account.Roles) == 0) {
		delete(b.Objects, key)
		return
	}
	b.steps = append(b.steps, step{name: "the removal of admin/" + strings.TrimPrefix(key, keyAdmin), done: true, removal: true, state: state})
}

func (b *bootstrap) user(name string, params provider.UserParameters, policies ...xpv2.ManagementAction) *provider.User {
	return &provider.User{
		TypeMeta:   managed.Users.TypeMeta,
		ObjectMeta: b.Meta(name, nil, nil),
		Spec:       provider.UserSpec{ManagedResourceSpec: managed.Spec(b.Workload, policies...), ForProvider: params},
	}
}
