//go:build realcoder

package provider_test

import (
	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// realExisting has other resources observe, import and delete an account and a template that were left in Coder.
func realExisting(e *ct.Env) {
	user, template := ct.User("left"), ct.Template("left")
	user.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: ct.ConnectionSecret}
	e.ExpectRest(e.Apply(user))
	e.SignIn(ct.ConnectionSecret)
	e.Ready(template)

	u, t := ct.User("left"), ct.Template("left")
	u.Spec.ForProvider, t.Spec.ForProvider.Files = v1alpha1.UserParameters{Username: "left"}, nil
	heirs := map[reconciler.Managed]string{u: user.Status.AtProvider.ID, t: template.Status.AtProvider.ID}
	for mg, id := range heirs {
		mg.SetName("heir")
		mg.SetManagementPolicies(xpv2.ManagementPolicies{xpv2.ManagementActionObserve})
		e.ExpectRest(e.Apply(mg))
		meta.SetExternalName(mg, uuid.NewString())
		e.Expect(e.Apply(mg), v1alpha1.ReasonNotFound)
		meta.SetExternalName(mg, id)
		e.ExpectRest(e.Apply(mg))
	}
	e.Equal("the observed template", &v1alpha1.ObservedTemplate{Name: "left", Organization: "coder"}, t.Status.AtProvider.Observed)

	u.Spec, t.Spec = ct.User("imported").Spec, ct.Template("imported").Spec
	u.Spec.ForProvider.Email = user.Spec.ForProvider.Email
	e.ExpectRest(e.Apply(u))
	e.ExpectRest(e.Apply(t))
	e.Equal("the account's name", "imported", ct.Get(e.Admin.User(e.Context(), heirs[u]))(e).Username)
	e.Equal("the template's name", "imported", ct.Get(e.Admin.Template(e.Context(), uuid.MustParse(heirs[t])))(e).Name)
	for mg := range heirs {
		e.Delete(mg)
		e.Expect(mg, ct.Gone)
	}
	left := ct.Get(e.Admin.Users(e.Context(), codersdk.UsersRequest{Search: user.Spec.ForProvider.Email}))(e)
	e.Equal("accounts", 0, left.Count)
}
