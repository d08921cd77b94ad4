package main

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

func TestAuthorities(t *testing.T) {
	pinned := x509.NewCertPool()
	own := x509.NewCertPool()
	file := filepath.Join(t.TempDir(), "own.pem")
	var last []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			last = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})
			pinned.AppendCertsFromPEM(last)
		}
	}
	own.AppendCertsFromPEM(last)
	if err := os.WriteFile(file, last, 0o600); err != nil {
		t.Fatal(err)
	}

	for name, tc := range map[string]struct {
		reason, certFile string
		want             *x509.CertPool
	}{
		"Default":      {"The image should not depend on the machine that builds it.", "", pinned},
		"SystemBundle": {"A variable that names the system's bundle is no choice.", "/" + imageAuthorities, pinned},
		"OwnBundle":    {"A file of the user's own should replace the pinned one.", file, own},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SSL_CERT_FILE", tc.certFile)
			data, err := authorities(t.Context())
			if got := x509.NewCertPool(); err != nil || !got.AppendCertsFromPEM(data) || !got.Equal(tc.want) {
				t.Errorf("%s\nauthorities(): got other certificates, and the error %v", tc.reason, err)
			}
		})
	}
}

// No test runs Docker, so this holds its files to the command's path.
func TestDockerfileAuthorities(t *testing.T) {
	for file, want := range map[string]string{
		"Dockerfile":    "go run ./" + authoritiesCommand + " ",
		".dockerignore": "\n!" + authoritiesCommand + "\n",
	} {
		if data, err := os.ReadFile("../../" + file); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("want %q in %s, got the error %v", want, file, err)
		}
	}
}
