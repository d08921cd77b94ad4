//go:build realcoder

package provider_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// TestReal shares one server between its parts, since a start takes many seconds.
func TestReal(t *testing.T) {
	server := startCoder(t)
	e := ct.NewReal(t, server.url, provider.Kinds...)
	t.Logf("Coder is %s, and its enterprise build: %t", e.Version, e.Enterprise())
	operator := ct.OperatorAccess()
	e.Ready(operator)
	token := func() string { return e.Stored(ct.Config, v1alpha1.KeyToken) }

	// The parts also share its rate limits, so a fixed order makes one run like the next.
	for _, part := range []struct {
		name string
		run  func(*ct.Env)
	}{
		{"User", realUser},
		{"Template", realTemplate},
		{"Variables", realVariables},
		{"Settings", realSettings},
		{"Rehearsal", realRehearsal},
		{"TestRun", realTestRun},
		{"Existing", realExisting},
		{"Workspace", realWorkspace},
		{"Push", realPush},
		{"Token", realToken},
		{"LicensedKinds", realLicensedKinds},
		{"RefusedLicense", realRefusedLicense},
		{"SuppliedCredentials", realSuppliedCredentials},
	} {
		t.Run(part.name, func(t *testing.T) {
			e := ct.NewReal(t, server.url, provider.Kinds...)
			e.UseToken(token())
			part.run(e)
		})
	}

	t.Run("UnreadableUser", func(t *testing.T) {
		e := ct.NewReal(t, server.url, provider.Kinds...)
		e.UseToken(token())
		user := ct.User("unreadable")
		e.Ready(user)
		id := user.Status.AtProvider.ID
		user.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)

		// Coder answers a failed query as it does a missing user.
		server.sql("ALTER TABLE users RENAME avatar_url TO broken")
		defer server.sql("ALTER TABLE users RENAME broken TO avatar_url")
		e.Expect(e.Apply(user), v1alpha1.ReasonFailed)
		e.Equal("the ID in the status", id, user.Status.AtProvider.ID)
	})

	ctx := t.Context()
	tokens := func() []codersdk.APIKeyWithOwner {
		return ct.Get(e.Admin.As(token()).Tokens(ctx, codersdk.Me, codersdk.TokensFilter{}))(e)
	}
	revoke := func() { e.Must(e.Admin.As(token()).DeleteAPIKey(ctx, codersdk.Me, tokens()[0].ID)) }
	e.ExpectRest(operator)
	e.Equal("Coder's version", ct.Get(e.Admin.BuildInfo(ctx))(e).Version, operator.Status.AtProvider.Version)

	// The server's clock stays, so each token looks old: one reconcile renews, and the next at the true time revokes.
	first := token()
	e.Advance(4 * 24 * time.Hour)
	ct.Get(e.Reconcile(operator))(e)
	e.Advance(-4 * 24 * time.Hour)
	e.Expect(operator, ct.Available)
	_, err := e.Admin.As(first).User(ctx, codersdk.Me)
	e.Equal("the replaced token", coder.Unauthorized, coder.RefusalOf(err))
	e.Equal("tokens after a renewal", 1, len(tokens()))

	revoke()
	e.Expect(operator, ct.Available)
	e.Equal("tokens after a revocation", 1, len(tokens()))

	server.start("CODER_DISABLE_PASSWORD_AUTH=true")
	e.Expect(operator, ct.Available)
	e.Expect(e.Apply(ct.User("late")), v1alpha1.ReasonInvalid, "disabled")
	revoke()
	e.Expect(operator, v1alpha1.ReasonLockedOut)

	server.start("CODER_MAX_ADMIN_TOKEN_LIFETIME=2h")
	e.Expect(operator, ct.Available)
	e.Equal("the token's life under a lower limit", int64(7200), tokens()[0].LifetimeSeconds)

	// This is how a control plane runs Coder when passwords are off.
	server.start("CODER_DISABLE_PASSWORD_AUTH=true", "CODER_MAX_ADMIN_TOKEN_LIFETIME=876600h")
	e.ExpectRest(operator)
	beforeSuspension := token()
	server.stop()
	server.sql("UPDATE api_keys SET created_at = created_at - interval '1 year', expires_at = expires_at - interval '1 year'")
	server.start("CODER_DISABLE_PASSWORD_AUTH=true", "CODER_MAX_ADMIN_TOKEN_LIFETIME=876600h")
	e.ExpectRest(operator)
	e.Equal("the old token works after a year's suspension and a renewal", false, e.Accepts(beforeSuspension))

	server.sql("ALTER TABLE api_keys RENAME TO away")
	e.Expect(operator, v1alpha1.ReasonFailed)
	server.sql("ALTER TABLE away RENAME TO api_keys")

	server.stop()
	e.Expect(operator, v1alpha1.ReasonUnreachable)
}

