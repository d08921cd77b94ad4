package organization_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/organization"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/user"
)

const tester = "coderplane-test-0123abcd"

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, organization.Kind, user.Kind)
	e.Fake.SeedLicense()
	for _, name := range []string{"ada", "bob", tester, "prebuilds"} {
		e.Fake.SeedUser(name, codersdk.LoginTypeOIDC)
	}
	e.Fake.SeedEmail(tester, tester+"@coderplane.invalid")
	return e
}

// with sets the members, each as NAME or NAME:ROLE.
func with(cr *v1alpha1.Organization, entries ...string) *v1alpha1.Organization {
	list := []v1alpha1.OrganizationMember{}
	for _, entry := range entries {
		name, role, sets := strings.Cut(entry, ":")
		m := v1alpha1.OrganizationMember{Member: v1alpha1.Member{User: name}}
		if sets {
			m.Roles = new(append([]string{}, strings.Fields(role)...))
		}
		list = append(list, m)
	}
	cr.Spec.ForProvider.Members = &list
	return cr
}

func ready(e *ct.Env, entries ...string) *v1alpha1.Organization {
	cr := with(ct.Organization("acme"), entries...)
	e.Ready(cr)
	return cr
}

func has(org string, want ...string) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Helper()
		var got []string
		for _, m := range ct.Get(e.Admin.Members(e.Context(), e.OrganizationID(org)))(e) {
			for _, role := range m.Roles {
				m.Username += ":" + role.Name
			}
			got = append(got, m.Username)
		}
		e.Equal("members", want, slices.Sorted(slices.Values(got)))
	}
}

func organizations(e *ct.Env) int { return len(ct.Get(e.Admin.Organizations(e.Context()))(e)) }

func join(e *ct.Env, name string) {
	ct.Get(e.Admin.PostOrganizationMember(e.Context(), e.OrganizationID("acme"), name))(e)
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				return e.Apply(with(ct.Organization("acme"), "ada:organization-admin"))
			},
			Assert: has("acme", "ada:organization-admin", "owner"),
		},
		"Edit": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e, "ada")
				cr.Spec.ForProvider.Name = "renamed"
				return e.Apply(with(cr, "Bob"))
			},
			Assert: has("renamed", "bob", "owner"),
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e, "ada"); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("organizations", 1, organizations(e)) },
		},
	})
}

