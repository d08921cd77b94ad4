package proxyregistration_test

import (
	"net/http"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/proxyregistration"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, proxyregistration.Kind)
	e.Fake.SeedLicense()
	return e
}

func ready(e *ct.Env) *v1alpha1.ProxyRegistration {
	cr := ct.ProxyRegistration("edge")
	e.Ready(cr)
	return cr
}

func token(e *ct.Env) string { return e.Stored(ct.ConnectionSecret, v1alpha1.KeyToken) }

func proxies(e *ct.Env) []codersdk.WorkspaceProxy {
	return ct.Get(e.Admin.WorkspaceProxies(e.Context()))(e).Regions[1:]
}

func oneProxy(e *ct.Env) {
	e.Helper()
	e.Equal("proxies", 1, len(proxies(e)))
	e.Equal("the stored token", e.Fake.ProxyToken(proxies(e)[0].Name), token(e))
}

func request(e *ct.Env, cr reconciler.Managed, value string) reconciler.Managed {
	meta.AddAnnotations(cr, map[string]string{v1alpha1.AnnotationRegenerateToken: value})
	return e.Apply(cr)
}

func stranger(e *ct.Env, name string) string {
	return ct.Get(
		e.Admin.CreateWorkspaceProxy(e.Context(), codersdk.CreateWorkspaceProxyRequest{Name: name}),
	)(e).ProxyToken
}

func TestFaults(t *testing.T) {
	var before string
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Register": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(ct.ProxyRegistration("edge")) },
			Assert:  oneProxy,
		},
		"RegisterOnRequest": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ct.ProxyRegistration("edge")
				cr.Spec.ForProvider.RegenerateToken = v1alpha1.RegenerateOnRequest
				return e.Apply(cr)
			},
			Assert: oneProxy,
		},
		"Rename": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				before, cr.Spec.ForProvider.Name = token(e), "rim"
				return e.Apply(cr)
			},
			Assert: func(e *ct.Env) { oneProxy(e); e.Equal("the token", before, e.Fake.ProxyToken("rim")) },
		},
		"Request": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); before = token(e); return request(e, cr, "1") },
			Assert:  func(e *ct.Env) { oneProxy(e); e.Equal("the token is new", true, token(e) != before) },
		},
		"Deregister": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("proxies", 0, len(proxies(e))) },
		},
	})
}

func TestProxyRegistration(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Health": {Reason: "Health is reported, and doesn't count towards Ready.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.SeedProxyHealth("edge", codersdk.ProxyUnreachable)
			e.ExpectRest(cr)
			e.Equal("health", "unreachable", cr.Status.AtProvider.Health)
		}},
		"Drift": {Reason: "Drift is repaired with no new token.", Run: func(e *ct.Env) {
			cr := ct.ProxyRegistration("edge")
			cr.Spec.ForProvider.DisplayName = "Edge"
			e.Ready(cr)
			before := token(e)
			ct.Get(e.Admin.PatchWorkspaceProxy(
				e.Context(),
				codersdk.PatchWorkspaceProxy{ID: proxies(e)[0].ID, Name: "x", DisplayName: "x", Icon: "/theirs.png"},
			))(e)
			e.ExpectRest(cr)
			got := proxies(e)[0]
			e.Equal(
				"the proxy",
				[]string{"edge", "Edge", "/theirs.png", before},
				[]string{got.Name, got.DisplayName, got.IconURL, e.Fake.ProxyToken("edge")},
			)
		}},
		"Lost": {
			Reason: "A lost token, a refused one and a deleted proxy are each made anew, and the status shows it.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				for _, lose := range []func(){
					func() { e.DeleteSecret(ct.ConnectionSecret) },
					func() { e.PutSecret(ct.ConnectionSecret, map[string]string{v1alpha1.KeyToken: token(e) + "x"}) },
					func() { e.Must(e.Admin.DeleteWorkspaceProxyByName(e.Context(), "edge")) },
				} {
					before := cr.Status.AtProvider.TokenFingerprint
					lose()
					e.ExpectRest(cr)
					oneProxy(e)
					e.Equal("the fingerprint is new", true, cr.Status.AtProvider.TokenFingerprint != before)
				}
			},
		},
		"OnRequest": {
			Reason: "A proxy elsewhere keeps its token until a new request, whatever happens to the Secret.",
			Run: func(e *ct.Env) {
				cr := ct.ProxyRegistration("edge")
				cr.Spec.ForProvider.RegenerateToken = v1alpha1.RegenerateOnRequest
				e.Ready(cr)
				e.ExpectRest(request(e, cr, "1"))
				e.DeleteSecret(ct.ConnectionSecret)
				e.Expect(cr, v1alpha1.ReasonTokenLost, v1alpha1.AnnotationRegenerateToken)
				e.Equal("regenerations", 1, e.Count(http.MethodPatch, ""))
				e.ExpectRest(request(e, cr, "2"))
				oneProxy(e)
			},
		},
		"NameTaken": {
			Reason: "A stranger's proxy keeps its token and survives our deletion, unless it is adopted.",
			Run: func(e *ct.Env) {
				theirs, cr := stranger(e, "EDGE"), ct.ProxyRegistration("edge")
				e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
				e.Delete(cr)
				e.Expect(cr, ct.Gone)
				e.Equal("their token", theirs, e.Fake.ProxyToken("edge"))
				cr = ct.ProxyRegistration("edge")
				cr.Spec.ForProvider.AdoptExisting = true
				e.Ready(cr)
				oneProxy(e)
			},
		},
		"RenameOntoAnother": {Reason: "A rename never touches the proxy that has the name.", Run: func(e *ct.Env) {
			cr, theirs := ready(e), stranger(e, "rim")
			cr.Spec.ForProvider.Name = "rim"
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("proxies", []string{"rim"}, e.Fake.ProxyNames())
			e.Equal("their token", theirs, e.Fake.ProxyToken("rim"))
		}},
		"SecretTaken": {Reason: "No token is issued that has nowhere to go.", Run: func(e *ct.Env) {
			e.PutSecret(ct.ConnectionSecret, map[string]string{v1alpha1.KeyToken: "their-token"})
			e.Expect(e.Apply(ct.ProxyRegistration("edge")), v1alpha1.ReasonNameTaken, ct.ConnectionSecret)
			e.Equal("proxies", 0, len(proxies(e)))
		}},
		"FourMessages": {Reason: "Each way of failing has its own reason, and none costs the token.", Run: func(e *ct.Env) {
			cr, before := ready(e), token(e)
			e.PutSecret(ct.Config, map[string]string{v1alpha1.KeyToken: "revoked-token"})
			e.Expect(cr, v1alpha1.ReasonCredentialsRefused)
			e.Must(e.Admin.DeleteLicense(e.Context(), 1))
			e.Expect(cr, v1alpha1.ReasonNotEntitled, "workspace proxies")
			e.Fake.Configure(func(s *codertest.Settings) { s.OpenSource = true })
			e.Expect(cr, v1alpha1.ReasonNoAPI, "workspace proxies")
			e.Down = true
			e.Expect(cr, v1alpha1.ReasonUnreachable)
			e.Equal("the token", before, token(e))
		}},
	})
}
