package token_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/token"
	"github.com/coderplane/coderplane/internal/provider/user"
)

const (
	halfLife = 84 * time.Hour
	overlap  = time.Hour
)

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, token.Kind, user.Kind)
	addUser(e, "ci")
	addUser(e, "other")
	return e
}

func addUser(e *ct.Env, name string) {
	ct.Get(e.Admin.CreateUserWithOrgs(e.Context(), codersdk.CreateUserRequestWithOrgs{
		Username: name, Email: name + "@example.com", UserLoginType: codersdk.LoginTypeGithub,
		OrganizationIDs: []uuid.UUID{uuid.Nil},
	}))(e)
}

func ready(e *ct.Env) *v1alpha1.Token {
	cr := ct.Token("ci")
	e.Ready(cr)
	return cr
}

// renewed returns a resource in an overlap, and the token that it has replaced.
func renewed(e *ct.Env) (cr *v1alpha1.Token, old string) {
	cr, old = ready(e), e.StoredToken()
	e.Advance(halfLife)
	e.Expect(cr, ct.Available)
	return cr, old
}

// tokens returns all but the provider's own.
func tokens(e *ct.Env) []codersdk.APIKeyWithOwner {
	filter := codersdk.TokensFilter{IncludeAll: true, IncludeExpired: true}
	return slices.DeleteFunc(ct.Get(e.Admin.Tokens(e.Context(), codersdk.Me, filter))(e),
		func(t codersdk.APIKeyWithOwner) bool { return strings.HasPrefix(t.TokenName, "seeded-") })
}

func id(value string) string { return strings.Split(value, "-")[0] }

func theirs(e *ct.Env) string {
	req := codersdk.CreateTokenRequest{TokenName: "by-hand", Lifetime: 24 * time.Hour}
	return ct.Get(e.Admin.CreateToken(e.Context(), "ci", req))(e).Key
}

// holds checks that the stored token works, and which users the tokens in Coder have.
func holds(users ...string) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Helper()
		var got []string
		for _, t := range tokens(e) {
			got = append(got, t.Username)
		}
		e.Equal("the users of the tokens", users, got)
		e.Equal("the stored token works", true, e.Accepts(e.StoredToken()))
	}
}

// replaces checks that a resource stores a new token, and revokes the old one after the overlap and no sooner.
func replaces(e *ct.Env, cr *v1alpha1.Token, old string) {
	e.Helper()
	e.Expect(cr, ct.Available)
	e.Equal("the token is new", true, e.StoredToken() != old)
	e.Equal("the ID in the status", id(e.StoredToken()), cr.Status.AtProvider.ID)
	e.Advance(overlap - 2*ct.Poll)
	e.ExpectRest(cr)
	e.Equal("the old token works in the overlap", true, e.Accepts(old))
	e.Advance(ct.Poll)
	e.ExpectRest(cr)
	e.Equal("the old token works after the overlap", false, e.Accepts(old))
	e.Equal("the new token works", true, e.Accepts(e.StoredToken()))
}

func TestFaults(t *testing.T) {
	var old string
	overlaps := func(users ...string) func(*ct.Env) {
		return func(e *ct.Env) {
			holds(users...)(e)
			e.Equal("the old token works in the overlap", true, e.Accepts(old))
			e.Advance(overlap)
			e.Expect(ct.Token(""), ct.Available)
			e.Equal("the old token works after the overlap", false, e.Accepts(old))
		}
	}
	after := func(change func(*ct.Env, *v1alpha1.Token)) func(*ct.Env) reconciler.Managed {
		return func(e *ct.Env) reconciler.Managed {
			cr := ready(e)
			old = e.StoredToken()
			change(e, cr)
			return cr
		}
	}
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(ct.Token("ci")) }, Assert: holds("ci")},
		"Renew": {
			Arrange: after(func(e *ct.Env, _ *v1alpha1.Token) { e.Advance(halfLife) }),
			Assert:  overlaps("ci", "ci"),
		},
		"Lost": {
			Arrange: after(func(e *ct.Env, _ *v1alpha1.Token) { e.DeleteSecret(ct.ConnectionSecret) }),
			Assert:  overlaps("ci", "ci"),
		},
		"Move": {
			Arrange: after(func(e *ct.Env, cr *v1alpha1.Token) { cr.Spec.ForProvider.User = "other"; e.Apply(cr) }),
			Assert:  overlaps("ci", "other"),
		},
		"Revoked": {
			Arrange: after(func(e *ct.Env, _ *v1alpha1.Token) { e.Must(e.Admin.DeleteAPIKey(e.Context(), "ci", id(old))) }),
			Assert:  holds("ci"),
		},
		"OverlapEnds": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr, _ := renewed(e); e.Advance(overlap); return cr },
			Assert:  holds("ci"),
		},
		"Delete": {
			Arrange: after(func(e *ct.Env, cr *v1alpha1.Token) {
				cr.Spec.ForProvider.User = "other"
				e.Ready(cr)
				e.Delete(cr)
			}),
			Want:   ct.Gone,
			Assert: func(e *ct.Env) { e.Equal("tokens", 0, len(tokens(e))) },
		},
	})
}

