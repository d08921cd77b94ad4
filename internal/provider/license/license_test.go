package license_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/license"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const day = 24 * time.Hour

func newEnv(t testing.TB) *ct.Env { return ct.New(t, license.Kind) }

// store puts a licence for those days from now into the Secret.
func store(e *ct.Env, from, to time.Duration) string {
	text := codertest.NewLicense(e.Now().Add(from*day), e.Now().Add(to*day))
	e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: text + "\n"})
	return text
}

func ready(e *ct.Env) *v1alpha1.License {
	store(e, -1, 30)
	cr := ct.License()
	e.Ready(cr)
	return cr
}

// holds checks Coder's numbers for its licences, which count the uploads.
func holds(want ...int32) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Helper()
		var got []int32
		for _, l := range ct.Get(e.Admin.Licenses(e.Context()))(e) {
			got = append(got, l.ID)
		}
		e.Equal("licences", want, got)
	}
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Upload": {
			Arrange: func(e *ct.Env) reconciler.Managed { store(e, -1, 30); return e.Apply(ct.License()) },
			Assert:  holds(1),
		},
		"Replace": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); store(e, -1, 365); return cr },
			Assert:  holds(2),
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				e.DeleteSecret(ct.LicenseSecret)
				e.Delete(cr)
				return cr
			},
			Want:   ct.Gone,
			Assert: holds(),
		},
	})
}

func TestLicense(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Status": {
			Reason: "The status shows expiry and entitlements, and Ready ends with the licence.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				e.Equal("days left", 30*day, cr.Status.AtProvider.ExpiresAt.Sub(e.Now()).Round(day))
				e.Equal("entitlements", 9, len(cr.Status.AtProvider.Entitlements))
				e.Advance(31 * day)
				e.Expect(cr, v1alpha1.ReasonInvalid, "expired")
				e.Equal("uploads", 1, e.Count(http.MethodPost, "/licenses"))
			},
		},
		"Errors": {Reason: "Coder's errors show, and one about this licence ends Ready.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.Configure(func(s *codertest.Settings) { s.LicenseErrors = []string{"You have multiple replicas."} })
			e.ExpectRest(cr)
			e.Equal("errors", []string{"You have multiple replicas."}, cr.Status.AtProvider.Errors)
			said := "Invalid license (" + cr.Status.AtProvider.ID + ") parsing claims: unknown key"
			e.Fake.Configure(func(s *codertest.Settings) { s.LicenseErrors = []string{said} })
			e.Expect(cr, v1alpha1.ReasonInvalid, said)
		}},
		"StartsLater": {Reason: "A licence in force stays until its successor starts.", Run: func(e *ct.Env) {
			cr := ready(e)
			store(e, 20, 400)
			e.ExpectRest(cr)
			holds(1, 2)(e)
			e.Advance(21 * day)
			e.ExpectRest(cr)
			holds(2)(e)
		}},
		"BadSuccessor": {Reason: "The old licence stays when the new one is no good.", Run: func(e *ct.Env) {
			cr := ready(e)
			store(e, -30, -1)
			e.Expect(cr, v1alpha1.ReasonInvalid, "expired")
			locked := jwt.MapClaims{"nbf": 1, "exp": e.Now().Add(day).Unix(), "deployment_ids": []string{"other"}}
			e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: codertest.SignLicense(locked)})
			e.Expect(cr, v1alpha1.ReasonInvalid, "cannot be used on this deployment")
			e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: "pasted-the-wrong-thing"})
			e.Expect(cr, v1alpha1.ReasonInvalid, "doesn't hold a licence")
			e.DeleteSecret(ct.LicenseSecret)
			e.Expect(cr, v1alpha1.ReasonInputMissing)
			holds(1)(e)
		}},
		"Refused": {
			Reason: "A refused licence is sent once, and again only to another version of Coder or with other text.",
			Run: func(e *ct.Env) {
				locked := jwt.MapClaims{"nbf": 1, "exp": e.Now().Add(day).Unix(), "deployment_ids": []string{"other"}}
				e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: codertest.SignLicense(locked)})
				cr := ct.License()
				e.ExpectQuiet(e.Apply(cr), v1alpha1.ReasonInvalid, "cannot be used on this deployment")
				e.Equal("uploads", 1, e.Count(http.MethodPost, "/licenses"))

				e.Fake.Configure(func(s *codertest.Settings) { s.Version += "+patched" })
				e.ExpectQuiet(cr, v1alpha1.ReasonInvalid)
				e.Equal("uploads after an upgrade", 2, e.Count(http.MethodPost, "/licenses"))

				store(e, -1, 30)
				e.ExpectRest(cr)
				e.Equal("the refusal", (*v1alpha1.LicenseRefusal)(nil), cr.Status.AtProvider.Refusal)
			},
		},
		"SomeoneElses": {Reason: "A licence that a person uploaded counts, and is never removed.", Run: func(e *ct.Env) {
			ct.Get(e.Admin.AddLicense(e.Context(), codersdk.AddLicenseRequest{License: store(e, -1, 30)}))(e)
			cr := e.Apply(ct.License())
			e.ExpectRest(cr)
			store(e, -1, 365)
			e.ExpectRest(cr)
			holds(1, 2)(e)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			holds(1)(e)
		}},
	})
}
