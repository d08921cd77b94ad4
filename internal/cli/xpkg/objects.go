package xpkg

import (
	"fmt"
	"io/fs"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Read returns the objects in the embedded files that the globs match.
func Read(globs ...string) ([]*manifest.Object, error) {
	var objects []*manifest.Object
	for _, glob := range globs {
		files, _ := fs.Glob(coderplane.Files, glob) // The patterns are ours.
		for _, file := range files {
			content, err := coderplane.Files.ReadFile(file)
			if err != nil {
				return nil, err
			}
			found, err := manifest.Parse(content)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", file, err)
			}
			objects = append(objects, found...)
		}
	}
	return objects, nil
}

// edit changes an object through its Go type.
func edit[T any](o *manifest.Object, change func(*T)) error {
	typed := new(T)
	if err := manifest.Decode(o, typed); err != nil {
		return err
	}
	change(typed)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return fmt.Errorf("cannot encode %s: %w", manifest.Name(o), err)
	}
	o.Object = fields
	return nil
}
