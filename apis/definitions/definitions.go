// Package definitions holds the XRDs, which `make generate` derives from the types in apis/platform.
package definitions

import (
	"embed"
	"fmt"
)

// FS holds one file for each XRD, named after its composite kind in lower case.
//
//go:embed *.yaml
var FS embed.FS

// An XRD is the form of one that is quick to read. Converting its YAML takes longer than a whole render.
type XRD struct {
	// Kinds are that of its composite, and then that of its claim if it offers one.
	Kinds []string
	// JSON lacks the descriptions of the schema, and nothing else.
	JSON string
}

// JSON returns the XRD of a composite kind, without descriptions.
func JSON(kind string) ([]byte, error) {
	for _, xrd := range All {
		if xrd.Kinds[0] == kind {
			return []byte(xrd.JSON), nil
		}
	}
	return nil, fmt.Errorf("no XRD defines the kind %q", kind)
}
