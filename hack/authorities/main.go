// Command authorities prints the certificate authorities of the provider's image as PEM: Mozilla's, at the version
// that go.mod pins. The package build and the Dockerfile both run it.
package main

import (
	"encoding/pem"
	"log"
	"os"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

func main() {
	for root := range bundle.Roots() {
		// PEM can't say that an authority is distrusted after some date, so it would be trusted in full.
		if root.Constraint != nil {
			continue
		}
		if err := pem.Encode(os.Stdout, &pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate}); err != nil {
			log.Fatal(err)
		}
	}
}
