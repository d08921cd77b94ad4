package templateacl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
	"github.com/coderplane/coderplane/internal/provider/templateacl"
)

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, templateacl.Kind, template.Kind)
	e.Fake.SeedLicense()
	e.Fake.SeedUser("ada", codersdk.LoginTypeOIDC)
	e.Fake.SeedSyncedGroup("devs")
	return e
}

func starter(e *ct.Env) uuid.UUID {
	tpl := ct.Template("starter")
	e.Ready(tpl)
	return uuid.MustParse(tpl.Status.AtProvider.ID)
}

// restricted is for the group devs, and for ada as its administrator.
func restricted() *v1alpha1.TemplateACL {
	cr := ct.TemplateACL("starter")
	cr.Spec.ForProvider.Users = &[]v1alpha1.UserGrant{{Member: v1alpha1.Member{User: "ada"}, Role: "admin"}}
	cr.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{{Group: "devs", Role: "use"}}
	return cr
}

func has(want string) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Helper()
		tpl := ct.Get(e.Admin.TemplateByName(e.Context(), e.OrganizationID(""), "starter"))(e)
		acl := ct.Get(e.Admin.TemplateACL(e.Context(), tpl.ID))(e)
		var got []string
		for _, u := range acl.Users {
			got = append(got, u.Username+":"+string(u.Role))
		}
		for _, g := range acl.Groups {
			got = append(got, g.Name+":"+string(g.Role))
		}
		e.Equal("the access list", want, strings.Join(slices.Sorted(slices.Values(got)), " "))
	}
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Restrict": {
			Arrange: func(e *ct.Env) reconciler.Managed { starter(e); return e.Apply(restricted()) },
			Assert:  has("ada:admin devs:use"),
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				starter(e)
				cr := restricted()
				e.Ready(cr)
				e.Delete(cr)
				return cr
			},
			Want:   ct.Gone,
			Assert: has("ada:admin devs:use"),
		},
	})
}

