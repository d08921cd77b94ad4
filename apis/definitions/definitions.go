// Package definitions holds the XRDs, which `make generate` derives from the types in apis/platform.
package definitions

import "embed"

// FS holds one file for each XRD, named after its composite kind in lower case.
//
//go:embed *.yaml
var FS embed.FS

// A Kind is one of a composite or a claim, in a form that is quick to read. Converting an XRD's YAML takes longer than
// a whole render, and the code with which Crossplane derives a CRD from it would link all of client-go into the
// function.
type Kind struct {
	Name string
	// XRD is the one that defines it, in JSON and with a schema that takes anything.
	XRD string
	// Schema is that of the CRD that Crossplane derives, in JSON. It lacks the descriptions, and the SpecFields.
	Schema string
	// SpecFields are those that have no default, and that an object may therefore lack.
	SpecFields []Field
}

// A Field is a name and its schema, which is in JSON.
type Field struct{ Name, Schema string }
