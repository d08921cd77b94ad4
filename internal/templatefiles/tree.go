package templatefiles

import (
	"context"
	"errors"
	"path"
	"strings"
)

// A Tree is a whole source, such as one revision of a repository. A template is one of its folders.
type Tree interface {
	// Root returns the folder at the top.
	Root() *Node
	// List returns a folder's children by their names.
	List(context.Context, *Node) (map[string]*Node, error)
	// Read returns a file's content or a link's target, or ErrAbsent if it is too large.
	Read(context.Context, *Node) ([]byte, error)
}

// A Kind says what a Node is.
type Kind uint8

// The kinds of nodes.
const (
	Special Kind = iota // Such as a device.
	Regular
	Executable
	Folder
	Link
	Submodule
)

// A Node is a file, a folder or a link. Only its Tree can read it, by the fields for its kind of source.
type Node struct {
	Kind     Kind
	ID       [20]byte         // In Git.
	Data     []byte           // In an image.
	Children map[string]*Node // In an image.
	Path     string           // On a disk.
}

// A place is a node with its path in the source, which has no links in it.
type place struct {
	*Node
	path string
}

const (
	maxLinks  = 40       // In one path, as on Linux.
	maxListed = 16 << 20 // Bytes in the lists of folders that one walker keeps.
	entryCost = 128      // About what an entry of such a list takes beside its name.
)

// ErrAbsent means that a Tree doesn't have a node's content.
var ErrAbsent = errors.New("cannot find the object")

var (
	errMissing = errors.New("cannot find the path")
	errLeaves  = errors.New("cannot leave the source")
	errLoop    = errors.New("cannot follow a loop of links")
)

// CleanPath takes a path as people type it, from the top of the source.
func CleanPath(name string) (clean string, inside bool) {
	clean = path.Clean(strings.TrimLeft(name, "/"))
	return clean, clean != ".." && !strings.HasPrefix(clean, "../")
}

// A walker finds paths in a tree, for one goroutine.
type walker struct {
	tree   Tree
	lists  map[*Node]map[string]*Node // Each folder is listed once, so that a node can be known by its pointer.
	listed int                        // What lists takes in memory.
}

func (w *walker) list(ctx context.Context, dir *Node) (map[string]*Node, error) {
	if children, ok := w.lists[dir]; ok {
		return children, ctx.Err()
	}
	children, err := w.tree.List(ctx, dir)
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
	trail := []place{{Node: w.tree.Root(), path: "."}} // From the top down to where the path has led so far.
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
		if next.Kind != Link {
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
	if at.Kind != Folder {
		return place{}, errMissing
	}
	return at, nil
}

func (w *walker) child(ctx context.Context, dir place, name string) (place, error) {
	if dir.Kind != Folder {
		return place{}, errMissing
	}
	children, err := w.list(ctx, dir.Node)
	if err != nil {
		return place{}, err
	}
	next := place{Node: children[name], path: path.Join(dir.path, name)}
	switch {
	case next.Node == nil:
		return next, errMissing
	case len(next.path) > MaxPathLength:
		return next, ErrPathTooLong
	case next.Kind == Submodule:
		return next, isSubmodule(next.path)
	}
	return next, nil
}

// target returns the path that a link holds, which must be relative.
func (w *walker) target(ctx context.Context, at place) (string, error) {
	target, err := w.tree.Read(ctx, at.Node)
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
