package group_test

import (
	"slices"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/group"
	"github.com/coderplane/coderplane/internal/provider/organization"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const tester = "coderplane-test-0123abcd"

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, group.Kind, organization.Kind)
	e.Fake.SeedLicense()
	for _, name := range []string{"ada", "bob", tester} {
		e.Fake.SeedUser(name, codersdk.LoginTypeGithub)
	}
	e.Fake.SeedEmail(tester, tester+"@coderplane.invalid")
	return e
}

func with(cr *v1alpha1.Group, names ...string) *v1alpha1.Group {
	list := []v1alpha1.Member{}
	for _, name := range names {
		list = append(list, v1alpha1.Member{User: name})
	}
	cr.Spec.ForProvider.Members = &list
	return cr
}

func ready(e *ct.Env, names ...string) *v1alpha1.Group {
	cr := with(ct.Group("devs"), names...)
	cr.Spec.ForProvider.QuotaAllowance = new(int32(10))
	e.Ready(cr)
	return cr
}

func has(name string, quota int, members ...string) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Helper()
		g := ct.Get(e.Admin.GroupByOrgAndName(e.Context(), e.OrganizationID(""), name))(e)
		var got []string
		for _, u := range g.Members {
			got = append(got, u.Username)
		}
		e.Equal("quota and members", []any{quota, members}, []any{g.QuotaAllowance, slices.Sorted(slices.Values(got))})
	}
}

func groups(e *ct.Env) int {
	return len(ct.Get(e.Admin.GroupsByOrganization(e.Context(), e.OrganizationID("")))(e))
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(with(ct.Group("devs"), "ada")) },
			Assert:  has("devs", 0, "ada"),
		},
		"Edit": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e, "ada")
				cr.Spec.ForProvider.Name, cr.Spec.ForProvider.QuotaAllowance = "renamed", new(int32(0))
				return e.Apply(with(cr, "bob"))
			},
			Assert: has("renamed", 0, "bob"),
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("groups", 1, groups(e)) },
		},
	})
}