func realUser(e *ct.Env) {
	ctx, admin := e.Context(), ct.User("admin")
	admin.Spec.ForProvider.Email = "admin+coder@example.com"
	e.ExpectRest(e.Apply(admin))
	e.Equal("the Secret in the status", ct.PasswordSecret, admin.Status.AtProvider.PasswordSecretName)

	change := codersdk.UpdateUserPasswordRequest{
		OldPassword: e.Stored(ct.PasswordSecret, v1alpha1.KeyPassword),
		Password:    "chosen-by-the-person-1739",
	}
	e.Must(e.Admin.As(e.SignIn(ct.PasswordSecret)).UpdateUserPassword(ctx, codersdk.Me, change))
	e.ExpectRest(admin)
	ct.Get(e.Admin.LoginWithPassword(
		ctx,
		codersdk.LoginWithPasswordRequest{Email: admin.Spec.ForProvider.Email, Password: change.Password},
	))(e)

	id, spec := admin.Status.AtProvider.ID, &admin.Spec.ForProvider
	spec.Username, spec.Name, spec.Roles, spec.Suspended = "former-admin", "Former Admin", &[]string{}, new(true)
	e.ExpectRest(e.Apply(admin))
	got := ct.Get(e.Admin.User(ctx, "former-admin"))(e)
	e.Equal(
		"the edited account",
		[]any{id, "Former Admin", 0, codersdk.UserStatusSuspended},
		[]any{got.ID.String(), got.Name, len(got.Roles), got.Status},
	)

	other := ct.User("other")
	other.Spec.ForProvider.Username = "former-admin"
	e.Expect(e.Apply(other), v1alpha1.ReasonNameTaken)
	other.Spec.ForProvider = v1alpha1.UserParameters{
		Username:  "other",
		Email:     "other@example.com",
		LoginType: v1alpha1.LoginGitHub,
		Roles:     &[]string{"no-such-role"},
	}
	e.Expect(e.Apply(other), v1alpha1.ReasonInvalid, "no-such-role")

	spec.Email, spec.Roles = "moved@example.com", &[]string{codersdk.RoleAuditor}
	e.Expect(e.Apply(admin), v1alpha1.ReasonInvalid, "admin+coder@example.com")
	e.Equal("roles under another address", *spec.Roles, admin.Status.AtProvider.Roles)

	// Coder still answers for the ID of a deleted account.
	e.Must(e.Admin.DeleteUser(ctx, got.ID))
	e.ExpectRest(admin)
	e.Equal("the account is new", true, admin.Status.AtProvider.ID != id)

	e.Delete(admin)
	e.Expect(admin, ct.Gone)
	absent := ct.User("former-admin")
	absent.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)
	e.Expect(e.Apply(absent), v1alpha1.ReasonNotFound)
}

func realSuppliedCredentials(e *ct.Env) {
	e.Ready(ct.User("founder"))
	second := ct.OperatorAccess()
	second.Spec.ForProvider.SecretName = "second"
	e.Expect(e.Apply(second), v1alpha1.ReasonOwnerExists)
	second.Spec.ForProvider.CredentialsSecretRef = &v1alpha1.Reference{Name: ct.PasswordSecret}
	e.Ready(second)
	e.DeleteSecret(ct.PasswordSecret)
	e.ExpectRest(second)
	e.Equal("the operator", "founder", second.Status.AtProvider.Username)

	lost := e.Stored("second", v1alpha1.KeyToken)
	e.DeleteSecret("second")
	second.Spec.ForProvider.CredentialsSecretRef.Name = ct.Config
	e.ExpectRest(e.Apply(second))
	_, err := e.Admin.As(lost).User(e.Context(), codersdk.Me)
	e.Equal("the token of a lost Secret", coder.Unauthorized, coder.RefusalOf(err))

	// It now shares the first operator's account, whose tokens are counted later.
	id, _, _ := strings.Cut(e.Stored("second", v1alpha1.KeyToken), "-")
	e.Must(e.Admin.DeleteAPIKey(e.Context(), codersdk.Me, id))
}

