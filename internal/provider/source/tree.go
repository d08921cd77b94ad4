package source

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A tree is one revision of a whole source.
type tree struct {
	store
	root    *node
	subject string
	size    int // In memory.
}

type store interface {
	list(context.Context, *node) (map[string]*node, error)
	// read returns a file's content or a link's target, or errAbsent if it was too large to keep.
	read(context.Context, *node) ([]byte, error)
}

type kind uint8

const (
	special kind = iota // Such as a device.
	regular
	executable
	folder
	link
	submodule
)

type node struct {
	kind     kind
	id       plumbing.Hash    // In Git.
	data     []byte           // In an image.
	children map[string]*node // In an image.
}

// A place is a node with its path in the source, which has no links in it.
type place struct {
	*node
	path string
}

const (
	maxLinks  = 40 // In one path, as on Linux.
	maxListed = 16 << 20
)

var (
	errMissing = errors.New("cannot find the path")
	errLeaves  = errors.New("cannot leave the source")
	errLoop    = errors.New("cannot follow a loop of links")
)

// cleanPath takes a path as people type it, from the top of the source.
func cleanPath(name string) (clean string, inside bool) {
	clean = path.Clean(strings.TrimLeft(name, "/"))
	return clean, clean != ".." && !strings.HasPrefix(clean, "../")
}

// A walker finds paths in a tree, for one goroutine.
type walker struct {
	tree   *tree
	lists  map[*node]map[string]*node
	listed int
}

func (w *walker) list(ctx context.Context, dir *node) (map[string]*node, error) {
	if children, ok := w.lists[dir]; ok {
		return children, ctx.Err()
	}
	children, err := w.tree.list(ctx, dir)
	if err != nil {
		return nil, err
	}
	for name := range children {
		w.listed += len(name) + entryCost
	}
	if w.listed > maxListed {
		return nil, errTooManyFiles
	}
	w.lists[dir] = children
	return children, nil
}

// resolve follows a path from the top as a kernel would, so .. after a link is the parent of its target.
func (w *walker) resolve(ctx context.Context, name string) (place, error) {
	trail := []place{{w.tree.root, "."}}
	for links := 0; name != ""; {
		var part string
		part, name, _ = strings.Cut(name, "/")
		if part == "" || part == "." {
			continue
		}
		if part == ".." {
			if trail = trail[:len(trail)-1]; len(trail) == 0 {
				return place{}, errLeaves
			}
			continue
		}
		next, err := w.child(ctx, trail[len(trail)-1], part)
		if err != nil {
			return place{}, err
		}
		if next.kind != link {
			trail = append(trail, next)
			continue
		}
		if links++; links > maxLinks {
			return place{}, errLoop
		}
		target, err := w.target(ctx, next)
		if err != nil {
			return place{}, err
		}
		name = target + "/" + name
	}
	return trail[len(trail)-1], nil
}

func (w *walker) child(ctx context.Context, dir place, name string) (place, error) {
	if dir.kind != folder {
		return place{}, errMissing
	}
	children, err := w.list(ctx, dir.node)
	next := place{children[name], path.Join(dir.path, name)}
	switch {
	case err != nil:
		return next, err
	case next.node == nil:
		return next, errMissing
	case len(next.path) > MaxPathLength:
		return next, errPathTooLong
	case next.kind == submodule:
		return next, isSubmodule(next.path)
	}
	return next, nil
}

func (w *walker) target(ctx context.Context, at place) (string, error) {
	target, err := w.tree.read(ctx, at.node)
	switch {
	case err != nil:
		return "", err
	case len(target) == 0 || len(target) > MaxPathLength:
		return "", errMissing
	case target[0] == '/':
		return "", errLeaves
	}
	return string(target), nil
}
