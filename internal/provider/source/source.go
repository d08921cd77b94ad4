package source

import (
	"time"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A Snapshot is a template as one revision of its source has it. It is shared: don't change it.
type Snapshot struct {
	Revision string // The commit ID, or the manifest's digest.
	Subject  string // The first line of the commit's message, or an artifact's revision annotation.
	// Files are what Coder gets, with the template's folder at the top.
	Files templatefiles.Files
	// Variables are the values from the tfvars files in that folder.
	Variables map[string]string
	// Digest identifies Files and Variables.
	Digest string
}

// A Request names a folder of a source.
type Request struct {
	Location string // A Git URL, or an image.
	Ref      string // For Git alone.
	Path     string
	Secret   map[string][]byte // The data of credentialsSecretRef or pullSecretRef.
	Interval time.Duration
}