func realTemplate(e *ct.Env) {
	ctx, tpl := e.Context(), ct.Template("starter")
	spec := &tpl.Spec.ForProvider
	e.PutSecret("greeting", map[string]string{v1alpha1.KeyValue: "a-secret-greeting"})
	spec.Variables = []v1alpha1.TemplateVariable{
		{Name: "greeting", SecretRef: &v1alpha1.SecretKeyReference{Name: "greeting"}},
	}
	spec.Files = map[string]string{
		"main.tf":           ct.MainTF + `module "m" { source = "./modules/m" }`,
		"modules/m/main.tf": `output "o" { value = 1 }`,
	}
	spec.DefaultTTL = "8h"
	spec.SkipRehearsal = true // Its builds would change the template's statistics, which are compared below.

	// Losing the status loses the only reference to the first version, which has no template yet.
	ct.Get(e.Reconcile(e.Apply(tpl)))(e)
	e.Equal("versions made before the loss", 1, e.Count(http.MethodPost, "/templateversions"))
	e.Reload(tpl)
	tpl.Status = v1alpha1.TemplateStatus{}
	e.Must(e.Kube.Status().Update(ctx, tpl))
	e.ExpectRest(tpl)
	e.Equal("versions made", 1, e.Count(http.MethodPost, "/templateversions"))
	id, good := uuid.MustParse(tpl.Status.AtProvider.ID), tpl.Status.AtProvider.ActiveVersionID

	workspace := ct.Get(
		e.Admin.CreateUserWorkspace(ctx, codersdk.Me, codersdk.CreateWorkspaceRequest{TemplateID: id, Name: "work"}),
	)(e)
	awaitBuild(e, workspace.LatestBuild.ID)

	for text, word := range map[string]string{
		`resource "terraform_data" "x" { nonsense = 1 }`: "nonsense",
		`resource "terraform_data" {`:                    "main.tf",
	} {
		spec.Files = map[string]string{"main.tf": ct.MainTF + text}
		e.Expect(e.Apply(tpl), v1alpha1.ReasonImportFailed, word)
		e.Log(tpl.GetCondition(xpv2.TypeReady).Message)
		e.Equal("the active version after a broken edit", good, ct.Get(e.Admin.Template(ctx, id))(e).ActiveVersionID.String())
	}
	spec.Files, spec.ProvisionerTags = map[string]string{"main.tf": ct.MainTF}, map[string]string{"site": "nowhere"}
	e.Expect(e.Apply(tpl), v1alpha1.ReasonNoProvisioner, "site=nowhere")

	before := ct.Get(e.Admin.Template(ctx, id))(e)
	spec.ProvisionerTags, spec.Name, spec.DisplayName = nil, "renamed", "Renamed"
	e.ExpectRest(e.Apply(tpl))
	after := ct.Get(e.Admin.Template(ctx, id))(e)
	e.Equal("a new version is active", true, after.ActiveVersionID.String() != good)
	before.Name, before.DisplayName = "renamed", "Renamed"
	before.ActiveVersionID, before.UpdatedAt = after.ActiveVersionID, after.UpdatedAt
	e.Equal("the settings", before, after)

	e.Delete(tpl)
	e.Expect(tpl, v1alpha1.ReasonInUse)
	awaitBuild(
		e,
		ct.Get(e.Admin.CreateWorkspaceBuild(
			ctx,
			workspace.ID,
			codersdk.CreateWorkspaceBuildRequest{Transition: codersdk.WorkspaceTransitionDelete},
		))(e).ID,
	)
	e.Expect(tpl, ct.Gone)

	// The deleted template's version has the same name, and can't be used again.
	again := ct.Template("starter")
	again.Spec.ForProvider = *spec
	e.Ready(again)
}

func awaitBuild(e *ct.Env, id uuid.UUID) {
	e.Helper()
	var build codersdk.WorkspaceBuild
	e.Must(
		wait.PollUntilContextTimeout(
			e.Context(),
			250*time.Millisecond,
			2*time.Minute,
			true,
			func(ctx context.Context) (done bool, err error) {
				build, err = e.Admin.WorkspaceBuild(ctx, id)
				return !build.Job.Status.Active(), err
			},
		),
	)
	e.Equal("the build "+build.Job.Error, codersdk.ProvisionerJobSucceeded, build.Job.Status)
}

func BenchmarkRealUsers(b *testing.B) { manyUsers(b, startCoder(b).url) }
