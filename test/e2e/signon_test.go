//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestSignOn(t *testing.T) {
	t.Parallel()
	const google, entra = "accounts.google.com", "login.microsoftonline.com"
	ns := newNamespace(t)
	provider := ns.serveIdentityProvider()
	xr := ns.apply(bootstrapped+`
  hostAliases: [{ip: %s, hostnames: [%s, %s]}]
  oidc: {issuerURL: %q, clientID: coder}`, provider.ip, google, entra, provider.issuer(google))

	checkRefused := func(who person, words string) {
		t.Helper()
		err := ns.coder("coder").signInAs(who)
		must(t, expect(err != nil && strings.Contains(err.Error(), words), "the sign-in of %s gave %.2000v", who.Email, err))
	}
	stranger := person{Email: "stranger@example.net", Verified: new(true)}

	step(t, "A stranger can't sign up through an issuer that is open to all", func() {
		xr.waitCondition("Initialized=True")
		checkRefused(stranger, "Signups are disabled")
		xr.waitCondition("SignOnReady=False/SignupsUnrestricted", "spec.oidc.emailDomains")
		xr.waitCondition("Ready=False")
	})

	step(t, "With emailDomains the company's people can", func() {
		xr.patch(`spec: {oidc: {emailDomains: [example.com]}}`)
		xr.waitReady()
		must(t, ns.coder("coder").signInAs(person{Email: "ada@example.com", Verified: new(true)}))
		checkRefused(stranger, "not from an authorized domain")
	})

	employee := person{Email: "bo@example.com"}
	step(t, "With Entra ID nobody can sign in, and it isn't Ready", func() {
		xr.patch(`spec: {oidc: {issuerURL: %q}}`, provider.issuer(entra))
		xr.waitCondition("SignOnReady=False/EmailUnverified", "spec.oidc.ignoreEmailVerified")
		xr.waitCondition("WorkloadReady=True")
		checkRefused(employee, "Email not verified")
	})

	step(t, "The line that the condition names cures it", func() {
		xr.patch(`spec: {oidc: {ignoreEmailVerified: true}}`)
		xr.waitReady()
		must(t, ns.coder("coder").signInAs(employee))
	})
}
