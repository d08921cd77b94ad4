package source

import (
	"context"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

var gitKinds = map[filemode.FileMode]templatefiles.Kind{
	filemode.Dir: templatefiles.Folder, filemode.Symlink: templatefiles.Link, filemode.Submodule: templatefiles.Submodule,
	filemode.Regular:    templatefiles.Regular,
	filemode.Deprecated: templatefiles.Regular,
	filemode.Executable: templatefiles.Executable,
}

// tree returns the files of a commit, with the pack as their store.
func (p *gitPack) tree(ctx context.Context, id string) (*tree, error) {
	var commit object.Commit
	err := p.decode(ctx, plumbing.NewHash(id), commit.Decode)
	if errors.Is(err, templatefiles.ErrAbsent) || errors.Is(err, object.ErrUnsupportedObject) {
		return nil, noCommit(id)
	}
	if err != nil {
		return nil, err
	}
	return &tree{
		store:   p,
		root:    &templatefiles.Node{Kind: templatefiles.Folder, ID: commit.TreeHash},
		subject: firstLine(commit.Message),
		size:    int(p.data.size) + len(p.offsets)*entryCost/2,
	}, nil
}

func (p *gitPack) object(ctx context.Context, id plumbing.Hash) (gitObject, error) {
	offset, ok := p.offsets[id]
	if !ok {
		return gitObject{}, templatefiles.ErrAbsent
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

func (p *gitPack) List(ctx context.Context, n *templatefiles.Node) (map[string]*templatefiles.Node, error) {
	var t object.Tree
	if err := p.decode(ctx, n.ID, t.Decode); err != nil {
		return nil, err
	}
	if len(t.Entries) > MaxEntries {
		return nil, errTooManyEntries
	}
	children := make(map[string]*templatefiles.Node, len(t.Entries))
	for _, e := range t.Entries {
		children[e.Name] = &templatefiles.Node{Kind: gitKinds[e.Mode], ID: e.Hash}
	}
	return children, nil
}

func (p *gitPack) Read(ctx context.Context, n *templatefiles.Node) ([]byte, error) {
	o, err := p.object(ctx, n.ID)
	return o.data, err
}
