package main

import (
	"fmt"
	"io/fs"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// readObjects reads the files that the globs match. Each must match a file.
func readObjects(repo fs.FS, globs ...string) ([]*manifest.Object, error) {
	var objs []*manifest.Object
	for _, glob := range globs {
		files, err := fs.Glob(repo, glob)
		if err != nil || len(files) == 0 {
			return nil, fmt.Errorf("cannot find %s: run make generate at the root of the repository", glob)
		}
		for _, file := range files {
			content, err := fs.ReadFile(repo, file)
			if err != nil {
				return nil, err
			}
			found, err := manifest.Parse(content)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", file, err)
			}
			objs = append(objs, found...)
		}
	}
	return objs, nil
}

// edit changes an object through its Go type.
func edit[T any](o *manifest.Object, change func(*T)) error {
	typed := new(T)
	if err := manifest.Decode(o, typed); err != nil {
		return fmt.Errorf("cannot read %s: %w", manifest.Name(o), err)
	}
	change(typed)
	var err error
	o.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return err
}
