package controllertest

import (
	"strings"

	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// Organization returns one that sets only its name.
func Organization(name string) *v1alpha1.Organization {
	return &v1alpha1.Organization{ObjectMeta: Meta(name), Spec: v1alpha1.OrganizationSpec{
		ManagedResourceSpec: Spec(), ForProvider: v1alpha1.OrganizationParameters{Name: name},
	}}
}

// Group returns one that sets only its name.
func Group(name string) *v1alpha1.Group {
	return &v1alpha1.Group{ObjectMeta: Meta(strings.ToLower(name)), Spec: v1alpha1.GroupSpec{
		ManagedResourceSpec: Spec(), ForProvider: v1alpha1.GroupParameters{Name: name},
	}}
}

// TemplateACL returns one that sets neither list.
func TemplateACL(template string) *v1alpha1.TemplateACL {
	return &v1alpha1.TemplateACL{ObjectMeta: Meta(template), Spec: v1alpha1.TemplateACLSpec{
		ManagedResourceSpec: Spec(), ForProvider: v1alpha1.TemplateACLParameters{Template: template},
	}}
}

// GroupSync returns one that maps the value staff to those groups.
func GroupSync(to ...string) *v1alpha1.GroupSync {
	return &v1alpha1.GroupSync{ObjectMeta: Meta("sync"), Spec: v1alpha1.GroupSyncSpec{
		ManagedResourceSpec: Spec(), ForProvider: v1alpha1.GroupSyncParameters{SyncParameters: staffTo(to)},
	}}
}

// RoleSync returns one that maps the value staff to those roles.
func RoleSync(to ...string) *v1alpha1.RoleSync {
	return &v1alpha1.RoleSync{ObjectMeta: Meta("sync"), Spec: v1alpha1.RoleSyncSpec{
		ManagedResourceSpec: Spec(), ForProvider: v1alpha1.RoleSyncParameters{SyncParameters: staffTo(to)},
	}}
}

// OrganizationSync returns one that maps the value staff to those organizations.
func OrganizationSync(to ...string) *v1alpha1.OrganizationSync {
	return &v1alpha1.OrganizationSync{ObjectMeta: Meta("sync"), Spec: v1alpha1.OrganizationSyncSpec{
		ManagedResourceSpec: Spec(), ForProvider: v1alpha1.OrganizationSyncParameters{SyncParameters: staffTo(to)},
	}}
}

func staffTo(to []string) v1alpha1.SyncParameters {
	return v1alpha1.SyncParameters{Field: new("groups"), Mapping: &[]v1alpha1.ClaimMapping{{Value: "staff", To: to}}}
}

// OrganizationID returns the ID of an organization. The empty name is the default one.
func (e *Env) OrganizationID(name string) uuid.UUID {
	e.Helper()
	return Get(e.Admin.OrganizationID(e.Context(), name))(e)
}
