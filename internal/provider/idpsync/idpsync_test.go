package idpsync_test

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/idpsync"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, idpsync.GroupKind, idpsync.RoleKind, idpsync.OrganizationKind)
	e.Fake.SeedLicense()
	e.Fake.SeedOrganization("acme")
	e.Fake.SeedSyncedGroup("devs")
	return e
}

func groups(e *ct.Env) codersdk.GroupSyncSettings {
	return ct.Get(e.Admin.GroupIDPSyncSettings(e.Context(), "coder"))(e)
}

func roles(e *ct.Env, org string) codersdk.RoleSyncSettings {
	return ct.Get(e.Admin.RoleIDPSyncSettings(e.Context(), org))(e)
}

func organizations(e *ct.Env) codersdk.OrganizationSyncSettings {
	return ct.Get(e.Admin.OrganizationIDPSyncSettings(e.Context()))(e)
}

func staffAreDevs(e *ct.Env) {
	devs := ct.Get(e.Admin.GroupByOrgAndName(e.Context(), e.OrganizationID(""), "devs"))(e)
	e.Equal("the mapping", map[string][]uuid.UUID{"staff": {devs.ID}}, groups(e).Mapping)
}

func admins(org string) *v1alpha1.RoleSync {
	cr := ct.RoleSync(codersdk.RoleOrganizationAdmin)
	cr.Spec.ForProvider.Organization = org
	return cr
}

func onlyAcme() *v1alpha1.OrganizationSync {
	cr := ct.OrganizationSync("acme")
	cr.Spec.ForProvider.AssignDefault = new(false)
	return cr
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Groups": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ct.GroupSync("devs")
				cr.Spec.ForProvider.RegexFilter, cr.Spec.ForProvider.AutoCreateMissingGroups = new("^s"), new(true)
				return e.Apply(cr)
			},
			Assert: func(e *ct.Env) {
				got := groups(e)
				e.Equal("settings", []any{"groups", "^s", true}, []any{got.Field, got.RegexFilter.String(), got.AutoCreateMissing})
				staffAreDevs(e)
			},
		},
		"Roles": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(admins("acme")) },
			Assert: func(e *ct.Env) {
				mapping := map[string][]string{"staff": {codersdk.RoleOrganizationAdmin}}
				e.Equal("settings", codersdk.RoleSyncSettings{Field: "groups", Mapping: mapping}, roles(e, "acme"))
			},
		},
		"Organizations": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(onlyAcme()) },
			Assert: func(e *ct.Env) {
				mapping := map[string][]uuid.UUID{"staff": {e.OrganizationID("acme")}}
				e.Equal("settings", codersdk.OrganizationSyncSettings{Field: "groups", Mapping: mapping}, organizations(e))
			},
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := onlyAcme(); e.Ready(cr); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert: func(e *ct.Env) {
				off := codersdk.OrganizationSyncSettings{Mapping: map[string][]uuid.UUID{}, AssignDefault: true}
				e.Equal("settings", off, organizations(e))
			},
		},
	})
}

func TestSync(t *testing.T) {
	const unlicensed = "Coder would store the settings without a licence, and ignore them."
	ct.Run(t, newEnv, map[string]ct.Story{
		"GroupsNotEntitled": {Reason: unlicensed, Run: func(e *ct.Env) {
			e.ExpectNeedsLicense(ct.GroupSync("devs"), "template_rbac")
		}},
		"RolesNotEntitled": {Reason: unlicensed, Run: func(e *ct.Env) {
			e.ExpectNeedsLicense(admins(""), "user_role_management")
		}},
		"OrganizationsNotEntitled": {Reason: unlicensed, Run: func(e *ct.Env) {
			e.ExpectNeedsLicense(onlyAcme(), "multiple_organizations")
		}},
		"Absent": {Reason: "An absent mapping is left alone.", Run: func(e *ct.Env) {
			cr := ct.GroupSync("devs", "devs")
			e.Ready(cr)
			cr.Spec.ForProvider.Field, cr.Spec.ForProvider.Mapping = new("teams"), nil
			e.ExpectRest(e.Apply(cr))
			staffAreDevs(e)
			e.Equal("status", []v1alpha1.ObservedMapping{{Value: "staff", To: []string{"devs"}}}, cr.Status.AtProvider.Mapping)
		}},
		"Refused": {Reason: "A mapping is applied whole or not at all.", Run: func(e *ct.Env) {
			cr := ct.GroupSync("devs", "typo")
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "typo")
			cr.Spec.ForProvider.RegexFilter = new("(")
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "regexFilter")
			e.Equal("field", "", groups(e).Field)
			e.ExpectQuiet(e.Apply(ct.RoleSync("owner")), v1alpha1.ReasonInputMissing, "owner")
		}},
		"Flags": {Reason: "The server's flags are someone else's settings.", Run: func(e *ct.Env) {
			e.Fake.SeedGroupSyncFlags("teams", map[string]string{"staff": "devs"})
			cr := ct.GroupSync("devs")
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			cr = ct.GroupSync()
			cr.Spec.ForProvider.AdoptExisting, cr.Spec.ForProvider.Mapping = true, nil
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "CODER_OIDC_GROUP_MAPPING")
			e.Equal("field", "teams", groups(e).Field)
			cr.Spec.ForProvider.Mapping = ct.GroupSync("devs").Spec.ForProvider.Mapping
			e.ExpectRest(e.Apply(cr))
			staffAreDevs(e)
		}},
		"Rivals": {Reason: "A second resource neither edits nor ends the sync, even as an import.", Run: func(e *ct.Env) {
			first, second := onlyAcme(), ct.OrganizationSync("coder")
			second.Name, second.Spec.ForProvider.AdoptExisting = "sync-2", true
			e.Ready(first)
			want := organizations(e)
			e.ExpectQuiet(e.Apply(second), v1alpha1.ReasonNameTaken, "OrganizationSync \"sync\"")
			e.ExpectQuiet(e.Apply(ct.Imported(second, first.Status.AtProvider.ID)), v1alpha1.ReasonNameTaken)
			e.Delete(second)
			e.Expect(second, ct.Gone)
			e.Equal("settings", want, organizations(e))
		}},
		"ObserveAndImport": {Reason: "Looking takes nothing over, and an ID does.", Run: func(e *ct.Env) {
			ct.Get(e.Admin.PatchRoleIDPSyncSettings(e.Context(), "acme", codersdk.RoleSyncSettings{Field: "theirs"}))(e)
			cr := admins("acme")
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonUpdating)
			e.Equal("field", "theirs", cr.Status.AtProvider.Field)
			cr.Spec.ManagedResourceSpec = ct.Spec()
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken)
			e.ExpectRest(e.Apply(ct.Imported(cr, e.OrganizationID("acme").String())))
		}},
		"Moved": {Reason: "A sync stays with its organization, and is turned off there.", Run: func(e *ct.Env) {
			cr := admins("acme")
			e.Ready(cr)
			cr.Spec.ForProvider.Organization = ""
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "acme")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("fields", "", roles(e, "acme").Field+roles(e, "coder").Field)
		}},
		"OrganizationGone": {Reason: "Its deletion doesn't wait for an organization that is gone.", Run: func(e *ct.Env) {
			cr := admins("acme")
			e.Ready(cr)
			e.Must(e.Admin.DeleteOrganization(e.Context(), "acme"))
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
		}},
	})
}
