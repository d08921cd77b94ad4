package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A File is one file of the input.
type File struct {
	// Path is as the user would write it.
	Path string
	// Folder is the argument within which the file was found. It is empty if the user named the file itself.
	Folder  string
	Content []byte
}

// A file is a File that has been parsed.
type file struct {
	File

	// location is the absolute path, with slashes.
	location string
	// documents are nil if err says why they can't be read.
	documents []tree
	err       error
	// holdsValues is false for manifests, and for the files of Kustomize and of a chart.
	holdsValues bool
	// used is true once a release has read its values.
	used bool
}

func (f *file) named() bool    { return f.Folder == "" }
func (f *file) folder() string { return path.Dir(f.location) }

// values returns what a values file holds, and marks it as used.
func (f *file) values() (tree, error) {
	f.used = true
	if f.err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, f.err)
	}
	values := merge(f.documents...)
	if err := manifest.CheckSize(values); err != nil {
		return nil, err
	}
	if isEncrypted(values) {
		return nil, fmt.Errorf(msgEncrypted, cmp.Or(f.Path, "it"))
	}
	return values, nil
}

// mayBeCoderValues reports whether the user named a values file, or else whether its keys are those of Coder's charts.
func (f *file) mayBeCoderValues() bool {
	if !f.holdsValues {
		return false
	}
	release := Release{Values: merge(f.documents...)}
	return f.named() || release.isCoder()
}

// An input is all that the user gave. Its parts refer to each other: objects by their names, and files by their paths.
type input struct {
	files          []*file
	objects        []*manifest.Object
	fileOf         map[*manifest.Object]*file
	kustomizations []*kustomization
	// generatedFrom has the file behind each key that a kustomization makes of one.
	generatedFrom map[generatedKey]*file
	// spare are the values files that nothing names by their path.
	spare []*file
}

// parseInput fails only for a file that the user named. A folder may hold anything beside a release.
func parseInput(files []File) (*input, error) {
	in := &input{fileOf: map[*manifest.Object]*file{}, generatedFrom: map[generatedKey]*file{}}
	for _, given := range files {
		location, err := filepath.Abs(given.Path)
		if err != nil {
			return nil, err
		}
		f := &file{File: given, location: filepath.ToSlash(location)}
		if earlier := in.fileAt(f.location); earlier != nil {
			// A file may be named beside its folder, to choose it.
			if f.named() {
				earlier.Folder = ""
			}
			continue
		}
		in.files = append(in.files, f)
		f.err = in.parse(f)
	}
	for _, f := range in.files {
		if f.err != nil && f.named() {
			return nil, in.errorOf(f)
		}
	}
	for _, k := range in.kustomizations {
		in.objects = append(in.objects, k.generated(in)...)
	}
	return in, nil
}

// errorOf says why a file can't be read. It names the file if there are several.
func (in *input) errorOf(f *file) error {
	if len(in.files) == 1 && f.named() {
		return f.err
	}
	return fmt.Errorf("%s: %w", f.Path, f.err)
}

// parse adds what a file holds to the input.
func (in *input) parse(f *file) error {
	documents, err := parseDocuments(f.Content)
	// The search for another tool's marks would take seconds in so large a file.
	if errors.Is(err, manifest.ErrPastLimit) {
		return err
	}
	if template := templateError(f.File, err); template != nil {
		return template
	}
	if err != nil {
		return err
	}
	f.documents = documents

	name := path.Base(f.location)
	if name == chartFile {
		return nil
	}
	if strings.HasPrefix(name, "kustomization.y") && !slices.ContainsFunc(documents, isObject) {
		return in.addKustomization(f, merge(documents...))
	}
	if !slices.ContainsFunc(documents, isObject) {
		f.holdsValues = true
		return nil
	}

	objects, err := manifest.Parse(f.Content)
	if err != nil {
		return err
	}
	for _, o := range objects {
		in.objects = append(in.objects, o)
		in.fileOf[o] = f
		if o.GroupVersionKind().Group != groupKustomize {
			continue
		}
		if err := in.addKustomization(f, o.Object); err != nil {
			return err
		}
	}
	return nil
}

