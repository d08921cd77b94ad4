package template_test

import (
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/template"
	"github.com/coderplane/coderplane/internal/provider/templateacl"
)

// accessList lets only the owner use the template starter.
func accessList() *v1alpha1.TemplateACL {
	grant := v1alpha1.UserGrant{Member: v1alpha1.Member{User: codertest.OwnerUsername}, Role: "use"}
	return &v1alpha1.TemplateACL{ObjectMeta: ct.Meta("starter"), Spec: v1alpha1.TemplateACLSpec{
		ManagedResourceSpec: ct.Spec(),
		ForProvider: v1alpha1.TemplateACLParameters{
			Template: "starter", Users: &[]v1alpha1.UserGrant{grant}, Groups: &[]v1alpha1.GroupGrant{},
		},
	}}
}

func TestRestrictedFromItsCreation(t *testing.T) {
	type acl = v1alpha1.TemplateACL
	labels := map[string]string{"audience": "few"}
	stories := map[string]ct.Story{
		"TakesOver": {Reason: "The list of a template that was made closed is no one else's.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			list := e.Apply(accessList())
			e.Ready(withTest())
			e.Equal("closed after its test", true, e.Fake.Hidden("starter"))
			e.ExpectRest(list)
			e.Equal("users", 1, len(ct.Get(e.Admin.TemplateACL(e.Context(), templates(e)[0].ID))(e).Users))
		}},
		"NoLicence": {Reason: "It could be neither closed later, nor opened to those who are listed.", Run: func(e *ct.Env) {
			e.Apply(accessList())
			cr := e.Apply(ct.Template("starter"))
			e.Expect(cr, v1alpha1.ReasonNotEntitled, "TemplateACL team/starter")
			e.Equal("templates", 0, len(templates(e)))
			e.Fake.SeedLicense()
			e.ExpectRest(cr)
			e.Equal("closed", true, e.Fake.Hidden("starter"))
		}},
	}
	for namespace, closed := range map[string]bool{"served": true, "stranger": false} {
		stories["ClusterProviderConfig/"+namespace] = ct.Story{Reason: "Only a namespace that it lists has a say.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			config := &v1alpha1.ClusterProviderConfig{}
			config.Name = "default"
			config.Spec.URL, config.Spec.Namespaces = "http://coder.invalid", []string{ct.Namespace, "served"}
			config.Spec.TokenSecretRef.Namespace, config.Spec.TokenSecretRef.Name = ct.Namespace, ct.Config
			e.Must(e.Kube.Create(e.Context(), config))
			list, cr := accessList(), ct.Template("starter")
			list.Namespace = namespace
			list.SetProviderConfigReference(nil)
			cr.SetProviderConfigReference(nil)
			e.Apply(list)
			e.Ready(cr)
			e.Equal("closed", closed, e.Fake.Hidden("starter"))
		}}
	}
	for name, tc := range map[string]struct {
		change func(*acl)
		closed bool
	}{
		"ByName":    {func(*acl) {}, true},
		"OnlyUsers": {func(a *acl) { a.Spec.ForProvider.Groups = nil }, true},
		"ByReference": {func(a *acl) {
			a.Spec.ForProvider.Template, a.Spec.ForProvider.TemplateRef = "", &v1alpha1.Reference{Name: "starter"}
		}, true},
		"BySelector": {func(a *acl) {
			a.Spec.ForProvider.Template, a.Spec.ForProvider.TemplateSelector = "", &v1alpha1.Selector{MatchLabels: labels}
		}, true},
		"ListsEveryone":       {func(a *acl) { a.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{{Group: "Everyone", Role: "use"}} }, false},
		"AnotherTemplate":     {func(a *acl) { a.Spec.ForProvider.Template = "other" }, false},
		"AnotherOrganization": {func(a *acl) { a.Spec.ForProvider.Organization = "other" }, false},
		"AnotherTenant":       {func(a *acl) { a.Namespace = "other" }, false},
		"OnlyObserves":        {func(a *acl) { a.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve) }, false},
	} {
		stories[name] = ct.Story{Reason: "The TemplateACL has yet to act.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			e.Fake.SeedOrganization("other")
			list, cr := accessList(), ct.Template("starter")
			tc.change(list)
			e.Apply(list)
			cr.Labels = labels
			e.Ready(cr)
			e.Equal("closed", tc.closed, e.Fake.Hidden("starter"))
		}}
	}
	ct.Run(t, func(t testing.TB) *ct.Env { return ct.New(t, template.Kind, templateacl.Kind) }, stories)
}
