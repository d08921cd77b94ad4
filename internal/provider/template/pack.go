package template

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
)

// limits bound an archive.
type limits struct{ files, bytes, path int }

var (
	inlineLimits = limits{v1alpha1.MaxTemplateFiles, v1alpha1.MaxTemplateBytes, 255}
	// A provisioner's message holds 4 MiB, for the archive and a workspace's state together.
	remoteLimits = limits{source.MaxFiles, source.MaxContent, source.MaxPathLength}
)

// pack writes a tar archive. The same files give the same bytes.
func pack(files source.Files, most limits) ([]byte, error) {
	names := slices.Sorted(maps.Keys(files))
	if err := check(names, most); err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	w, dirs := tar.NewWriter(&buf), map[string]bool{}
	for _, name := range names {
		// Coder's provisioner makes only the directories that the archive lists.
		for _, dir := range parents(name) {
			if dirs[dir] {
				continue
			}
			dirs[dir] = true
			if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}); err != nil {
				return nil, reconciler.Wrap(err, "write the archive")
			}
		}
		f := files[name]
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: int64(f.Mode), Size: int64(len(f.Data))}); err != nil {
			return nil, reconciler.Wrap(err, "write the archive")
		}
		if _, err := w.Write(f.Data); err != nil {
			return nil, reconciler.Wrap(err, "write the archive")
		}
	}
	if err := w.Close(); err != nil {
		return nil, reconciler.Wrap(err, "write the archive")
	}
	if buf.Len() > most.bytes {
		return nil, invalid(msgTooLarge, buf.Len(), most.bytes)
	}
	return buf.Bytes(), nil
}

// check takes sorted names.
func check(names []string, most limits) error {
	if len(names) > most.files {
		return invalid(msgTooMany, len(names), most.files)
	}
	root := false
	for _, name := range names {
		if !fs.ValidPath(name) || name == "." || len(name) > most.path || strings.ContainsAny(name, "\\\x00") {
			return invalid(msgBadPath, name, most.path)
		}
		for _, dir := range parents(name) {
			if _, isFile := slices.BinarySearch(names, dir); isFile {
				return invalid(msgFileAndDir, dir)
			}
		}
		terraform := strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tf.json")
		root = root || (terraform && !strings.Contains(name, "/"))
	}
	if !root {
		return invalid(msgNoTerraform)
	}
	return nil
}

// parents lists the directories above a file, outermost first.
func parents(name string) []string {
	var dirs []string
	for i, r := range name {
		if r == '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}
