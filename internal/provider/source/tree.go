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

// A store holds the content of a tree's nodes. It is a Git pack, or the layers of an image.
type store interface {
	// list returns a folder's children by their names.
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

// A node is a file, a folder or a link. Only its store can read it.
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
	maxLinks  = 40       // In one path, as on Linux.
	maxListed = 16 << 20 // Bytes in the lists of folders that one walker keeps.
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
	lists  map[*node]map[string]*node // Each folder is listed once, so that a node can be known by its pointer.
	listed int                        // What lists takes in memory.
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
	trail := []place{{node: w.tree.root, path: "."}} // From the top down to where the path has led so far.
	links := 0
	for rest := name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		if part == "" || part == "." {
			continue
		}
		if part == ".." {
			if len(trail) == 1 {
				return place{}, errLeaves
			}
			trail = trail[:len(trail)-1]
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
		links++
		if links > maxLinks {
			return place{}, errLoop
		}
		target, err := w.target(ctx, next)
		if err != nil {
			return place{}, err
		}
		rest = target + "/" + rest
	}
	return trail[len(trail)-1], nil
}

// resolveFolder is resolve for a path that must lead to a folder.
func (w *walker) resolveFolder(ctx context.Context, name string) (place, error) {
	at, err := w.resolve(ctx, name)
	if err != nil {
		return place{}, err
	}
	if at.kind != folder {
		return place{}, errMissing
	}
	return at, nil
}

func (w *walker) child(ctx context.Context, dir place, name string) (place, error) {
	if dir.kind != folder {
		return place{}, errMissing
	}
	children, err := w.list(ctx, dir.node)
	if err != nil {
		return place{}, err
	}
	next := place{node: children[name], path: path.Join(dir.path, name)}
	switch {
	case next.node == nil:
		return next, errMissing
	case len(next.path) > MaxPathLength:
		return next, errPathTooLong
	case next.kind == submodule:
		return next, isSubmodule(next.path)
	}
	return next, nil
}

// target returns the path that a link holds, which must be relative.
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
