package crossplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// runCLI runs Crossplane's CLI on some files, and returns the objects that it prints. There is at least one.
func (s *Session) runCLI(ctx context.Context, files *inputFiles, args ...string) ([]*manifest.Object, error) {
	subcommand := args[0]
	if files.err != nil {
		return nil, fmt.Errorf("cannot write the input of crossplane %s: %w", subcommand, files.err)
	}

	var stderr bytes.Buffer
	cmd := s.command(ctx, s.cli, args...)
	cmd.Stderr = &stderr
	// The CLI and the core would spend a third of their short lives collecting garbage.
	cmd.Env = append(os.Environ(), "GOGC=off", "GOMEMLIMIT=512MiB")
	stdout, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		complaint := strings.TrimSpace(stderr.String())
		// Crossplane wraps a function's own message in several layers of its own.
		if _, message, fatal := strings.Cut(complaint, "returned a fatal result: "); fatal {
			return nil, engine.Refusal(message)
		}
		return nil, fmt.Errorf("cannot run crossplane %s: %w: %s", subcommand, err, complaint)
	}

	printed, err := manifest.Parse(stdout)
	if err != nil {
		return nil, fmt.Errorf("cannot read the output of crossplane %s: %w", subcommand, err)
	}
	if len(printed) == 0 {
		return nil, fmt.Errorf("crossplane %s printed nothing", subcommand)
	}
	return printed, nil
}

// inputFiles are those of one run of the CLI. Each method writes a file and returns only its path, so that the call can
// stand among the arguments. Errors are collected for runCLI to report.
type inputFiles struct {
	dir string
	err error
}

func (s *Session) newInputFiles() (*inputFiles, error) {
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return nil, fmt.Errorf("cannot make a working directory: %w", err)
	}
	return &inputFiles{dir: dir}, nil
}

// document writes one object, as JSON, which is YAML too.
func (f *inputFiles) document(name string, object any) (path string) {
	content, err := json.Marshal(object)
	f.err = errors.Join(f.err, err)
	return f.write(name, content)
}

// stream writes any number of objects.
func (f *inputFiles) stream(name string, objects []*manifest.Object) (path string) {
	content, err := manifest.Marshal(objects...)
	f.err = errors.Join(f.err, err)
	return f.write(name, content)
}

func (f *inputFiles) write(name string, content []byte) (path string) {
	path = filepath.Join(f.dir, name+".yaml")
	f.err = errors.Join(f.err, os.WriteFile(path, content, 0o600))
	return path
}
