package source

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

// A packer collects a template's files from a tree.
type packer struct {
	walker
	top     place
	files   Files
	folders map[string]place // By their path in files.
	open    map[*node]bool   // The folders being added, to find loops.
	size    int
	modules string // The folder for the modules from outside top.
}

// pack returns the files and the variables of the template in a folder.
func pack(ctx context.Context, t *tree, dir string) (Files, map[string]string, error) {
	p := &packer{
		walker: walker{tree: t, lists: map[*node]map[string]*node{}},
		files:  Files{}, folders: map[string]place{}, open: map[*node]bool{},
	}
	var err error
	if p.top, err = p.resolve(ctx, dir); errors.Is(err, errMissing) || err == nil && p.top.kind != folder {
		return nil, nil, noPath(dir)
	} else if err != nil {
		return nil, nil, badLink(dir, err)
	}
	children, err := p.list(ctx, p.top.node)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Sorted(maps.Keys(children))
	// Before the limits, since a wrong path is the likelier mistake.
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

// leftOut is the rule of coder templates push, for a path in the archive whose folder is not left out.
func leftOut(name string, isFolder bool) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, ".") && base != ".terraform.lock.hcl" || strings.Contains(base, ".tfstate") ||
		!isFolder && (slices.Contains(mainVariableFiles, name) || isAutoVariables(name))
}

func (p *packer) addFolder(ctx context.Context, name string, dir place) error {
	if _, done := p.folders[name]; done {
		return nil
	}
	if p.folders[name] = dir; len(p.folders) > MaxFiles {
		return errTooManyFiles
	}
	p.open[dir.node] = true
	defer delete(p.open, dir.node)

	children, err := p.list(ctx, dir.node)
	if err != nil {
		return err
	}
	for _, base := range slices.Sorted(maps.Keys(children)) {
		if base == "" || base == "." || base == ".." || strings.ContainsAny(base, "/\x00") {
			return entryLeaves(dir.path + "/" + base)
		}
		// A module may be a folder above the template, which is packed already.
		if children[base] == p.top.node && p.modules != "" || leftOut(path.Join(name, base), children[base].kind == folder) {
			continue
		}
		if err := p.add(ctx, path.Join(name, base), path.Join(dir.path, base)); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) add(ctx context.Context, name, from string) error {
	at, err := p.resolve(ctx, from)
	switch {
	case err != nil:
		return badLink(from, err)
	case len(name) > MaxPathLength:
		return errPathTooLong
	case p.open[at.node]:
		return badLink(from, errLoop)
	case at.kind == folder:
		return p.addFolder(ctx, name, at)
	case len(p.files) == MaxFiles:
		return errTooManyFiles
	}
	file := File{Mode: 0o644}
	if at.kind == executable {
		file.Mode = 0o755
	}
	file.Data, err = p.read(ctx, at)
	p.files[name] = file
	return err
}

// read returns a file's content, and counts it toward the limit.
func (p *packer) read(ctx context.Context, at place) ([]byte, error) {
	if at.kind != regular && at.kind != executable {
		return nil, notAFile(at.path)
	}
	data, err := p.tree.read(ctx, at.node)
	if p.size += len(data); errors.Is(err, errAbsent) || p.size > MaxContent {
		return nil, tooMuchContent(at.path)
	}
	if len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/v1\n")) {
		return nil, isLFS(at.path)
	}
	return data, err
}

func digest(files Files, variables map[string]string) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(sum, "file %q %o %x\n", name, files[name].Mode, sha256.Sum256(files[name].Data))
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(sum, "variable %q %q\n", name, variables[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
