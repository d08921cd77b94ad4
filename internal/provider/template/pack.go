package template

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// limits bound an archive.
type limits struct{ files, bytes, path int }

var (
	inlineLimits = limits{v1alpha1.MaxTemplateFiles, v1alpha1.MaxTemplateBytes, 255}
	// A provisioner's message holds 4 MiB, for the archive and a workspace's state together.
	remoteLimits = limits{templatefiles.MaxFiles, templatefiles.MaxContent, templatefiles.MaxPathLength}
)

// pack returns the archive of files that Coder can use, and that are within some limits.
func pack(files templatefiles.Files, most limits) ([]byte, error) {
	if err := check(slices.Sorted(maps.Keys(files)), most); err != nil {
		return nil, err
	}
	archive, err := templatefiles.Archive(files)
	if err != nil {
		return nil, reconciler.Wrap(err, "write the archive")
	}
	if len(archive) > most.bytes {
		return nil, invalid(msgTooLarge, len(archive), most.bytes)
	}
	return archive, nil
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
		for _, dir := range templatefiles.Parents(name) {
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