func TestRenewal(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Secret": {Reason: "The Secret is all that the coder command needs, and only jobs use it.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.ExpectRest(cr)
			e.Equal("the URL", e.Admin.URL.String(), e.Stored(ct.ConnectionSecret, "CODER_URL"))
			e.Equal("the last use", time.Time{}, tokens(e)[0].LastUsed)
			me := ct.Get(e.Admin.As(e.Stored(ct.ConnectionSecret, "CODER_SESSION_TOKEN")).User(e.Context(), codersdk.Me))(e)
			e.Equal("the user", []string{"ci", "ci"}, []string{me.Username, cr.Status.AtProvider.Username})

			config := &v1alpha1.ProviderConfig{ObjectMeta: ct.Meta(ct.Config)}
			e.Reload(config)
			config.Spec.URL = "http://moved.invalid"
			e.Must(e.Kube.Update(e.Context(), config))
			e.ExpectRest(cr)
			e.Equal("the new URL", config.Spec.URL, e.Stored(ct.ConnectionSecret, "CODER_URL"))
			holds("ci")(e)
		}},
		"InUse": {Reason: "On 2.30 a use moves the expiry, but not the renewal or the status.", Run: func(e *ct.Env) {
			cr, old := ready(e), e.StoredToken()
			before := cr.Status.AtProvider.DeepCopy()
			e.Advance(halfLife - 2*ct.Poll)
			e.Accepts(old)
			e.ExpectRest(cr)
			e.Equal("the status", before, &cr.Status.AtProvider)
			e.Advance(ct.Poll)
			ct.Get(e.Reconcile(cr))(e)
			e.Reload(cr)
			e.Equal("Ready during a renewal", xpv2.ReasonAvailable, cr.GetCondition(xpv2.TypeReady).Reason)
			replaces(e, cr, old)
		}},
		"OnTime": {Reason: "Neither a renewal nor a revocation waits for a poll.", Run: func(e *ct.Env) {
			cr := ready(e)
			for _, wait := range []time.Duration{halfLife, overlap} {
				e.Advance(wait - 10*time.Second)
				e.Equal("it comes back in time", true, ct.Get(e.Reconcile(cr))(e).RequeueAfter <= 10*time.Second)
				e.Advance(10 * time.Second)
				e.Expect(cr, ct.Available)
			}
			holds("ci")(e)
		}},
		"Outage": {Reason: "An overlap starts with the successor, however late that is.", Run: func(e *ct.Env) {
			cr, old := ready(e), e.StoredToken()
			e.Down = true
			e.Advance(halfLife + 10*overlap)
			e.Expect(cr, v1alpha1.ReasonUnreachable)
			e.Down = false
			replaces(e, cr, old)
		}},
		"Expired": {Reason: "An expired token is replaced and removed, though 2.35 hides it.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Advance(3 * halfLife)
			e.Expect(cr, ct.Available)
			e.Advance(overlap)
			e.ExpectRest(cr)
			holds("ci")(e)
		}},
		"Overlap": {Reason: "A new overlap applies to a token that is in one.", Run: func(e *ct.Env) {
			cr, old := renewed(e)
			e.Equal("the replaced token", id(old), cr.Status.AtProvider.Replaced[0].ID)
			cr.Spec.ForProvider.Overlap = "5h"
			e.Advance(4 * time.Hour)
			e.ExpectRest(e.Apply(cr))
			holds("ci", "ci")(e)
			cr.Spec.ForProvider.Overlap = "0s"
			e.ExpectRest(e.Apply(cr))
			holds("ci")(e)
			e.Equal("replaced tokens", 0, len(cr.Status.AtProvider.Replaced))
		}},
	})
}