// isObject tells a Kubernetes object from values. It counts one that has lost its apiVersion or its kind, so that the
// error names those.
func isObject(document tree) bool {
	hasType := document["apiVersion"] != nil && document["kind"] != nil
	hasBody := document["metadata"] != nil && document["spec"] != nil
	return hasType || hasBody
}

// isEncrypted reports whether SOPS has encrypted a document, whose values would then be imported as ciphertext.
func isEncrypted(document tree) bool { return document["sops"] != nil }

// fileAt returns the file with an absolute path, or nil.
func (in *input) fileAt(location string) *file {
	for _, f := range in.files {
		if f.location == location {
			return f
		}
	}
	return nil
}

// unreadable returns the files of a folder that speak of Coder, but could not be read.
func (in *input) unreadable() []*file {
	return slices.DeleteFunc(slices.Clone(in.files), func(f *file) bool {
		return f.err == nil || !bytes.Contains(f.Content, []byte(ChartServer))
	})
}

// unusedValues returns the files that may hold Coder's values, and that no release has read.
func (in *input) unusedValues() []*file {
	return slices.DeleteFunc(slices.Clone(in.files), func(f *file) bool { return f.used || !f.mayBeCoderValues() })
}

// objectsNear returns all objects, with those first whose folders are nearest to that of a file. A repository often has
// the same name in the folders of several clusters.
func (in *input) objectsNear(f *file) []*manifest.Object {
	folders := strings.Split(f.folder(), "/")
	shared := map[*file]int{}
	for _, other := range in.files {
		for i, name := range strings.Split(other.folder(), "/") {
			if i == len(folders) || folders[i] != name {
				break
			}
			shared[other]++
		}
	}
	objects := slices.Clone(in.objects)
	slices.SortStableFunc(objects, func(a, b *manifest.Object) int { return shared[in.fileOf[b]] - shared[in.fileOf[a]] })
	return objects
}

// inRepository returns the files at a path from the root of a repository, which may be a pattern, in lexical order. The
// root is unknown, so it is taken to be the highest folder that has such a file. If several have one, there is none.
func (in *input) inRepository(pattern string) []*file {
	pattern = strings.TrimPrefix(path.Clean("/"+pattern), "/")
	depth := strings.Count(pattern, "/") + 1
	byRoot := map[string][]*file{}
	var highest []string
	for _, f := range in.files {
		names := strings.Split(f.location, "/")
		if len(names) < depth {
			continue
		}
		rootNames, rest := names[:len(names)-depth], names[len(names)-depth:]
		if matches, _ := path.Match(pattern, path.Join(rest...)); !matches { // A bad pattern matches nothing.
			continue
		}
		root := strings.Join(rootNames, "/")
		byRoot[root] = append(byRoot[root], f)
		if highest == nil || len(rootNames) < len(highest) {
			highest = rootNames
		}
	}
	for root := range byRoot {
		isRival := root != strings.Join(highest, "/") && strings.Count(root, "/")+1 == len(highest)
		if isRival {
			return nil
		}
	}
	files := byRoot[strings.Join(highest, "/")]
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.location, b.location) })
	return files
}

// takeSpare returns a file that stands for a path in a repository although it lies elsewhere, or none. It has the
// same name, unless anyName allows any that the user named.
func (in *input) takeSpare(wanted string, anyName bool) []*file {
	i := slices.IndexFunc(in.spare, func(f *file) bool {
		if f.named() {
			return path.Base(f.location) == path.Base(wanted)
		}
		// The folders below the one that was named must agree, so that dev/values.yaml isn't taken for prod/values.yaml.
		within, err := filepath.Rel(f.Folder, f.Path)
		return err == nil && strings.HasSuffix("/"+wanted, "/"+filepath.ToSlash(within))
	})
	if i < 0 && anyName {
		i = slices.IndexFunc(in.spare, (*file).named)
	}
	if i < 0 {
		return nil
	}
	taken := in.spare[i]
	in.spare = slices.Delete(in.spare, i, i+1)
	return []*file{taken}
}
