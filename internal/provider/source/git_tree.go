package source

import (
	"context"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

var gitKinds = map[filemode.FileMode]kind{
	filemode.Dir: folder, filemode.Symlink: link, filemode.Submodule: submodule,
	filemode.Regular: regular, filemode.Deprecated: regular, filemode.Executable: executable,
}

// tree returns the files of a commit, with the pack as their store.
func (p *gitPack) tree(ctx context.Context, id string) (*tree, error) {
	var commit object.Commit
	err := p.decode(ctx, plumbing.NewHash(id), commit.Decode)
	if errors.Is(err, errAbsent) || errors.Is(err, object.ErrUnsupportedObject) {
		return nil, noCommit(id)
	}
	if err != nil {
		return nil, err
	}
	return &tree{
		store:   p,
		root:    &node{kind: folder, id: commit.TreeHash},
		subject: firstLine(commit.Message),
		size:    int(p.data.size) + len(p.offsets)*entryCost/2,
	}, nil
}

func (p *gitPack) object(ctx context.Context, id plumbing.Hash) (gitObject, error) {
	offset, ok := p.offsets[id]
	if !ok {
		return gitObject{}, errAbsent
	}
	return p.reader().objectAt(ctx, offset)
}

// decode hands an object to one of go-git's decoders.
func (p *gitPack) decode(ctx context.Context, id plumbing.Hash, into func(plumbing.EncodedObject) error) error {
	o, err := p.object(ctx, id)
	if err != nil {
		return err
	}
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(o.kind)
	_, _ = encoded.Write(o.data)
	return into(encoded)
}

func (p *gitPack) list(ctx context.Context, n *node) (map[string]*node, error) {
	var t object.Tree
	if err := p.decode(ctx, n.id, t.Decode); err != nil {
		return nil, err
	}
	if len(t.Entries) > MaxEntries {
		return nil, errTooManyEntries
	}
	children := make(map[string]*node, len(t.Entries))
	for _, e := range t.Entries {
		children[e.Name] = &node{kind: gitKinds[e.Mode], id: e.Hash}
	}
	return children, nil
}

func (p *gitPack) read(ctx context.Context, n *node) ([]byte, error) {
	o, err := p.object(ctx, n.id)
	return o.data, err
}
