// Command generate derives accessors, deep copies, CRDs, XRDs and the API reference from the types in apis/.
//
// It imports none of those packages, so it runs while their deep copies are missing or stale.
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
	// This file comes first, since the lists in it need deep copies.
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
	for _, fn := range []func(*source) (files, error){managedKinds, deepCopies, definitions, reference} {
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
