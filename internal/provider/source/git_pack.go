package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A server sends a packfile: a row of compressed objects. Some are whole, and others are deltas, which say how to make
// an object from a base that may itself be a delta. Objects refer to each other by hash, and the packfile has no index
// of those. So indexPack unpacks each object once to learn its hash, and keeps only its offset.

const (
	maxObject     = 8 << 20 // A larger object is never held in memory.
	maxDeltaChain = 4095    // Git's own limit.
)

// A gitPack is a packfile with its index. It stays compressed, and unpacks only the objects that are read.
type gitPack struct {
	data    *chunks
	offsets map[plumbing.Hash]int64
}

type gitObject struct {
	kind plumbing.ObjectType
	data []byte
}

func indexPack(ctx context.Context, data *chunks) (*gitPack, error) {
	p := &gitPack{data: data, offsets: map[plumbing.Hash]int64{}}
	r := p.reader()
	deltas, err := r.scan(ctx)
	if err != nil {
		return nil, err
	}
	// A delta's base may be a delta that comes later, so this goes round until a round finds nothing new.
	for {
		var waiting []int64
		for _, offset := range deltas {
			object, err := r.objectAt(ctx, offset)
			if errors.Is(err, templatefiles.ErrAbsent) {
				waiting = append(waiting, offset)
				continue
			}
			if err != nil {
				return nil, err
			}
			p.offsets[plumbing.ComputeHash(object.kind, object.data)] = offset
		}
		if len(waiting) == len(deltas) {
			return p, nil
		}
		deltas = waiting
	}
}

// A packReader unpacks objects of a gitPack, for one goroutine.
type packReader struct {
	*gitPack
	scanner *packfile.Scanner
	// Deltas follow their bases, so the latest objects save most of the work.
	recent     map[int64]gitObject
	recentSize int
}

func (p *gitPack) reader() *packReader {
	scanner := packfile.NewScanner(io.NewSectionReader(p.data, 0, p.data.size))
	return &packReader{gitPack: p, scanner: scanner, recent: map[int64]gitObject{}}
}

// scan checks the limits, indexes the whole objects, and returns where the deltas are.
func (r *packReader) scan(ctx context.Context) (deltas []int64, err error) {
	_, count, err := r.scanner.Header()
	if err != nil {
		return nil, err
	}
	if count > MaxEntries {
		return nil, errTooManyEntries
	}
	left := uint64(MaxUnpacked)
	for range count {
		header, err := r.scanner.NextObjectHeader()
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		size := uint64(header.Length)
		// An object that is too large is left out of the index, and counts toward the limit all the same.
		if size <= min(left, maxObject) {
			size, err = r.index(header)
			if err != nil {
				return nil, err
			}
			if header.Type.IsDelta() {
				deltas = append(deltas, header.Offset)
			}
		}
		if size > left {
			return nil, errUnpacksTooLarge
		}
		left -= size
	}
	_, err = r.scanner.Checksum()
	return deltas, err
}

// index reads the object after a header, and returns its unpacked size. It indexes the object unless it is a delta.
func (r *packReader) index(h *packfile.ObjectHeader) (uint64, error) {
	if h.Type.IsDelta() {
		delta, err := r.inflate(h)
		return max(patchedSize(delta), uint64(h.Length)), err
	}
	hasher := plumbing.NewHasher(h.Type, h.Length)
	_, _, err := r.scanner.NextObject(hasher)
	r.offsets[hasher.Sum()] = h.Offset
	return uint64(h.Length), err
}

// inflate returns the decompressed bytes after a header, which for a delta are the delta itself.
func (r *packReader) inflate(h *packfile.ObjectHeader) ([]byte, error) {
	if uint64(h.Length) > maxObject {
		return nil, templatefiles.ErrAbsent
	}
	buffer := bytes.NewBuffer(make([]byte, 0, h.Length))
	// Hiding ReadFrom keeps the buffer from growing.
	_, _, err := r.scanner.NextObject(struct{ io.Writer }{buffer})
	return buffer.Bytes(), err
}

// patchedSize returns the size of the object that a delta makes. A delta starts with its base's size, and then that.
func patchedSize(delta []byte) uint64 {
	r := bytes.NewReader(delta)
	_, _ = binary.ReadUvarint(r)
	size, _ := binary.ReadUvarint(r)
	return size
}

// objectAt returns the object at an offset. It holds one step of a chain of deltas at a time.
func (r *packReader) objectAt(ctx context.Context, offset int64) (gitObject, error) {
	chain, object, err := r.chain(offset)
	if err != nil {
		return gitObject{}, errors.Join(err, ctx.Err())
	}
	for _, step := range slices.Backward(chain) {
		object, err = r.unpack(object, step)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return gitObject{}, err
		}
	}
	return object, ctx.Err()
}

// chain follows an object's bases, and returns the offsets that must be unpacked to get it, last first. It ends at a
// whole object, or before one that is among the recent, which it then returns as base.
func (r *packReader) chain(offset int64) (chain []int64, base gitObject, err error) {
	for len(chain) <= maxDeltaChain {
		if recent, ok := r.recent[offset]; ok {
			return chain, recent, nil
		}
		chain = append(chain, offset)
		header, err := r.scanner.SeekObjectHeader(offset)
		if err != nil {
			return nil, gitObject{}, err
		}

		switch header.Type {
		case plumbing.OFSDeltaObject:
			offset = header.OffsetReference
		case plumbing.REFDeltaObject:
			offset = r.offsets[header.Reference]
			if offset == 0 {
				return nil, gitObject{}, templatefiles.ErrAbsent
			}
		default:
			return chain, gitObject{}, nil
		}
	}
	return nil, gitObject{}, errUnreadable
}

// unpack returns the object at an offset. If that is a delta, it applies it to base.
func (r *packReader) unpack(base gitObject, offset int64) (gitObject, error) {
	header, err := r.scanner.SeekObjectHeader(offset)
	if err != nil {
		return gitObject{}, err
	}
	data, err := r.inflate(header)
	if err != nil {
		return gitObject{}, err
	}
	object := gitObject{kind: header.Type, data: data}
	if header.Type.IsDelta() {
		if patchedSize(data) > maxObject {
			return gitObject{}, templatefiles.ErrAbsent
		}
		patched, err := packfile.PatchDelta(base.data, data)
		if err != nil {
			return gitObject{}, err
		}
		object = gitObject{kind: base.kind, data: patched}
	}
	r.remember(offset, object)
	return object, nil
}

// remember adds an object to the recent ones. If they would take too much memory, it forgets all the others.
func (r *packReader) remember(offset int64, object gitObject) {
	r.recentSize += cap(object.data) + entryCost
	if r.recentSize > maxObject {
		clear(r.recent)
		r.recentSize = cap(object.data)
	}
	r.recent[offset] = object
}
