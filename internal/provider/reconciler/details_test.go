package reconciler_test

import (
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	coderURL = "http://coder.invalid"
	halfLife = 4 * 24 * time.Hour
)

func emptyEnv(t testing.TB) *ct.Env { return ct.NewEmpty(t, provider.Kinds...) }

func publishing[T reconciler.Managed](mg T, secret string) T {
	mg.SetWriteConnectionSecretToReference(&xpv2.LocalSecretReference{Name: secret})
	return mg
}

func published(e *ct.Env, want map[string]string) {
	e.Helper()
	got := map[string]string{}
	for key, value := range e.Secret(ct.ConnectionSecret).Data {
		got[key] = string(value)
	}
	e.Equal("the connection details", want, got)
}

func operatorPublished(e *ct.Env) {
	e.Helper()
	published(e, map[string]string{"token": e.Stored(ct.Config, "token"), "url": coderURL, "username": "coderplane-operator"})
}

func withSuppliedPassword(e *ct.Env) *v1alpha1.User {
	e.PutSecret("mine", map[string]string{"password": "long-enough-to-pass\n"})
	cr := publishing(ct.User("admin"), ct.ConnectionSecret)
	cr.Spec.ForProvider.GeneratedPasswordSecretName = ""
	cr.Spec.ForProvider.PasswordSecretRef = &v1alpha1.SecretKeyReference{Name: "mine"}
	return cr
}

func TestDetailsFaults(t *testing.T) {
	signIn := func(e *ct.Env) { e.SignIn(ct.ConnectionSecret) }
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Generated": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(publishing(ct.User("admin"), ct.ConnectionSecret)) },
			Assert:  signIn,
		},
		"Supplied": {Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(withSuppliedPassword(e)) }, Assert: signIn},
	})
	ct.Matrix(t, emptyEnv, map[string]ct.Scenario{
		"Renewal": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := publishing(ct.OperatorAccess(), ct.ConnectionSecret)
				e.Ready(cr)
				e.Advance(halfLife)
				return cr
			},
			Assert: operatorPublished,
		},
	})
}

func TestUserDetails(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Generated": {Reason: "The details follow the account, and the password goes with its Secret.", Run: func(e *ct.Env) {
			cr := publishing(ct.User("admin"), ct.ConnectionSecret)
			e.ExpectRest(e.Apply(cr))
			want := map[string]string{
				"username": "admin", "email": "admin@example.com", "url": coderURL, "password": e.Stored(ct.PasswordSecret, "password"),
			}
			published(e, want)
			e.Equal("it goes with the resource", true, metav1.IsControlledBy(e.Secret(ct.ConnectionSecret), cr))
			e.DeleteSecret(ct.PasswordSecret)
			cr.Spec.ForProvider.Username, want["username"] = "renamed", "renamed"
			delete(want, "password")
			e.ExpectRest(e.Apply(cr))
			published(e, want)
		}},
		"Supplied": {Reason: "A later password in the user's Secret isn't the account's.", Run: func(e *ct.Env) {
			cr := withSuppliedPassword(e)
			e.Ready(cr)
			e.PutSecret("mine", map[string]string{"password": "never-reaches-coder"})
			e.ExpectRest(cr)
			e.SignIn(ct.ConnectionSecret)
		}},
		"Adopted": {Reason: "The password of an account that was there is unknown.", Run: func(e *ct.Env) {
			strangers["User"](e)
			cr := withSuppliedPassword(e)
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
			published(e, map[string]string{})
			cr.Spec.ForProvider.AdoptExisting = true
			e.ExpectRest(e.Apply(cr))
			published(e, map[string]string{"username": "admin", "email": "admin@example.com", "url": coderURL})
		}},
		"OwnSecret": {Reason: "The generated Secret must outlive the resource, and keeps its password.", Run: func(e *ct.Env) {
			e.Expect(e.Apply(publishing(ct.User("admin"), ct.PasswordSecret)), v1alpha1.ReasonInvalid, "writeConnectionSecretToRef")
			e.SignIn(ct.PasswordSecret)
			e.Equal("its owners", 0, len(e.Secret(ct.PasswordSecret).OwnerReferences))
		}},
	})
}

func TestOperatorDetails(t *testing.T) {
	renewsDespite := func(secret, reason string) func(*ct.Env) {
		return func(e *ct.Env) {
			e.PutSecret("theirs", map[string]string{"token": "someone-elses"})
			cr := e.Apply(publishing(ct.OperatorAccess(), secret))
			e.Expect(cr, reason, secret)
			first := e.Stored(ct.Config, "token")
			e.Advance(halfLife)
			e.Expect(cr, reason, secret)
			e.Equal("the token is renewed", true, first != e.Stored(ct.Config, "token"))
			e.SignIn(ct.Config)
			e.Equal("its owners", 0, len(e.Secret(secret).OwnerReferences))
			e.Equal("the other Secret", "someone-elses", e.Stored("theirs", "token"))
		}
	}
	ct.Run(t, emptyEnv, map[string]ct.Story{
		"Renewal": {Reason: "The published token works after each step of a renewal.", Run: func(e *ct.Env) {
			cr := publishing(ct.OperatorAccess(), ct.ConnectionSecret)
			e.ExpectRest(e.Apply(cr))
			e.Advance(halfLife)
			for range 3 {
				ct.Get(e.Reconcile(cr))(e)
				ct.Get(e.Admin.As(e.Stored(ct.ConnectionSecret, "token")).User(e.Context(), codersdk.Me))(e)
			}
			e.DeleteSecret(ct.ConnectionSecret)
			e.ExpectRest(cr)
			operatorPublished(e)
		}},
		"OwnSecret": {Reason: "Its own Secret stays as it is, and works.", Run: renewsDespite(ct.Config, v1alpha1.ReasonInvalid)},
		"Taken":     {Reason: "So does someone else's.", Run: renewsDespite("theirs", v1alpha1.ReasonNameTaken)},
	})
}
