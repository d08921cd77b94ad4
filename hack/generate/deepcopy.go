package main

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"

	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/loader"
)

// deepCopies returns the DeepCopy methods of each package that asks for them.
func deepCopies(src *source) (files, error) {
	out := &capture{root: src.root, files: files{}}
	ctx := src.GenerationContext
	ctx.OutputRule = out
	if err := (deepcopy.Generator{}).Generate(&ctx); err != nil {
		return nil, fmt.Errorf("cannot generate deep copies: %w", err)
	}
	return out.files, nil
}

// capture is an output rule that keeps the files in memory.
type capture struct {
	root  string
	files files
}

func (c *capture) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	path, err := filepath.Rel(c.root, filepath.Join(filepath.Dir(pkg.CompiledGoFiles[0]), name))
	if err != nil {
		return nil, fmt.Errorf("cannot place %s of %s: %w", name, pkg.PkgPath, err)
	}
	return &captured{files: c.files, path: filepath.ToSlash(path)}, nil
}

type captured struct {
	bytes.Buffer

	files files
	path  string
}

func (c *captured) Close() error {
	c.files[c.path] = c.Bytes()
	return nil
}
