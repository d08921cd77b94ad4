// Package chart finds Coder's Helm charts in Go's module cache.
package chart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/coderplane/coderplane/test/fixture"
)

const module = "github.com/coder/coder/v2"

// The folders of the charts in Coder's repository.
const (
	Server      = "coder"
	Provisioner = "provisioner"
)

// Versions returns two versions of Coder: the oldest that the tests run, and that of the SDK in the provider.
func Versions() ([]string, error) {
	var versions []string
	for _, dir := range []string{"test/tools/coder-oldest", "."} {
		file := filepath.Join(fixture.Root(), dir, "go.mod")
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		mod, err := modfile.ParseLax(file, content, nil)
		if err != nil {
			return nil, err
		}
		for _, r := range mod.Require {
			if r.Mod.Path == module {
				versions = append(versions, r.Mod.Version)
			}
		}
	}
	if len(versions) != 2 {
		return nil, fmt.Errorf("cannot find %s in both go.mod and test/tools/coder-oldest/go.mod", module)
	}
	return versions, nil
}

// Copy writes the server's chart into an empty directory. It has the version of the SDK, which is also that of the
// server on the test node.
func Copy(dir string) error {
	versions, err := Versions()
	if err != nil {
		return err
	}
	return CopyAt(dir, Server, versions[1])
}

// CopyAt writes a chart into an empty directory, with its library in place. Its own test values are in tests/testdata.
func CopyAt(dir, folder, version string) error {
	source, err := fixture.Module(module, version)
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(dir, os.DirFS(filepath.Join(source, "helm", folder))),
		os.CopyFS(filepath.Join(dir, "charts", "libcoder"), os.DirFS(filepath.Join(source, "helm", "libcoder"))),
	)
}