func TestSpec(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Edits": {Reason: "Each change of user, lifetime or scopes is a renewal.", Run: func(e *ct.Env) {
			cr := ready(e)
			for _, spec := range []v1alpha1.TokenParameters{
				{User: "other"},
				{User: "other", Lifetime: "720h"},
				{User: "other", Lifetime: "720h", Scopes: []string{"template:read", "file:*"}},
				{User: "other", Scopes: []string{"template:read", "file:*"}},
				{User: "other"},
			} {
				cr.Spec.ForProvider = spec
				e.Apply(cr)
				replaces(e, cr, e.StoredToken())
				holds("other")(e)
			}
		}},
		"Limit": {Reason: "The limit is that of the token's user, and only the default bends to it.", Run: func(e *ct.Env) {
			e.Fake.Configure(func(s *codertest.Settings) { s.MaxTokenLifetime = 8 * time.Hour })
			cr := ct.Token(codertest.OwnerUsername)
			e.ExpectRest(e.Apply(cr))
			e.Equal("the default lifetime", int64(8*3600), tokens(e)[0].LifetimeSeconds)
			cr.Spec.ForProvider.Lifetime = "9h"
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "lifetime is 9h", "8h0m0s")
			cr.Spec.ForProvider.User = "ci"
			e.ExpectRest(e.Apply(cr))
			e.Equal("a member's lifetime", int64(9*3600), tokens(e)[1].LifetimeSeconds)
		}},
		"Mistakes": {Reason: "A mistake costs no token, and keeps none past its overlap.", Run: func(e *ct.Env) {
			cr := ready(e)
			for word, spec := range map[string]v1alpha1.TokenParameters{
				`"typo"`:         {User: "typo"},
				"correct scopes": {User: "ci", Scopes: []string{"license:read"}},
			} {
				e.Advance(halfLife)
				e.Expect(cr, ct.Available)
				cr.Spec.ForProvider = spec
				e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, word)
				holds("ci", "ci")(e)
				e.Advance(overlap)
				e.Expect(cr, v1alpha1.ReasonInvalid, word)
				holds("ci")(e)
				cr.Spec.ForProvider = v1alpha1.TokenParameters{User: "ci"}
				e.Ready(cr)
			}
		}},
		"Suspended": {Reason: "A token that Coder refuses isn't ready, and a new one wouldn't help.", Run: func(e *ct.Env) {
			cr := ready(e)
			ct.Get(e.Admin.UpdateUserStatus(e.Context(), "ci", codersdk.UserStatusSuspended))(e)
			e.Expect(cr, v1alpha1.ReasonInvalid, "suspended")
			ct.Get(e.Admin.UpdateUserStatus(e.Context(), "ci", codersdk.UserStatusActive))(e)
			e.ExpectRest(cr)
			holds("ci")(e)
		}},
		"Reference": {Reason: "A Token waits for its User with no empty Secret, and outlasts it.", Run: func(e *ct.Env) {
			cr, bot := ct.Token(""), ct.User("bot")
			cr.Spec.ForProvider.UserRef = &v1alpha1.Reference{Name: "bot"}
			e.Expect(e.Apply(cr), v1alpha1.ReasonInputMissing, "userRef")
			e.Equal("the Secret exists", false, e.Secret(ct.ConnectionSecret).Exists())
			bot.Labels = map[string]string{"job": "ci"}
			e.Ready(bot)
			e.ExpectRest(cr)
			cr.Spec.ForProvider.UserRef, cr.Spec.ForProvider.UserSelector = nil, &v1alpha1.Selector{MatchLabels: bot.Labels}
			e.ExpectRest(e.Apply(cr))
			holds("bot")(e)

			bot.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.Delete(e.Apply(bot))
			e.Expect(bot, ct.Gone)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("tokens", 0, len(tokens(e)))
		}},
	})
}

