// Command generate derives accessors, deep copies, CRDs, XRDs and the API reference from the types in apis/.
//
// It imports none of those packages, so it runs while their deep copies are missing or stale.
//
// source.go parses the types. Each of managed.go, deepcopy.go, definitions.go and reference.go makes one sort of file
// from them, in memory, and compact.go adds the XRDs in the form that the programs embed. files.go writes what changed.
package main

import (
	"fmt"
	"maps"
	"os"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	// The managed kinds come first, since their list types must be on disk to get deep copies.
	src, err := load(".", "./apis/provider/...")
	if err != nil {
		return err
	}
	lists, err := managedKinds(src)
	if err != nil {
		return err
	}
	if err := replace(fileManaged, lists[fileManaged]); err != nil {
		return fmt.Errorf("cannot update %s: %w", fileManaged, err)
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
	generators := []func(*source) (files, error){managedKinds, deepCopies, definitions, reference}
	for _, generator := range generators {
		generated, err := generator(src)
		if err != nil {
			return nil, err
		}
		maps.Copy(out, generated)
	}
	if err := src.err(); err != nil {
		return nil, err
	}
	return out, nil
}
