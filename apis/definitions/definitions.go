// Package definitions holds the XRDs, which `make generate` derives from the types in apis/platform.
package definitions

import "embed"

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
