// Package chart finds Coder's Helm chart, at the version of the Coder that the tests run.
package chart

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/coderplane/coderplane/test/fixture"
)

// Copy writes the chart into an empty directory, with its library in place. Its own test values are in tests/testdata.
func Copy(dir string) error {
	module, err := fixture.ToolModule("coder", "github.com/coder/coder/v2")
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(dir, os.DirFS(filepath.Join(module, "helm", "coder"))),
		os.CopyFS(filepath.Join(dir, "charts", "libcoder"), os.DirFS(filepath.Join(module, "helm", "libcoder"))),
	)
}