func TestTemplateACL(t *testing.T) {
	gone := v1alpha1.UserGrant{Member: v1alpha1.Member{UserRef: &v1alpha1.Reference{Name: "gone"}}, Role: "use"}
	ct.Run(t, newEnv, map[string]ct.Story{
		"NotEntitled": {Reason: "Without a licence it only says so.", Run: func(e *ct.Env) {
			e.ExpectNeedsLicense(restricted(), "template_rbac")
		}},
		"Absent": {Reason: "An absent list is left alone, and an empty one is emptied.", Run: func(e *ct.Env) {
			starter(e)
			cr := restricted()
			cr.Spec.ForProvider.Groups = nil
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonOpenToEveryone, "groups: []", "list the group Everyone")
			has("Everyone:use ada:admin")(e)
			cr.Spec.ForProvider.Users, cr.Spec.ForProvider.Groups = nil, &[]v1alpha1.GroupGrant{}
			e.ExpectRest(e.Apply(cr))
			has("ada:admin")(e)
			cr.Spec.ForProvider.Groups = nil
			e.ExpectRest(e.Apply(cr))
		}},
		"LastEdit": {Reason: "A removal is carried out after the resource has gone, and a grant isn't.", Run: func(e *ct.Env) {
			id, cr := starter(e), restricted()
			e.Ready(cr)
			cr.Spec.ForProvider.Users = &[]v1alpha1.UserGrant{{Member: v1alpha1.Member{User: "ada"}, Role: "use"}}
			cr.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{{Group: "Everyone", Role: "use"}}
			e.DeleteWhileDown(e.Apply(cr))
			since := ct.Get(e.Admin.User(e.Context(), "owner"))(e).ID.String()
			e.Must(e.Admin.UpdateTemplateACL(e.Context(), id, codersdk.UpdateTemplateACL{
				UserPerms: map[string]codersdk.TemplateRole{since: codersdk.TemplateRoleUse},
			}))
			e.ExpectRevoked(cr)
			has("ada:use owner:use")(e)
		}},
		"MistakeInUsers": {Reason: "It neither keeps Everyone in, nor keeps out those who are listed.", Run: func(e *ct.Env) {
			starter(e)
			cr := restricted()
			*cr.Spec.ForProvider.Users = append(*cr.Spec.ForProvider.Users, gone)
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "no User of that name")
			has("ada:admin devs:use")(e)

			cr.Spec.ForProvider.Users = &[]v1alpha1.UserGrant{gone} // It may stand for ada.
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "no user is removed")
			has("ada:admin devs:use")(e)
		}},
		"LastEditOutlivesAUser": {Reason: "The groups are removed at once, and the users when they can be told.", Run: func(e *ct.Env) {
			starter(e)
			cr := restricted()
			e.Ready(cr)
			cr.Spec.ForProvider.Users, cr.Spec.ForProvider.Groups = &[]v1alpha1.UserGrant{gone}, &[]v1alpha1.GroupGrant{}
			e.Expect(e.DeleteWhileDown(e.Apply(cr)), ct.Gone)
			has("ada:admin")(e)
			e.Equal("revocations", 1, len(e.Revocations()))
		}},
		"DeletedWithAUser": {Reason: "With no one left to remove, no revocation waits for that User.", Run: func(e *ct.Env) {
			starter(e)
			cr := restricted()
			e.Ready(cr)
			*cr.Spec.ForProvider.Users = append(*cr.Spec.ForProvider.Users, gone)
			e.ExpectRevoked(e.DeleteWhileDown(e.Apply(cr)))
			has("ada:admin devs:use")(e)
		}},
		"ClosedByHand": {Reason: "An empty list is someone's work, unless a Template has made it.", Run: func(e *ct.Env) {
			id := starter(e)
			theirs := codersdk.PatchTemplateVersionRequest{Message: new("Pushed by hand")}
			ct.Get(e.Admin.UpdateTemplateVersion(e.Context(), ct.Get(e.Admin.Template(e.Context(), id))(e).ActiveVersionID, theirs))(e)
			e.Must(e.Admin.UpdateTemplateACL(e.Context(), id, codersdk.UpdateTemplateACL{
				GroupPerms: map[string]codersdk.TemplateRole{e.OrganizationID("").String(): codersdk.TemplateRoleDeleted},
			}))
			e.Expect(e.Apply(restricted()), v1alpha1.ReasonNameTaken, "adoptExisting")
			has("")(e)
		}},
		"OpenOnPurpose": {Reason: "A list that names Everyone is ready.", Run: func(e *ct.Env) {
			starter(e)
			cr := restricted()
			cr.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{{Group: "Everyone", Role: "use"}}
			e.ExpectRest(e.Apply(cr))
			has("Everyone:use ada:admin")(e)
		}},
		"CreatedClosed": {Reason: "An empty list is nobody's work, and needs no adoptExisting.", Run: func(e *ct.Env) {
			e.Must(e.Admin.UpdateTemplateACL(e.Context(), starter(e), codersdk.UpdateTemplateACL{
				GroupPerms: map[string]codersdk.TemplateRole{e.OrganizationID("").String(): codersdk.TemplateRoleDeleted},
			}))
			e.ExpectRest(e.Apply(restricted()))
			has("ada:admin devs:use")(e)
		}},
		"Hidden": {Reason: "An untested template stays hidden, and its one grant is then undone.", Run: func(e *ct.Env) {
			tpl, cr := ct.Template("starter"), restricted()
			spec := &cr.Spec.ForProvider
			spec.Template, spec.TemplateRef, spec.AdoptExisting = "", &v1alpha1.Reference{Name: "starter"}, true
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "templateRef")
			tpl.Spec.ForProvider.Test = &v1alpha1.TemplateTest{Timeout: "10s"}
			tpl.Spec.ForProvider.Files["main.tf"] = ct.MainTF + codertest.FailsBuild
			e.Expect(e.Apply(tpl), v1alpha1.ReasonTestFailed)
			e.ExpectQuiet(cr, v1alpha1.ReasonTesting, "hidden")
			has("")(e)
			cr.Spec.ForProvider.AdoptExisting = false
			tpl.Spec.ForProvider.Files["main.tf"] = ct.MainTF
			e.Ready(tpl)
			e.ExpectRest(e.Apply(cr))
			e.ExpectRest(tpl)
			has("ada:admin devs:use")(e)
		}},
		"Taken": {Reason: "Someone else's list can be observed, and is taken only by import.", Run: func(e *ct.Env) {
			id, cr := starter(e), restricted()
			e.Must(e.Admin.UpdateTemplateACL(e.Context(), id, codersdk.UpdateTemplateACL{
				GroupPerms: map[string]codersdk.TemplateRole{e.OrganizationID("").String(): codersdk.TemplateRoleAdmin},
			}))
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonUpdating)
			e.Equal("groups", []v1alpha1.ObservedGrant{{Name: "Everyone", Role: "admin"}}, cr.Status.AtProvider.Groups)
			cr.Spec.ManagedResourceSpec = ct.Spec()
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
			has("Everyone:admin")(e)
			cr.Spec.ForProvider.Template = ""
			e.ExpectRest(e.Apply(ct.Imported(cr, id.String())))
			has("ada:admin devs:use")(e)
		}},
		"Rivals": {Reason: "A second resource waits until the first has gone.", Run: func(e *ct.Env) {
			starter(e)
			first, second := restricted(), ct.TemplateACL("starter")
			second.Name, second.Spec.ForProvider.AdoptExisting = "another", true
			second.Spec.ForProvider.Users = &[]v1alpha1.UserGrant{}
			e.Ready(first)
			e.ExpectQuiet(e.Apply(second), v1alpha1.ReasonNameTaken, "TemplateACL \"starter\"")
			has("ada:admin devs:use")(e)
			e.Delete(first)
			e.Expect(first, ct.Gone)
			e.ExpectRest(second)
			has("devs:use")(e)
		}},
		"Successor": {Reason: "A list that a deletion left is the next resource's of that name alone.", Run: func(e *ct.Env) {
			starter(e)
			first, stranger, next := restricted(), restricted(), restricted()
			e.Ready(first)
			e.Delete(first)
			e.Expect(first, ct.Gone)
			stranger.Name = "another"
			e.ExpectQuiet(e.Apply(stranger), v1alpha1.ReasonNameTaken, "adoptExisting")
			next.Spec.ForProvider.Users = &[]v1alpha1.UserGrant{}
			e.ExpectRest(e.Apply(next))
			has("devs:use")(e)
		}},
		"Suspended": {Reason: "Coder doesn't list a suspended user, which is no reason to write.", Run: func(e *ct.Env) {
			starter(e)
			cr := restricted()
			ct.Get(e.Admin.UpdateUserStatus(e.Context(), "ada", codersdk.UserStatusSuspended))(e)
			e.ExpectRest(e.Apply(cr))
			ct.Get(e.Admin.UpdateUserStatus(e.Context(), "ada", codersdk.UserStatusActive))(e)
			e.ExpectRest(cr)
			has("ada:admin devs:use")(e)
		}},
		"Missing": {Reason: "A group that doesn't exist keeps no template open.", Run: func(e *ct.Env) {
			cr := restricted()
			(*cr.Spec.ForProvider.Groups)[0].Group = "typo"
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInputMissing, "no template")
			starter(e)
			e.ExpectQuiet(cr, v1alpha1.ReasonInputMissing, "typo")
			has("ada:admin")(e)
			cr.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{{Group: "devs", Role: "use"}, {Group: "devs", Role: "admin"}}
			e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "twice")
		}},
	})
}
