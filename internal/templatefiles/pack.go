package templatefiles

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// A packer collects a template's files from a tree. It deals in two kinds of path: a place has one in the source, and a
// name is one in the template that Coder gets.
type packer struct {
	walker
	top     place            // The template's folder.
	files   Files            // What has been packed.
	folders map[string]place // Where each packed folder came from, by its name.
	open    map[*Node]bool   // The folders that are being added, to find loops of links.
	size    int              // The bytes that have been read.
	modules string           // The name of the folder for modules from outside top, once those are being added.
}

// Pack returns the files and the variables of the template in a folder. The text of an [InvalidError] from it has the
// placeholders {source}.path for that folder and {location} for the tree, which the caller fills in.
func Pack(ctx context.Context, t Tree, dir string) (Files, map[string]string, error) {
	p := &packer{
		walker:  walker{tree: t, lists: map[*Node]map[string]*Node{}},
		files:   Files{},
		folders: map[string]place{},
		open:    map[*Node]bool{},
	}
	top, err := p.resolveFolder(ctx, dir)
	if errors.Is(err, errMissing) {
		return nil, nil, noPath(dir)
	}
	if err != nil {
		return nil, nil, badLink(dir, err)
	}
	p.top = top

	children, err := p.list(ctx, p.top.Node)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Sorted(maps.Keys(children))
	// This comes before the limits, since a wrong path is the likelier mistake.
	if !slices.ContainsFunc(names, isTerraform) {
		return nil, nil, noTerraform(dir)
	}
	if err := p.addFolder(ctx, ".", p.top); err != nil {
		return nil, nil, err
	}
	if err := p.addModules(ctx); err != nil {
		return nil, nil, err
	}
	variables, err := p.variables(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	return p.files, variables, nil
}

// leftOut reports whether coder templates push leaves a file or folder out, given that it packs the folder above.
func leftOut(name string, isFolder bool) bool {
	base := path.Base(name)
	hidden := strings.HasPrefix(base, ".") && base != ".terraform.lock.hcl"
	isState := strings.Contains(base, ".tfstate")
	// Variables are sent beside the files.
	isVariables := !isFolder && (slices.Contains(mainVariableFiles, name) || isAutoVariables(name))
	return hidden || isState || isVariables
}

// isPlainName reports whether a name in a folder is one step down. A crafted Git tree can have any name.
func isPlainName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\x00")
}

// addFolder packs a folder of the source under a name, with all that is in it.
func (p *packer) addFolder(ctx context.Context, name string, dir place) error {
	if _, done := p.folders[name]; done {
		return nil
	}
	p.folders[name] = dir
	if len(p.folders) > MaxFiles {
		return errTooManyFiles
	}
	p.open[dir.Node] = true
	defer delete(p.open, dir.Node)

	children, err := p.list(ctx, dir.Node)
	if err != nil {
		return err
	}
	for _, base := range slices.Sorted(maps.Keys(children)) {
		if !isPlainName(base) {
			return EntryLeaves(dir.path + "/" + base)
		}
		child := children[base]
		// A module may be a folder above the template. The template itself is packed already.
		isTemplate := p.modules != "" && child == p.top.Node
		if isTemplate || leftOut(path.Join(name, base), child.Kind == Folder) {
			continue
		}
		if err := p.add(ctx, path.Join(name, base), path.Join(dir.path, base)); err != nil {
			return err
		}
	}
	return nil
}

// add packs what a path in the source leads to under a name. A link is replaced by its target.
func (p *packer) add(ctx context.Context, name, from string) error {
	at, err := p.resolve(ctx, from)
	switch {
	case err != nil:
		return badLink(from, err)
	case len(name) > MaxPathLength:
		return ErrPathTooLong
	case p.open[at.Node]:
		return badLink(from, errLoop)
	case at.Kind == Folder:
		return p.addFolder(ctx, name, at)
	case len(p.files) == MaxFiles:
		return errTooManyFiles
	}
	file := File{Mode: 0o644}
	if at.Kind == Executable {
		file.Mode = 0o755
	}
	file.Data, err = p.read(ctx, at)
	p.files[name] = file
	return err
}

// read returns a file's content, and counts it toward the limit.
func (p *packer) read(ctx context.Context, at place) ([]byte, error) {
	if at.Kind != Regular && at.Kind != Executable {
		return nil, notAFile(at.path)
	}
	data, err := p.tree.Read(ctx, at.Node)
	p.size += len(data)
	if errors.Is(err, ErrAbsent) || p.size > MaxContent {
		return nil, tooMuchContent(at.path)
	}
	isLFSPointer := len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/v1\n"))
	if isLFSPointer {
		return nil, isLFS(at.path)
	}
	return data, err
}

// Digest returns a hash that changes with any file, mode or variable.
func Digest(files Files, variables map[string]string) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(sum, "file %q %o %x\n", name, files[name].Mode, sha256.Sum256(files[name].Data))
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(sum, "variable %q %q\n", name, variables[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
