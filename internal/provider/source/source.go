package source

import (
	"io/fs"
	"time"
)

// A File is a regular file.
type File struct {
	Data []byte
	Mode fs.FileMode // 0o644, or 0o755 if it is executable.
}

// Files are by clean relative path, with slashes.
type Files map[string]File

// A Snapshot is a template as one revision of its source has it. It is shared: don't change it.
type Snapshot struct {
	Revision string // The commit ID, or the manifest's digest.
	Subject  string // The first line of the commit's message, or an artifact's revision annotation.
	// Files are what Coder gets, with the template's folder at the top.
	Files Files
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

// An InvalidError means that the request or the source's content must change. Its text names the cure. Any other error
// means that the source can't be read now. No error's text holds a secret, or changes between tries.
type InvalidError struct{ Message string }

func (e *InvalidError) Error() string { return e.Message }