func TestMembers(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"LastEdit": {Reason: "A removal of members and roles is carried out after the resource has gone.", Run: func(e *ct.Env) {
			cr := ready(e, "ada:organization-admin", "bob")
			e.DeleteWhileDown(e.Apply(with(cr, "ada:organization-auditor")))
			e.Fake.SeedUser("newcomer", codersdk.LoginTypeOIDC)
			join(e, "newcomer")
			e.ExpectRevoked(cr)
			has("acme", "ada", "newcomer", "owner")(e)
		}},
		"Absent": {Reason: "An absent list is left alone, and an empty one is emptied.", Run: func(e *ct.Env) {
			cr := ready(e, "ada:organization-admin")
			e.ExpectRest(e.Apply(with(cr, "ada")))
			join(e, "bob")
			cr.Spec.ForProvider.Members = nil
			e.ExpectRest(e.Apply(cr))
			has("acme", "ada:organization-admin", "bob", "owner")(e)
			e.ExpectRest(e.Apply(with(cr, "ada:")))
			has("acme", "ada", "owner")(e)
			e.ExpectRest(e.Apply(with(cr, "ada:organization-member")))
		}},
		"Kept": {Reason: "The provider's user, testers and system users stay, but no namesake.", Run: func(e *ct.Env) {
			e.Fake.SeedUser("coderplane-test-mallory", codersdk.LoginTypeOIDC)
			cr := with(ct.Organization("coder"))
			cr.Spec.ForProvider.AdoptExisting = true
			e.ExpectRest(e.Apply(cr))
			has("coder", tester, "owner")(e)
			e.Equal("prebuilds' organizations", 1, len(ct.Get(e.Admin.User(e.Context(), "prebuilds"))(e).OrganizationIDs))
		}},
		"Missing": {Reason: "A user who doesn't exist yet delays no one else.", Run: func(e *ct.Env) {
			cr := ready(e, "ada")
			e.ExpectQuiet(e.Apply(with(cr, "new-hire", "bob")), v1alpha1.ReasonInputMissing, "new-hire")
			has("acme", "bob", "owner")(e)
			id := ct.Get(e.Admin.User(e.Context(), "ada"))(e).ID
			e.Must(e.Admin.DeleteUser(e.Context(), id))
			e.ExpectQuiet(e.Apply(with(cr, id.String())), v1alpha1.ReasonInputMissing, id.String())
		}},
		"Reference": {Reason: "A reference to no User removes no one.", Run: func(e *ct.Env) {
			cr := with(ready(e, "ada"), "")
			(*cr.Spec.ForProvider.Members)[0].UserRef = &v1alpha1.Reference{Name: "eve"}
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "userRef")
			has("acme", "ada", "owner")(e)
			e.Ready(ct.User("eve"))
			e.ExpectRest(cr)
			has("acme", "eve", "owner")(e)
		}},
		"ReferenceWithoutID": {Reason: "It spares only a member of that User's name, and grants them nothing.", Run: func(e *ct.Env) {
			cr := with(ready(e, "ada", "bob"), ":organization-admin")
			stranger := ct.User("ada")
			e.Expect(e.Apply(stranger), v1alpha1.ReasonNameTaken)
			(*cr.Spec.ForProvider.Members)[0].UserRef = &v1alpha1.Reference{Name: "ada"}
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "not in Coder yet")
			has("acme", "ada", "owner")(e)
		}},
		"RefusedName": {Reason: "A name that Coder refuses keeps no one in.", Run: func(e *ct.Env) {
			cr := with(ready(e, "ada", "bob"), "ada")
			cr.Spec.ForProvider.Name = "not_a_name"
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid)
			has("acme", "ada", "owner")(e)
		}},
		"Refused": {Reason: "What can't be applied is named.", Run: func(e *ct.Env) {
			cr := ready(e, "ada")
			e.ExpectQuiet(e.Apply(with(cr, "ada", "ADA")), v1alpha1.ReasonInvalid, "twice")
			e.ExpectQuiet(e.Apply(with(cr, "prebuilds")), v1alpha1.ReasonInvalid, "system user")
			e.ExpectQuiet(e.Apply(with(cr, "ada", "owner:organization-admin")), v1alpha1.ReasonInvalid, "own roles")
			e.Expect(e.Apply(with(cr, "bob:typo")), v1alpha1.ReasonInvalid, "typo")
			has("acme", "bob", "owner")(e)
		}},
		"OrganizationSync": {Reason: "The sync's members are neither edited nor dismissed.", Run: func(e *ct.Env) {
			cr := ready(e, "ada")
			ct.Get(e.Admin.PatchOrganizationIDPSyncSettings(e.Context(), codersdk.OrganizationSyncSettings{Field: "o"}))(e)
			cr.Spec.ForProvider.Description = new("Still ours.")
			e.ExpectQuiet(e.Apply(with(cr, "bob")), v1alpha1.ReasonManagedBySync, "organization sync")
			e.Equal("description", "Still ours.", cr.Status.AtProvider.Description)
			e.Delete(cr)
			e.Expect(cr, v1alpha1.ReasonInUse, "ada")
			has("acme", "ada", "owner")(e)
		}},
		"RoleSync": {Reason: "Role sync has the roles, and leaves us the members.", Run: func(e *ct.Env) {
			cr := ready(e, "ada:organization-admin")
			ct.Get(e.Admin.PatchRoleIDPSyncSettings(e.Context(), "acme", codersdk.RoleSyncSettings{Field: "r"}))(e)
			e.ExpectQuiet(e.Apply(with(cr, "ada:", "bob")), v1alpha1.ReasonManagedBySync, "role sync")
			has("acme", "ada:organization-admin", "bob", "owner")(e)
			e.ExpectRest(e.Apply(with(cr, "ada", "bob")))
		}},
	})
}

