// Package render tests `coderplane render` from outside, and holds it to Crossplane's real CLI and core.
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

// The binaries under test.
var tool, cli, core string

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

	tool = filepath.Join(dir, "coderplane")
	if cli, err = fixture.Tool("CROSSPLANE_CLI"); err != nil {
		return err
	}
	if core, err = fixture.Tool("CROSSPLANE_CORE"); err != nil {
		return err
	}
	if err := build(fixture.Root(), "./cmd/coderplane", tool); err != nil {
		return err
	}
	m.Run()
	return nil
}

func build(dir, pkg, binary string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary}, flags, []string{pkg})...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// vars are the arguments of a render.
type vars struct {
	xr, composition, observed, required string
	converged                           bool
}

func (v vars) command(t *testing.T) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), tool, "render", v.xr, "--composition="+v.composition, "--observed="+v.observed,
		"--required="+v.required, fmt.Sprint("--converged=", v.converged))
	cmd.Dir = fixture.Root()
	return cmd
}

type output struct {
	stdout, stderr string
	failed         bool
}

func (v vars) run(t *testing.T) output {
	t.Helper()
	return capture(t, v.command(t))
}

func capture(t *testing.T, cmd *exec.Cmd) output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return output{stdout.String(), stderr.String(), err != nil}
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

// file returns the path of a new file, or "" for no content.
func file(t *testing.T, content string) string {
	t.Helper()
	if content == "" {
		return ""
	}
	path := filepath.Join(t.TempDir(), "a file's name.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(got), 0o644)); err != nil {
			t.Fatal(err)
		}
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
