package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
)

const authoritiesCommand = "hack/authorities"

// systemBundles are what many machines set SSL_CERT_FILE to, which then says nothing about the image.
var systemBundles = []string{
	"/" + imageAuthorities, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

// authorities returns the PEM bundle for the provider's image: the user's own, or else the pinned one.
func authorities(ctx context.Context) ([]byte, error) {
	if file := os.Getenv("SSL_CERT_FILE"); file != "" && !slices.Contains(systemBundles, file) {
		log.Printf("SSL_CERT_FILE is set, so the provider trusts the certificate authorities in %s.", file)
		return os.ReadFile(file)
	}
	cmd := exec.CommandContext(ctx, "go", "run", "github.com/coderplane/coderplane/"+authoritiesCommand)
	// That command runs here, whichever platform the image is for.
	cmd.Env = append(os.Environ(), "GOOS=", "GOARCH=")
	cmd.Stderr = os.Stderr
	pem, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot get the pinned certificate authorities: %w", err)
	}
	return pem, nil
}
