package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The directories whose YAML or Markdown files are all generated.
const (
	dirXRDs      = "apis/definitions"
	dirCRDs      = "package/provider/crds"
	dirInput     = "package/function/input"
	dirReference = "docs/reference"
)

// files maps paths in the checkout to their content.
type files map[string][]byte

// stale lists the files under root that are missing, different, or no longer generated.
func (f files) stale(root string) ([]string, error) {
	var paths []string
	for path, want := range f {
		got, err := os.ReadFile(filepath.Join(root, path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read a generated file: %w", err)
		}
		if !bytes.Equal(got, want) {
			paths = append(paths, path)
		}
	}
	// The reference is not among these, since most of its pages are written by hand.
	patterns := []string{dirXRDs + "/*.yaml", dirCRDs + "/*.yaml", dirInput + "/*.yaml"}
	for _, pattern := range patterns {
		found, err := fs.Glob(os.DirFS(root), pattern)
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", pattern, err)
		}
		paths = append(paths, slices.DeleteFunc(found, func(p string) bool { return f[p] != nil })...)
	}
	slices.Sort(paths)
	return paths, nil
}

// write brings the files under root up to date, and touches no other.
func (f files) write(root string) error {
	paths, err := f.stale(root)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := replace(filepath.Join(root, path), f[path]); err != nil {
			return fmt.Errorf("cannot update %s: %w", path, err)
		}
	}
	return nil
}

// replace writes a file, or removes it if content is nil.
func replace(path string, content []byte) error {
	if content == nil {
		return os.Remove(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