func TestOrganization(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"NotEntitled": {Reason: "Without a licence it only says so.", Run: func(e *ct.Env) {
			e.ExpectNeedsLicense(ct.Organization("acme"), "multiple_organizations")
		}},
		"Content": {Reason: "An organization with content stays, with all its members.", Run: func(e *ct.Env) {
			cr := ready(e, "ada")
			g := ct.Get(e.Admin.CreateGroup(e.Context(), e.OrganizationID("acme"), codersdk.CreateGroupRequest{Name: "g"}))(e)
			join(e, tester)
			e.Delete(cr)
			e.Advance(2 * ct.DeletionTimeout)
			e.Expect(cr, v1alpha1.ReasonInUse, "1 group")
			e.Must(e.Admin.DeleteGroup(e.Context(), g.ID))
			e.Expect(cr, v1alpha1.ReasonInUse, tester)
			has("acme", "ada", tester, "owner")(e)
			e.Must(e.Admin.DeleteOrganizationMember(e.Context(), e.OrganizationID("acme"), tester))
			e.Expect(cr, ct.Gone)
			e.Equal("organizations", 1, organizations(e))
		}},
		"Default": {Reason: "It is taken only under adoptExisting, and outlives its resource.", Run: func(e *ct.Env) {
			cr := with(ct.Organization("coder"), "ada")
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
			cr.Spec.ForProvider.AdoptExisting = true
			e.Ready(cr)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			has("coder", "ada", tester, "owner")(e)
		}},
		"Rivals": {Reason: "A second resource neither edits nor deletes it, even as an import.", Run: func(e *ct.Env) {
			first, second := ready(e, "ada"), with(ct.Organization("acme"), "bob")
			second.Name, second.Spec.ForProvider.AdoptExisting = "second", true
			e.ExpectQuiet(e.Apply(second), v1alpha1.ReasonNameTaken, "Organization \"acme\"")
			e.ExpectQuiet(e.Apply(ct.Imported(second, first.Status.AtProvider.ID)), v1alpha1.ReasonNameTaken)
			e.ExpectRest(first)
			e.Delete(second)
			e.Expect(second, ct.Gone)
			has("acme", "ada", "owner")(e)
		}},
		"ObserveAndImport": {Reason: "Looking takes nothing over, and an ID does.", Run: func(e *ct.Env) {
			cr := ct.Organization("coder")
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(cr), ct.Available)
			got := cr.Status.AtProvider
			e.Equal("status", []any{true, int32(4), "ada"}, []any{got.IsDefault, got.MemberCount, got.Members[0].User})
			cr.Spec.ManagedResourceSpec = ct.Spec()
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken)
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(ct.Imported(cr, "no-such-id")), v1alpha1.ReasonNotFound)
			cr.Spec.ManagedResourceSpec = ct.Spec()
			e.ExpectRest(e.Apply(ct.Imported(cr, got.ID)))
		}},
		"ObserveByID": {Reason: "An observer with an ID ignores the name, even another's.", Run: func(e *ct.Env) {
			e.Fake.SeedOrganization("acme")
			cr := ct.Imported(ct.Organization("coder"), e.OrganizationID("acme").String())
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(cr), ct.Available)
			e.Equal("name", "acme", cr.Status.AtProvider.Name)
		}},
		"Rename": {Reason: "A name in use is refused, and costs no one their organization.", Run: func(e *ct.Env) {
			cr := ready(e)
			cr.Spec.ForProvider.Name, cr.Spec.ForProvider.AdoptExisting = "Coder", true
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken, "another")
		}},
	})
}
