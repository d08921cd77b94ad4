package templatefiles

import (
	"errors"
	"fmt"
)

// An InvalidError means that a source or the request for it must change. Its text names the cure, holds no secret, and
// stays the same between tries.
type InvalidError struct{ Message string }

func (e *InvalidError) Error() string { return e.Message }

// Invalidf returns an InvalidError.
func Invalidf(format string, args ...any) error { return &InvalidError{fmt.Sprintf(format, args...)} }

const cureLargeTemplate = "set {source}.path to the template's own folder, or remove what it and its modules don't need"

var errTooManyFiles = Invalidf("cannot pack more than %d files or folders: "+cureLargeTemplate, MaxFiles)

// ErrPathTooLong refuses a path that is longer than MaxPathLength.
var ErrPathTooLong = Invalidf("cannot pack a path of more than %d bytes: shorten it in the source", MaxPathLength)

func noPath(dir string) error {
	return Invalidf("cannot find the folder %q: set {source}.path to the template's folder, from the source's top", dir)
}

func noTerraform(dir string) error {
	return Invalidf("cannot find a .tf or .tf.json file in %q: set {source}.path to the template's folder", dir)
}

// EntryLeaves refuses an entry of a source whose name leads out of its folder.
func EntryLeaves(name string) error {
	return Invalidf("cannot unpack %.200q, whose name leaves its folder: remove it from the source", name)
}

func isSubmodule(name string) error {
	return Invalidf("cannot pack %q, a Git submodule: commit its files, call it as a remote module, or set git.url "+
		"to its repository", name)
}

func isLFS(name string) error {
	return Invalidf("cannot pack %q, a Git LFS pointer: put the file itself in the source", name)
}

func notAFile(name string) error {
	return Invalidf("cannot pack %q, which is not a regular file: remove it from the source", name)
}

func tooMuchContent(name string) error {
	return Invalidf("cannot pack more than %d MiB, which %q exceeds with the files before it: "+cureLargeTemplate,
		MaxContent>>20, name)
}

func tooComplex(name string) error {
	return Invalidf("cannot parse %q, which is too long or too deeply nested: split it into smaller files", name)
}

func badVariables(name string) error {
	return Invalidf("cannot parse %q: correct its syntax, which terraform fmt checks", name)
}

func badVariable(name, key string) error {
	return Invalidf("cannot use %.200q in %q: as for coder templates push, write a string, a number or a list of "+
		"strings, or move it to terraform.tfvars.json", key, name)
}

// pathProblem describes an error of resolve, and returns "" for any other.
func pathProblem(err error) string {
	switch {
	case errors.Is(err, errLeaves):
		return "leaves the source"
	case errors.Is(err, errLoop):
		return "leads into a loop of links"
	case errors.Is(err, errMissing):
		return "leads nowhere"
	}
	return ""
}

func badLink(name string, err error) error {
	if problem := pathProblem(err); problem != "" {
		return Invalidf("cannot follow the link %q, which %s: give it a relative target inside the source, or remove it",
			name, problem)
	}
	return err
}

func badModule(file, source string, err error) error {
	if problem := pathProblem(err); problem != "" {
		return Invalidf("cannot pack the module %.200q that %q calls, since that path %s: set its source to a folder "+
			"inside {location}", source, file, problem)
	}
	return err
}
