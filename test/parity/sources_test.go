package parity

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"testing"

	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// sources returns what the test values refer to, since the function would wait for it.
func sources(t *testing.T) []*manifest.Object {
	t.Helper()
	var all []*manifest.Object
	add := func(kind, field, name string, data map[string]any) {
		o := manifest.New("v1", kind, namespace, name)
		o.Object[field] = data
		must(t, admission.Store(o, namespace))
		all = append(all, o)
	}
	for _, name := range []string{"cool-env", "cool-configmap"} {
		add("ConfigMap", "data", name, map[string]any{"value": "x"})
	}
	for _, name := range []string{"cool-secret", "coder-provisionerd-psk", "coder-workspace-proxy-session-token", "authority",
		"coder-provisionerd-key", "coder-provisioner-key", "other-coder-provisioner-key"} {
		add("Secret", "stringData", name, map[string]any{"psk": "x", "token": "x", "root.pem": "x", "key": "x", "provisionerd-key": "x"})
	}

	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"coder." + namespace + ".svc.cluster.local", "*.example.com"}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	for _, name := range []string{"coder-tls", "wildcard-tls"} {
		add("Secret", "stringData", name, map[string]any{
			"tls.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
			"tls.key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		})
	}
	return all
}