func TestGroup(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"LastEdit": {Reason: "Of a group that stays, a removal is carried out after the resource has gone.", Run: func(e *ct.Env) {
			cr := ready(e, "ada")
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)
			e.DeleteWhileDown(e.Apply(with(cr, "owner")))
			since := codersdk.PatchGroupRequest{AddUsers: []string{ct.Get(e.Admin.User(e.Context(), "bob"))(e).ID.String()}}
			ct.Get(e.Admin.PatchGroup(e.Context(), uuid.MustParse(cr.Status.AtProvider.ID), since))(e)
			e.ExpectRevoked(cr)
			has("devs", 10, "bob")(e)
		}},
		"NotEntitled": {Reason: "Without a licence it only says so.", Run: func(e *ct.Env) {
			e.ExpectNeedsLicense(ct.Group("devs"), "template_rbac")
		}},
		"Absent": {Reason: "What is unset is left alone, and only a true tester keeps its quota.", Run: func(e *ct.Env) {
			const namesake = "coderplane-test-mallory"
			e.Fake.SeedUser(namesake, codersdk.LoginTypeGithub)
			cr := ready(e, "ada", tester, namesake)
			cr.Spec.ForProvider = v1alpha1.GroupParameters{Name: "devs", DisplayName: new("Developers")}
			e.ExpectRest(e.Apply(cr))
			has("devs", 10, "ada", tester, namesake)(e)
			e.ExpectRest(e.Apply(with(cr)))
			has("devs", 10, tester)(e)
		}},
		"Everyone": {Reason: "It has a quota, no list, and outlives its resource.", Run: func(e *ct.Env) {
			cr := with(ct.Group("Everyone"))
			cr.Spec.ForProvider.QuotaAllowance = new(int32(5))
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
			cr.Spec.ForProvider.AdoptExisting = true
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "remove members")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			has("Everyone", 5, "ada", "bob", tester, "owner")(e)
		}},
		"MadeBySync": {Reason: "The sync's group takes a quota, and no members.", Run: func(e *ct.Env) {
			e.Fake.SeedSyncedGroup("Site Ops")
			cr := with(ct.Group("ops"), "ada")
			spec := &cr.Spec.ForProvider
			spec.Name, spec.AdoptExisting, spec.QuotaAllowance = "Site Ops", true, new(int32(5))
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonManagedBySync, "made")
			has("Site Ops", 5)(e)
		}},
		"Synced": {Reason: "The sync writes a group that it maps to, or that has an OIDC user.", Run: func(e *ct.Env) {
			cr := ready(e, "ada")
			e.Fake.SeedUser("eve", codersdk.LoginTypeOIDC)
			e.Fake.SeedGroupSyncFlags("groups", nil)
			e.ExpectRest(e.Apply(with(cr, "bob")))
			e.ExpectQuiet(e.Apply(with(cr, "eve")), v1alpha1.ReasonManagedBySync, "OIDC")
			e.Fake.SeedGroupSyncFlags("groups", map[string]string{"staff": "devs"})
			e.ExpectQuiet(e.Apply(with(cr, "ada")), v1alpha1.ReasonManagedBySync, "maps")
			ct.Get(e.Admin.PatchGroupIDPSyncSettings(e.Context(), "coder", codersdk.GroupSyncSettings{
				Field: "groups", Mapping: map[string][]uuid.UUID{"staff": {uuid.MustParse(cr.Status.AtProvider.ID)}},
			}))(e)
			e.ExpectQuiet(cr, v1alpha1.ReasonManagedBySync, "maps")
			has("devs", 10, "bob")(e)
		}},
		"Organization": {Reason: "A group waits for its organization and its members, and stays.", Run: func(e *ct.Env) {
			cr, org := with(ct.Group("devs"), "ada"), ct.Organization("acme")
			cr.Spec.ForProvider.OrganizationRef = &v1alpha1.Reference{Name: "acme"}
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "organizationRef")
			e.Ready(org)
			e.ExpectQuiet(cr, v1alpha1.ReasonInputMissing, "the organization lacks: ada")
			ct.Get(e.Admin.PostOrganizationMember(e.Context(), e.OrganizationID("acme"), "ada"))(e)
			e.ExpectRest(cr)
			cr.Spec.ForProvider.OrganizationRef = nil
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "acme")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("groups", 1, len(ct.Get(e.Admin.GroupsByOrganization(e.Context(), e.OrganizationID("acme")))(e)))
		}},
		"ObserveByID": {Reason: "An observer with an ID ignores the name and the organization.", Run: func(e *ct.Env) {
			e.Fake.SeedOrganization("acme")
			g := ct.Get(e.Admin.CreateGroup(e.Context(), e.OrganizationID("acme"), codersdk.CreateGroupRequest{Name: "g"}))(e)
			cr := ct.Imported(ct.Group("Everyone"), g.ID.String())
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(cr), ct.Available)
			e.Equal("name", "g", cr.Status.AtProvider.Name)
		}},
		"ObserveAndImport": {Reason: "An observer is no rival, and an import follows the owner.", Run: func(e *ct.Env) {
			first, cr := ready(e, "ada"), ct.Group("devs")
			cr.Name, cr.Spec.ManagedResourceSpec = "second", ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(ct.Imported(cr, first.Status.AtProvider.ID)), ct.Available)
			e.Equal("status", first.Status.AtProvider, cr.Status.AtProvider)
			cr.Spec.ManagedResourceSpec = ct.Spec()
			e.ExpectQuiet(e.Apply(with(cr, "bob")), v1alpha1.ReasonNameTaken, "Group \"devs\"")
			first.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.Apply(first)
			e.ExpectRest(cr)
			has("devs", 10, "bob")(e)
		}},
	})
}
