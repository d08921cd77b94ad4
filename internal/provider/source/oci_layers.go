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
)

const (
	whiteout       = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
	maxZstdWindow  = 16 << 20
)

// layers flatten an image. The library's way drops links that leave it in silence, and bounds nothing.
type layers struct {
	root                 *node
	size, entries        int
	downloaded, unpacked limitedReader
}

func newLayers() *layers {
	return &layers{
		root:       newFolder(),
		downloaded: limitedReader{left: MaxDownload, err: errDownloadTooLarge},
		unpacked:   limitedReader{left: MaxUnpacked, err: errUnpacksTooLarge},
	}
}

func newFolder() *node { return &node{kind: folder, children: map[string]*node{}} }

func (*layers) list(_ context.Context, n *node) (map[string]*node, error) { return n.children, nil }

func (*layers) read(_ context.Context, n *node) ([]byte, error) {
	if n.data == nil {
		return nil, errAbsent
	}
	return n.data, nil
}

func (l *layers) add(ctx context.Context, layer v1.Layer) error {
	blob, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer blob.Close()
	l.downloaded.Reader = blob
	// The tree outlives the readers, and must not keep their buffers.
	defer func() { l.downloaded.Reader, l.unpacked.Reader = nil, nil }()

	upper, err := l.unpack(ctx, bufio.NewReader(&l.downloaded))
	if errors.As(err, new(*InvalidError)) {
		return err
	}
	// The digest is checked at the end. If it holds, an error was in the content and not on the way.
	if _, err := io.Copy(io.Discard, &l.downloaded); err != nil {
		return err
	}
	if err != nil {
		return errNotArchive
	}
	merge(l.root, upper)
	return nil
}

func (l *layers) unpack(ctx context.Context, blob *bufio.Reader) (*node, error) {
	switch magic, _ := blob.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		r, err := gzip.NewReader(blob)
		if err != nil {
			return nil, err
		}
		l.unpacked.Reader = r
	case string(magic) == "\x28\xb5\x2f\xfd":
		r, err := zstd.NewReader(blob, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		l.unpacked.Reader = r
	default:
		l.unpacked.Reader = blob
	}

	upper, archive := newFolder(), tar.NewReader(&l.unpacked)
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return upper, nil
		}
		if err == nil {
			err = l.addEntry(upper, header, archive)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

func (l *layers) addEntry(upper *node, header *tar.Header, content io.Reader) error {
	name, inside := cleanPath(header.Name)
	switch l.entries++; {
	case l.entries > MaxEntries:
		return errTooManyEntries
	case !inside:
		return entryLeaves(header.Name)
	case name == "." || len(name) > MaxPathLength && header.Typeflag == tar.TypeDir:
		return nil
	case len(name) > MaxPathLength:
		return errPathTooLong
	case header.Typeflag == tar.TypeXGlobalHeader: // From git archive.
		return nil
	}
	n, err := l.newNode(upper, header, content)
	if err != nil {
		return err
	}
	dir := upper
	for parts := strings.Split(name, "/"); len(parts) > 0; parts = parts[1:] {
		next := dir.children[parts[0]]
		isFile := len(parts) == 1 && n != nil
		if isFile || next == nil || next.kind != folder {
			if next = n; !isFile {
				next = newFolder()
				l.size += 2 * entryCost
			}
			dir.children[strings.Clone(parts[0])] = next
			l.size += len(parts[0]) + entryCost
		}
		dir = next
	}
	if l.size > MaxDownload {
		return errImageTooLarge
	}
	return nil
}

// newNode returns nil for a folder.
func (l *layers) newNode(upper *node, header *tar.Header, content io.Reader) (*node, error) {
	n := &node{kind: regular}
	switch header.Typeflag {
	case tar.TypeDir:
		return nil, nil
	case tar.TypeSymlink:
		n.kind, n.data = link, append([]byte{}, header.Linkname...)
	case tar.TypeLink:
		for _, root := range []*node{upper, l.root} {
			if target := find(root, header.Linkname); target != nil && target.kind != folder {
				return target, nil
			}
		}
		// As a symbolic link that leads out, it is refused only if it is packed.
		n.kind, n.data = link, []byte("/")
	case tar.TypeReg, tar.TypeGNUSparse:
		if header.Mode&0o100 != 0 {
			n.kind = executable
		}
		if header.Size <= MaxContent {
			n.data = make([]byte, header.Size)
			if _, err := io.ReadFull(content, n.data); err != nil {
				return nil, err
			}
		}
	default:
		n.kind = special
	}
	l.size += len(n.data)
	return n, nil
}

func find(n *node, name string) *node {
	for part := range strings.SplitSeq(path.Clean(strings.TrimLeft(name, "/")), "/") {
		if n = n.children[part]; n == nil {
			return nil
		}
	}
	return n
}

// merge lays one folder over another. Whiteouts remove from the lower one alone.
func merge(lower, upper *node) {
	if upper.children[opaqueWhiteout] != nil {
		clear(lower.children)
	}
	for name := range upper.children {
		if hidden, ok := strings.CutPrefix(name, whiteout); ok {
			delete(lower.children, hidden)
			delete(upper.children, name)
		}
	}
	for name, n := range upper.children {
		if n.kind != folder {
			lower.children[name] = n
			continue
		}
		if below := lower.children[name]; below == nil || below.kind != folder {
			lower.children[name] = newFolder()
		}
		merge(lower.children[name], n)
		delete(upper.children, name) // So that no folder is held twice.
	}
}
