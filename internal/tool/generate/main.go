// Command generate derives deep copies, CRDs, XRDs and the API reference from the Go types in apis/.
//
// It imports none of those packages, so it runs while their deep copies are missing or stale.
package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	cmd := exec.Command("go", "generate", "./apis/...")
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("cannot run go generate: %w", err)
	}
	out, err := generate(".")
	if err != nil {
		return err
	}
	return out.write(".")
}

// generate returns every generated file of the checkout at root.
func generate(root string) (files, error) {
	src, err := load(root, "./apis/...")
	if err != nil {
		return nil, err
	}
	out := files{}
	for _, fn := range []func(*source) (files, error){deepCopies, definitions, reference} {
		f, err := fn(src)
		if err != nil {
			return nil, err
		}
		maps.Copy(out, f)
	}
	if err := src.err(); err != nil {
		return nil, err
	}
	return out, nil
}
