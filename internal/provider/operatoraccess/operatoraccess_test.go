package operatoraccess_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/operatoraccess"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	day           = 24 * time.Hour
	suppliedToken = "suppliedid-0123456789"
)

func newEnv(t testing.TB) *ct.Env { return ct.NewEmpty(t, operatoraccess.Kind) }

func token(e *ct.Env) string { return e.Stored(ct.Config, v1alpha1.KeyToken) }

func tokens(e *ct.Env) []codersdk.APIKeyWithOwner {
	return ct.Get(e.Admin.As(token(e)).Tokens(e.Context(), codersdk.Me, codersdk.TokensFilter{}))(e)
}

func revoke(e *ct.Env) {
	e.Must(e.Admin.As(token(e)).DeleteAPIKey(e.Context(), codersdk.Me, tokens(e)[0].ID))
}

func ready(e *ct.Env) *v1alpha1.OperatorAccess {
	cr := ct.OperatorAccess()
	e.Ready(cr)
	return cr
}

// supplied applies an OperatorAccess for a Coder that someone else has set up.
func supplied(e *ct.Env, values map[string]string) *v1alpha1.OperatorAccess {
	e.Fake.SeedOwner(suppliedToken)
	if values != nil {
		e.PutSecret("supplied", values)
	}
	cr := ct.OperatorAccess()
	cr.Spec.ForProvider.CredentialsSecretRef = &v1alpha1.Reference{Name: "supplied"}
	e.Apply(cr)
	return cr
}

// loseSecret deletes an operator's Secret, and gives it the token of another owner.
func loseSecret(e *ct.Env, cr *v1alpha1.OperatorAccess) reconciler.Managed {
	e.DeleteSecret(ct.Config)
	e.Fake.SeedOwner(suppliedToken)
	e.PutSecret("supplied", map[string]string{v1alpha1.KeyToken: suppliedToken})
	cr.Spec.ForProvider.CredentialsSecretRef = &v1alpha1.Reference{Name: "supplied"}
	return e.Apply(cr)
}

// former checks the account that an OperatorAccess made: its roles, its tokens and its status.
func former(want ...any) func(*ct.Env) {
	return func(e *ct.Env) {
		owner := e.Admin.As(suppliedToken)
		u := ct.Get(owner.User(e.Context(), operatoraccess.Username))(e)
		keys := ct.Get(owner.Tokens(e.Context(), operatoraccess.Username, codersdk.TokensFilter{}))(e)
		e.Equal("the former operator", want, []any{len(u.Roles), len(keys), u.Status})
	}
}

func oneOperator(e *ct.Env) {
	e.Equal("users", 1, ct.Get(e.Admin.As(token(e)).Users(e.Context(), codersdk.UsersRequest{}))(e).Count)
	e.Equal("tokens", 1, len(tokens(e)))
	e.SignIn(ct.Config)
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"FirstUser": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(ct.OperatorAccess()) },
			Assert:  oneOperator,
		},
		"Renewal": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.Advance(4 * day); return cr },
			Assert: func(e *ct.Env) {
				oneOperator(e)
				e.Equal("the token is new", true, tokens(e)[0].ExpiresAt.After(e.Now().Add(6*day)))
			},
		},
		"Revoked": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); revoke(e); return cr },
			Assert:  oneOperator,
		},
		"SecretLost": {
			Arrange: func(e *ct.Env) reconciler.Managed { return loseSecret(e, ready(e)) },
			Assert:  former(0, 0, codersdk.UserStatusSuspended),
		},
		"SuppliedToken": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				return supplied(e, map[string]string{v1alpha1.KeyToken: suppliedToken})
			},
			Assert: func(e *ct.Env) {
				e.Equal("tokens, the supplied one and ours", 2, len(tokens(e)))
				ct.Get(e.Admin.As(suppliedToken).User(e.Context(), codersdk.Me))(e)
			},
		},
	})
}

