// Package definitions holds the XRDs, which `make generate` derives from the types in apis/platform.
package definitions

import "embed"

// FS holds one file for each XRD, named after its composite kind in lower case.
//
//go:embed *.yaml
var FS embed.FS
