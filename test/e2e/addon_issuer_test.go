//go:build e2e

package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

var kindCertificate = schema.FromAPIVersionAndKind("cert-manager.io/v1", "Certificate")

func TestAddOnIssuer(t *testing.T) {
	t.Parallel()
	needAddOn(t, "cert-manager", kindCertificate)
	ns := newNamespace(t)
	xr := ns.applyFile("examples/pod-tls/xr.yaml",
		"secretNames: [coder-tls]", "issuerRef: {name: company}",
		"type: LoadBalancer", "type: ClusterIP")
	company := newAuthority()

	// issued returns the certificate that cert-manager has stored.
	issued := func() *x509.Certificate {
		t.Helper()
		block, _ := pem.Decode([]byte(ns.secret("coder-tls", "tls.crt")))
		must(t, expect(block != nil, "the Secret has no PEM"))
		c, err := x509.ParseCertificate(block.Bytes)
		must(t, err)
		return c
	}

	step(t, "Ready waits for the issuer", func() {
		xr.waitCondition("CertificateReady=False/Issuing", "cert-manager")
		xr.waitCondition("Ready=False")
	})

	step(t, "Its certificate verifies under the public names, and the provider has made the administrator", func() {
		ns.apply(`
apiVersion: v1
kind: Secret
metadata: {name: company}
stringData: {tls.crt: %q, tls.key: %q}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: company}
spec: {ca: {secretName: company}}`, company.rootPEM(), toPEM("PRIVATE KEY", sure(x509.MarshalPKCS8PrivateKey(company.key))))
		xr.waitReady()
		checkServes(xr, company, certificate{expiry: expiryOf(issued())})
		must(t, issued().VerifyHostname("app."+publicHost))
		checkCleanStart(ns)
	})

	step(t, "A new certificate rolls it once, and the provider still works", func() {
		ns.object(kindSecret, "coder-tls").replace()
		renewed := certificate{expiry: expiryOf(issued())}
		xr.waitField("status.certificateExpiry", renewed.expiry)
		xr.patch(`spec: {bootstrap: {adminUsers: [{username: second, email: second@example.com}]}}`)
		xr.waitReady()
		checkServes(xr, company, renewed)
		checkRollouts(ns, 2)
	})
}
