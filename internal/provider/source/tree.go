package source

import (
	"context"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A tree is one revision of a whole source.
type tree struct {
	store
	root    *templatefiles.Node
	subject string
	size    int // In memory.
}

func (t *tree) Root() *templatefiles.Node { return t.root }

// A store holds the content of a tree's nodes. It is a Git pack, or the layers of an image.
type store interface {
	List(context.Context, *templatefiles.Node) (map[string]*templatefiles.Node, error)
	Read(context.Context, *templatefiles.Node) ([]byte, error)
}