func TestOperatorAccess(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Status": {Reason: "The status tells the function what Coder is and may do.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			e.Fake.Configure(func(s *codertest.Settings) {
				s.MaxTokenLifetime, s.LicenseErrors = time.Hour, []string{"Too many users."}
			})
			got := ready(e).Status.AtProvider
			e.Equal("status", v1alpha1.OperatorAccessObservation{
				Username:       operatoraccess.Username,
				TokenExpiresAt: new(metav1.NewTime(tokens(e)[0].CreatedAt.Add(time.Hour).Truncate(time.Second))),
				TokenPrefix:    tokens(e)[0].TokenName[:len("coderplane-0123456789-")],
				Version:        e.Version,
				LicenseErrors:  []string{"Too many users."},
				Features: []string{
					"access_control", "advanced_template_scheduling", "control_shared_ports", "external_provisioner_daemons",
					"high_availability", "multiple_organizations", "template_rbac", "user_role_management", "workspace_proxy",
				},
			}, got)
		}},
		"RenewalKeepsReady": {
			Reason: "The old token works until its successor has been read back, and Ready doesn't flap.",
			Run: func(e *ct.Env) {
				cr, old := ready(e), token(e)
				e.Advance(4 * day)
				ct.Get(e.Reconcile(cr))(e)
				e.Reload(cr)
				e.Equal("Ready", xpv2.ReasonAvailable, cr.GetCondition(xpv2.TypeReady).Reason)
				e.Equal("the token is new", true, token(e) != old)
				ct.Get(e.Admin.As(old).User(e.Context(), codersdk.Me))(e)
			},
		},
		"DatabaseDown": {Reason: "A token that Coder can't look up is not a refused one.", Run: func(e *ct.Env) {
			cr, old := ready(e), token(e)
			e.Fake.Configure(func(s *codertest.Settings) { s.DatabaseDown = true })
			e.Expect(cr, v1alpha1.ReasonFailed)
			e.Equal("sign-ins, and the token", []any{1, old}, []any{e.Count(http.MethodPost, "/login"), token(e)})
		}},
		"Expired": {Reason: "A token that ran out while the provider was down is made anew.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Advance(30 * day)
			e.ExpectRest(cr)
			oneOperator(e)
		}},
		"DeleteAndApply": {
			Reason: "The user and the Secret outlive the resource, and its successor takes them back.",
			Run: func(e *ct.Env) {
				cr, old := ready(e), token(e)
				e.Down = true
				e.Delete(cr)
				e.Expect(cr, ct.Gone)
				e.Down = false
				ready(e)
				e.Equal("token", old, token(e))
			},
		},
		"EmptyDatabase": {Reason: "Stored credentials set up a new database.", Run: func(e *ct.Env) {
			cr, password := ready(e), e.Stored(ct.Config, v1alpha1.KeyPassword)
			e.ResetCoder()
			e.ExpectRest(cr)
			e.Equal("password", password, e.Stored(ct.Config, v1alpha1.KeyPassword))
			oneOperator(e)
		}},
		"SecretTaken": {
			Reason: "Someone else's Secret is left alone, and no user is made without a stored password.",
			Run: func(e *ct.Env) {
				e.PutSecret(ct.Config, map[string]string{"theirs": "their-value"})
				before := e.Secret(ct.Config)
				e.Expect(e.Apply(ct.OperatorAccess()), v1alpha1.ReasonNameTaken, ct.Config)
				e.Equal("the Secret", before, e.Secret(ct.Config))
				e.Equal("Coder is set up", false, ct.Get(e.Admin.HasFirstUser(e.Context()))(e))
			},
		},
		"SecretOwner": {Reason: "The Secret's owner follows the spec, even while Coder is down.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Down = true
			cr.Spec.ForProvider.SecretOwner = &v1alpha1.SecretOwner{
				APIVersion: "postgresql.cnpg.io/v1",
				Kind:       "Cluster",
				Name:       "db",
				UID:        "1",
			}
			e.Expect(e.Apply(cr), v1alpha1.ReasonUnreachable)
			e.Equal(
				"owners",
				[]metav1.OwnerReference{{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster", Name: "db", UID: "1"}},
				e.Secret(ct.Config).OwnerReferences,
			)
			cr.Spec.ForProvider.SecretOwner = nil
			e.Settle(e.Apply(cr))
			e.Equal("owners", 0, len(e.Secret(ct.Config).OwnerReferences))
		}},
		"OwnerExists": {Reason: "The condition asks for credentials, and no Secret is written.", Run: func(e *ct.Env) {
			e.Fake.SeedOwner(suppliedToken)
			e.Expect(e.Apply(ct.OperatorAccess()), v1alpha1.ReasonOwnerExists, "credentialsSecretRef")
			e.Equal("the Secret exists", false, e.Secret(ct.Config).Exists())
		}},
		"SuppliedPassword": {Reason: "A person's password is used once, not copied, and may then go.", Run: func(e *ct.Env) {
			cr := supplied(e, nil)
			e.Expect(cr, v1alpha1.ReasonCredentialsMissing, `"supplied"`)
			e.PutSecret(
				"supplied",
				map[string]string{
					v1alpha1.KeyToken:    "dead-token",
					v1alpha1.KeyEmail:    codertest.OwnerEmail,
					v1alpha1.KeyPassword: "wrong-guess",
				},
			)
			e.Expect(cr, v1alpha1.ReasonCredentialsRefused, `"supplied"`)
			e.PutSecret("supplied", map[string]string{v1alpha1.KeyPassword: codertest.OwnerPassword + "\n"})
			e.Expect(cr, ct.Available)
			stored := e.Secret(ct.Config).Data
			maps.DeleteFunc(stored, func(_ string, value []byte) bool { return len(value) == 0 })
			e.Equal("the keys with a value", []string{"email", "token", "username"}, slices.Sorted(maps.Keys(stored)))
			e.DeleteSecret("supplied")
			e.Advance(4 * day)
			e.ExpectRest(cr)
		}},
		"SharedCoder": {
			Reason: "An operator that starts from another's Secret keeps the password, and neither revokes the other's token.",
			Run: func(e *ct.Env) {
				source, clone := ready(e), ct.OperatorAccess()
				old := token(e)
				clone.Name, clone.Spec.ForProvider = "clone", v1alpha1.OperatorAccessParameters{
					SecretName:           "clone",
					CredentialsSecretRef: &v1alpha1.Reference{Name: ct.Config},
				}
				e.Ready(clone)
				e.ExpectRest(source)
				e.ExpectRest(clone)
				e.SignIn("clone")
				e.Equal("the source's token, and the number of tokens", []any{old, 2}, []any{token(e), len(tokens(e))})

				e.ExpectRest(loseSecret(e, source))
				former(1, 1, codersdk.UserStatusActive)(e)
				e.ExpectRest(clone)
			},
		},
		"LongSuspension": {
			Reason: "Once Coder allows a longer life, the token has it at once, and so outlasts years with passwords off.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				e.Fake.Configure(func(s *codertest.Settings) {
					s.DisablePasswordAuth = true
					s.MaxTokenLifetime = 876600 * time.Hour
				})
				e.ExpectRest(cr)
				e.Advance(10 * 365 * day)
				e.ExpectRest(cr)

				replaced := token(e)
				e.Advance(4 * day)
				e.ExpectRest(cr)
				e.Equal("a token works for more than 3.5 days while Coder runs", false, e.Accepts(replaced))
			},
		},
		"LockedOut": {
			Reason: "With passwords off a live token is renewed, and a dead one waits for them.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				e.Fake.Configure(func(s *codertest.Settings) { s.DisablePasswordAuth = true })
				e.Advance(4 * day)
				e.ExpectRest(cr)
				revoke(e)
				e.Expect(cr, v1alpha1.ReasonLockedOut)
				e.Fake.Configure(func(s *codertest.Settings) { s.DisablePasswordAuth = false })
				e.ExpectRest(cr)
			},
		},
	})
}
