package source

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/zstd"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

const (
	// A layer removes a file of the layers below it with an entry of that name after this prefix.
	whiteout = ".wh."
	// An entry of this name removes all that the layers below have in its folder.
	opaqueWhiteout = ".wh..wh..opq"

	gzipMagic     = "\x1f\x8b"
	zstdMagic     = "\x28\xb5\x2f\xfd"
	maxZstdWindow = 16 << 20
)

// layers flatten an image into one tree, and are its store. The library's own flattening bounds nothing, and silently
// drops links that lead out of the image.
type layers struct {
	root    *templatefiles.Node
	size    int // What the tree takes in memory.
	entries int // How many entries the archives have had so far.

	// Each layer is read through these, so that their limits hold for all layers together.
	downloaded, unpacked limitedReader
}

func newLayers() *layers {
	return &layers{
		root:       newFolder(),
		downloaded: limitedReader{left: MaxDownload, err: errDownloadTooLarge},
		unpacked:   limitedReader{left: MaxUnpacked, err: errUnpacksTooLarge},
	}
}

func newFolder() *templatefiles.Node {
	return &templatefiles.Node{Kind: templatefiles.Folder, Children: map[string]*templatefiles.Node{}}
}

func (*layers) List(_ context.Context, n *templatefiles.Node) (map[string]*templatefiles.Node, error) {
	return n.Children, nil
}

func (*layers) Read(_ context.Context, n *templatefiles.Node) ([]byte, error) {
	if n.Data == nil {
		return nil, templatefiles.ErrAbsent
	}
	return n.Data, nil
}

// add downloads a layer, and lays it over those that were added before.
func (l *layers) add(ctx context.Context, layer v1.Layer) error {
	blob, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer blob.Close()
	l.downloaded.Reader = blob
	// The tree outlives the readers, and must not keep their buffers.
	defer func() { l.downloaded.Reader, l.unpacked.Reader = nil, nil }()

	upper, unpackErr := l.unpack(ctx, bufio.NewReader(&l.downloaded))
	if errors.As(unpackErr, new(*templatefiles.InvalidError)) {
		return unpackErr
	}
	// The library checks the digest at the end of the blob. If that holds, a failure to unpack is the content's fault,
	// and not the network's.
	if _, err := io.Copy(io.Discard, &l.downloaded); err != nil {
		return err
	}
	if unpackErr != nil {
		return errNotArchive
	}
	merge(l.root, upper)
	return nil
}

// unpack reads one layer, a tar archive that may be compressed, into a tree of its own.
func (l *layers) unpack(ctx context.Context, blob *bufio.Reader) (*templatefiles.Node, error) {
	magic, _ := blob.Peek(len(zstdMagic))
	switch {
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		r, err := gzip.NewReader(blob)
		if err != nil {
			return nil, err
		}
		l.unpacked.Reader = r
	case string(magic) == zstdMagic:
		r, err := zstd.NewReader(blob, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		l.unpacked.Reader = r
	default:
		l.unpacked.Reader = blob
	}

	upper := newFolder()
	archive := tar.NewReader(&l.unpacked)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return upper, nil
		}
		if err != nil {
			return nil, err
		}
		if err := l.addEntry(upper, header, archive); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// addEntry adds one entry of an archive to its layer's tree.
func (l *layers) addEntry(upper *templatefiles.Node, header *tar.Header, content io.Reader) error {
	l.entries++
	if l.entries > MaxEntries {
		return errTooManyEntries
	}
	name, inside := templatefiles.CleanPath(header.Name)
	isFolder := header.Typeflag == tar.TypeDir
	switch {
	case !inside:
		return templatefiles.EntryLeaves(header.Name)
	case name == ".":
		return nil
	case len(name) > templatefiles.MaxPathLength && isFolder:
		return nil // It matters only if it has a file, which is refused in its turn.
	case len(name) > templatefiles.MaxPathLength:
		return templatefiles.ErrPathTooLong
	case header.Typeflag == tar.TypeXGlobalHeader:
		return nil // The command git archive writes one, which is no file.
	}

	parts := strings.Split(name, "/")
	if isFolder {
		l.makeFolders(upper, parts)
	} else {
		file, err := l.newFile(upper, header, content)
		if err != nil {
			return err
		}
		last := len(parts) - 1
		l.put(l.makeFolders(upper, parts[:last]), parts[last], file)
	}
	if l.size > MaxDownload {
		return errImageTooLarge
	}
	return nil
}

// makeFolders returns the folder at a path. It makes those that are missing, in place of any file that is in the way.
func (l *layers) makeFolders(dir *templatefiles.Node, parts []string) *templatefiles.Node {
	for _, part := range parts {
		if child := dir.Children[part]; child == nil || child.Kind != templatefiles.Folder {
			l.put(dir, part, newFolder())
			l.size += 2 * entryCost
		}
		dir = dir.Children[part]
	}
	return dir
}

func (l *layers) put(dir *templatefiles.Node, name string, child *templatefiles.Node) {
	// Without a copy, the name would keep the entry's whole path in memory.
	dir.Children[strings.Clone(name)] = child
	l.size += len(name) + entryCost
}

// newFile returns the node for an entry that is no folder.
func (l *layers) newFile(
	upper *templatefiles.Node, header *tar.Header, content io.Reader,
) (*templatefiles.Node, error) {
	file := &templatefiles.Node{Kind: templatefiles.Special}
	switch header.Typeflag {
	case tar.TypeSymlink:
		file = &templatefiles.Node{Kind: templatefiles.Link, Data: append([]byte{}, header.Linkname...)}
	case tar.TypeLink:
		for _, root := range []*templatefiles.Node{upper, l.root} {
			if target := find(root, header.Linkname); target != nil && target.Kind != templatefiles.Folder {
				return target, nil
			}
		}
		// A hard link to nothing becomes a symbolic link that leads out, and so is refused only if it is packed.
		file = &templatefiles.Node{Kind: templatefiles.Link, Data: []byte("/")}
	case tar.TypeReg, tar.TypeGNUSparse:
		file.Kind = templatefiles.Regular
		if header.Mode&0o100 != 0 {
			file.Kind = templatefiles.Executable
		}
		// A larger file could be part of no template, so its content isn't kept.
		if header.Size <= templatefiles.MaxContent {
			file.Data = make([]byte, header.Size)
			if _, err := io.ReadFull(content, file.Data); err != nil {
				return nil, err
			}
		}
	}
	l.size += len(file.Data)
	return file, nil
}

// find returns the node at a path, or nil. It follows no links.
func find(n *templatefiles.Node, name string) *templatefiles.Node {
	for part := range strings.SplitSeq(path.Clean(strings.TrimLeft(name, "/")), "/") {
		n = n.Children[part]
		if n == nil {
			return nil
		}
	}
	return n
}

// merge lays one folder over another. Whiteouts remove from the lower one alone.
func merge(lower, upper *templatefiles.Node) {
	if upper.Children[opaqueWhiteout] != nil {
		clear(lower.Children)
	}
	for name := range upper.Children {
		if hidden, ok := strings.CutPrefix(name, whiteout); ok {
			delete(lower.Children, hidden)
			delete(upper.Children, name)
		}
	}
	for name, n := range upper.Children {
		if n.Kind != templatefiles.Folder {
			lower.Children[name] = n
			continue
		}
		if below := lower.Children[name]; below == nil || below.Kind != templatefiles.Folder {
			lower.Children[name] = newFolder()
		}
		merge(lower.Children[name], n)
		delete(upper.Children, name) // So that no folder is held twice.
	}
}
