package controllertest

import (
	"net/http"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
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

// Imported gives a resource an external name.
func Imported[T reconciler.Managed](mg T, id string) T {
	meta.SetExternalName(mg, id)
	return mg
}

// ExpectQuiet is as Expect, and checks that a poll then doesn't even try to write.
func (e *Env) ExpectQuiet(mg reconciler.Managed, reason string, words ...string) {
	e.Helper()
	e.Expect(mg, reason, words...)
	writes, calls := e.Writes, len(e.Calls)
	Get(e.Reconcile(mg))(e)
	e.Equal("writes to Kubernetes", 0, e.Writes-writes)
	for _, call := range e.Calls[calls:] {
		if !strings.HasPrefix(call, http.MethodGet) {
			e.Errorf("%s is %s, and calls %s", mg.GetName(), reason, call)
		}
	}
}

// ExpectNeedsLicense takes the fake's licence away, and then its licensed routes. A new resource must only say so, and
// go at once.
func (e *Env) ExpectNeedsLicense(mg reconciler.Managed, feature string) {
	e.Helper()
	e.Must(e.Admin.DeleteLicense(e.Context(), 1))
	e.ExpectQuiet(e.Apply(mg), v1alpha1.ReasonNotEntitled, feature)
	e.Fake.Configure(func(s *codertest.Settings) { s.OpenSource = true })
	e.ExpectQuiet(mg, v1alpha1.ReasonNotEntitled, feature)
	e.Delete(mg)
	e.Expect(mg, Gone)
}
