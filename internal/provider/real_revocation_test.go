//go:build realcoder

package provider_test

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// TestRealRevocation takes access away while the server is stopped, and then starts it again on the same database.
func TestRealRevocation(t *testing.T) {
	server := startCoder(t)
	e := ct.NewReal(t, server.url, provider.Kinds...)
	ctx := t.Context()
	e.Ready(ct.OperatorAccess())
	e.Admin = e.Admin.As(e.Stored(ct.Config, v1alpha1.KeyToken))

	owner := func(name string) *v1alpha1.User {
		cr := ct.User(name)
		cr.Spec.ForProvider.GeneratedPasswordSecretName = name
		e.Ready(cr)
		return cr
	}
	ci, developer, former := owner("ci"), owner("developer"), owner("former")
	token := ct.Token("former")
	e.Ready(token)
	ownersToken := e.StoredToken()

	template := ct.Template("starter")
	e.Ready(template)
	work := codersdk.CreateWorkspaceRequest{TemplateID: uuid.MustParse(template.Status.AtProvider.ID), Name: "work"}
	awaitBuild(e, ct.Get(e.Admin.CreateUserWorkspace(ctx, "developer", work))(e).LatestBuild.ID)

	passwordWorks := func(name string) bool {
		login := codersdk.LoginWithPasswordRequest{Email: name + "@example.com", Password: e.Stored(name, v1alpha1.KeyPassword)}
		_, err := e.Admin.As("").LoginWithPassword(ctx, login)
		if coder.Is(err, coder.Unauthorized) {
			return false
		}
		e.Must(err)
		return true
	}
	expectAccess := func(want bool) {
		t.Helper()
		e.Equal("an owner's token works", want, e.Accepts(ownersToken))
		e.Equal("a user's password works", want, passwordWorks("ci"))
		e.Equal("the password of a user with a workspace works", want, passwordWorks("developer"))
		e.Equal("an account that stays is an owner", want, coder.HasRole(ct.Get(e.Admin.User(ctx, "former"))(e), codersdk.RoleOwner))
	}

	server.stop()
	former.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)
	former.Spec.ForProvider.Roles = &[]string{}
	deleted := []reconciler.Managed{token, ci, developer, e.Apply(former)}
	for _, mg := range deleted {
		e.Delete(mg)
	}
	e.Advance(ct.DeletionTimeout)
	for _, mg := range deleted {
		e.Expect(mg, ct.Gone)
	}

	server.start()
	expectAccess(true)
	for _, mg := range deleted {
		e.Expect(mg, ct.Gone)
	}
	expectAccess(false)
	e.Equal("revocations that are left", 0, len(e.Revocations()))
}