func TestRepair(t *testing.T) {
	store := func(e *ct.Env, value string) {
		e.PutSecret(ct.ConnectionSecret, map[string]string{v1alpha1.KeyCoderSessionToken: value})
	}
	ct.Run(t, newEnv, map[string]ct.Story{
		"Damaged": {Reason: "A value with the right ID may still be wrong.", Run: func(e *ct.Env) {
			cr, old := ready(e), e.StoredToken()
			store(e, old+"x")
			replaces(e, cr, old)
		}},
		"RolledBack": {Reason: "A replaced token doesn't become current again.", Run: func(e *ct.Env) {
			cr, first := renewed(e)
			second := e.StoredToken()
			store(e, first)
			replaces(e, cr, second)
			e.Equal("the first token works", false, e.Accepts(first))
		}},
		"Emptied": {Reason: "Tokens don't pile up while something keeps deleting the Secret.", Run: func(e *ct.Env) {
			cr := ready(e)
			for range 12 {
				e.DeleteSecret(ct.ConnectionSecret)
				e.Expect(cr, ct.Available)
			}
			e.Equal("tokens, and those replaced", []int{9, 8}, []int{len(tokens(e)), len(cr.Status.AtProvider.Replaced)})
		}},
		"Forgotten": {Reason: "A resource that has lost its annotation and status keeps its token.", Run: func(e *ct.Env) {
			cr, _ := renewed(e)
			current := e.StoredToken()
			cr.Status = v1alpha1.TokenStatus{}
			e.Must(e.Kube.Status().Update(e.Context(), cr))
			cr.Annotations[v1alpha1.AnnotationTokens] = "{"
			e.ExpectRest(e.Apply(cr))
			e.Equal("the token", current, e.StoredToken())
			holds("ci")(e)
		}},
		"NewDatabase": {Reason: "A user whom Coder no longer knows is forgotten.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.ResetCoder()
			e.Fake.SeedOwner(e.Admin.SessionToken())
			addUser(e, "ci")
			e.ExpectRest(cr)
			holds("ci")(e)
			e.Equal("lists of all tokens", 1, e.Count(http.MethodGet, "/me/keys/tokens"))
		}},
		"Strangers": {Reason: "Other tokens are left alone, even one that is put in the Secret.", Run: func(e *ct.Env) {
			cr, twin, value := ready(e), ct.Token("ci"), theirs(e)
			twin.Name = "twin"
			e.Expect(e.Apply(twin), v1alpha1.ReasonNameTaken, ct.ConnectionSecret)
			twin.Spec.WriteConnectionSecretToReference.Name = "twin"
			e.Ready(twin)
			old := e.StoredToken()
			store(e, value)
			replaces(e, cr, old)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("they work", true, e.Accepts(value) && e.Accepts(e.Stored("twin", v1alpha1.KeyCoderSessionToken)))
			e.Equal("tokens", 2, len(tokens(e)))
		}},
	})
}

func TestImport(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Observe": {Reason: "Observing needs no Secret, and neither renews nor revokes.", Run: func(e *ct.Env) {
			cr, value := ct.Token("ci"), theirs(e)
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.Expect(e.Apply(cr), v1alpha1.ReasonNotFound)
			meta.SetExternalName(cr, id(value))
			e.Advance(20 * time.Hour)
			e.ExpectRest(e.Apply(cr))
			got := cr.Status.AtProvider
			e.Equal("the status", []any{id(value), "by-hand", []string{"coder:all"}}, []any{got.ID, got.Name, got.Scopes})
			cr.Spec.ForProvider.Lifetime = "48h"
			e.Expect(e.Apply(cr), v1alpha1.ReasonUpdating)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("tokens", 1, len(tokens(e)))
		}},
		"Manage": {Reason: "Coder can't show an imported token, so it is replaced.", Run: func(e *ct.Env) {
			cr, value := ct.Token("ci"), theirs(e)
			meta.SetExternalName(cr, id(value))
			e.Apply(cr)
			replaces(e, cr, value)
			holds("ci")(e)
			e.Equal("the external name", id(value), meta.GetExternalName(cr))
		}},
		"ProvidersOwn": {Reason: "The provider doesn't lock itself out.", Run: func(e *ct.Env) {
			e.UseToken(ct.Get(e.Admin.CreateToken(e.Context(), codersdk.Me, codersdk.CreateTokenRequest{}))(e).Key)
			cr := ct.Token(codertest.OwnerUsername)
			meta.SetExternalName(cr, id(e.Admin.SessionToken()))
			e.Ready(cr)
			e.Advance(overlap)
			e.ExpectRest(cr)
		}},
	})
}
