package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{".yaml", ".yml", ".json"}

// Files returns the YAML and JSON files of a folder, without the hidden ones. Any other path it returns as it is.
func Files(path string, recursive bool) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Whoever reads the path reports that.
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if hidden || !recursive {
				return fs.SkipDir
			}
			return nil
		}
		if !hidden && slices.Contains(extensions, filepath.Ext(name)) {
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder %s: %w", path, err)
	}
	return files, nil
}

// Read returns the objects in a file, or in the Files of a folder.
func Read(path string) ([]*Object, error) {
	files, err := Files(path, false)
	if err != nil {
		return nil, err
	}
	var all []*Object
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read a manifest: %w", err)
		}
		objects, err := Parse(content)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}
