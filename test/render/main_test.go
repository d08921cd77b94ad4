// Package render tests `coderplane render` from outside, and holds it to Crossplane's real CLI and core.
//
//   - main_test.go builds the command, and has the means to run it.
//   - examples_test.go compares the output for each example with its golden file in testdata.
//   - input_test.go, command_test.go and make_test.go try what users may pass to the command and to `make render`.
//   - limits_test.go passes too much, and interrupts the command.
//   - crossplane_test.go runs passes through both engines, which must agree. wrapper_test.go renders a Composition that
//     only Crossplane's can run, and signal_test.go interrupts that engine.
//   - bench_test.go measures the command.
package render

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

var update = flag.Bool("update", false, "rewrite the golden files, and the examples' observed.yaml")

// These are the paths of the binaries that the tests run.
var coderplane, crossplaneCLI, crossplaneCore string

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	dir, err := os.MkdirTemp("", "render-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	crossplaneCLI, err = fixture.Tool("CROSSPLANE_CLI")
	if err != nil {
		return err
	}
	crossplaneCore, err = fixture.Tool("CROSSPLANE_CORE")
	if err != nil {
		return err
	}
	coderplane = filepath.Join(dir, "coderplane")
	if err := build(fixture.Root(), "./cmd/coderplane", coderplane); err != nil {
		return err
	}
	// The test binary exits with this result by itself, once TestMain has returned.
	m.Run()
	return nil
}

func build(dir, pkg, binary string, flags ...string) error {
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary}
	cmd := exec.Command("go", slices.Concat(args, flags, []string{pkg})...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// An invocation is the arguments of one render. Its paths are absolute, or start at the root of the checkout.
type invocation struct {
	xr, composition, observed, required string
	converged                           bool
}

type output struct {
	stdout, stderr string
	failed         bool
}

func (i invocation) run(t *testing.T) output {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), coderplane, "render", i.xr,
		"--composition="+i.composition,
		"--observed="+i.observed,
		"--required="+i.required,
		fmt.Sprint("--converged=", i.converged))
	cmd.Dir = fixture.Root()
	return capture(t, cmd)
}

// capture runs a command. It is no error if that exits with a failure.
func capture(t *testing.T, cmd *exec.Cmd) output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return output{stdout: stdout.String(), stderr: stderr.String(), failed: err != nil}
}

// objects returns what a render printed, which must have succeeded.
func (o output) objects(t *testing.T) []*manifest.Object {
	t.Helper()
	objects, err := manifest.Parse([]byte(o.stdout))
	if o.failed || err != nil || len(objects) == 0 {
		t.Fatalf("want objects, got error %v and:\n%s", err, o.stderr)
	}
	return objects
}

// warnings returns the lines of standard error that are about the input.
func (o output) warnings() []string {
	return slices.DeleteFunc(strings.Split(o.stderr, "\n"), func(line string) bool { return !strings.HasPrefix(line, "warning: ") })
}

// file returns the path of a new file, or "" for no content. Its name would break a command that fails to quote it.
func file(t *testing.T, content string) string {
	t.Helper()
	if content == "" {
		return ""
	}
	path := filepath.Join(t.TempDir(), "a file's name.yaml")
	writeFile(t, path, content)
	return path
}

// writeFile makes the file's folder too.
func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// golden compares a text with a file, which -update rewrites first.
func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		writeFile(t, path, got)
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v: run `go test ./test/render -update`", err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s: -want, +got:\n%s\nIf the change is meant, run `go test ./test/render -update`.", path, diff)
	}
}

func ready(xr *manifest.Object) bool {
	return meta.IsStatusConditionTrue(manifest.Conditions(xr), "Ready")
}
