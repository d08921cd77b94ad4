package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	maxObject     = 8 << 20 // A larger object is never held in memory.
	maxDeltaChain = 4095    // Git's own limit.
)

// errAbsent is for an object that the server or the index left out for its size, or that is based on such a one.
var errAbsent = errors.New("cannot find the object")

// A gitPack stays compressed, and unpacks only the objects that are read.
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
	// A delta's base may be a delta that comes later.
	for {
		var waiting []int64
		for _, offset := range deltas {
			switch o, err := r.at(ctx, offset); {
			case errors.Is(err, errAbsent):
				waiting = append(waiting, offset)
			case err != nil:
				return nil, err
			default:
				p.offsets[plumbing.ComputeHash(o.kind, o.data)] = offset
			}
		}
		if len(waiting) == len(deltas) {
			return p, nil
		}
		deltas = waiting
	}
}

// A packReader serves one goroutine.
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
		h, err := r.scanner.NextObjectHeader()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		size := uint64(h.Length)
		if size <= min(left, maxObject) {
			if size, err = r.index(h); err != nil {
				return nil, err
			}
			if h.Type.IsDelta() {
				deltas = append(deltas, h.Offset)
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

// index reads the object after a header, and returns its unpacked size.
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

func (r *packReader) inflate(h *packfile.ObjectHeader) ([]byte, error) {
	if uint64(h.Length) > maxObject {
		return nil, errAbsent
	}
	buffer := bytes.NewBuffer(make([]byte, 0, h.Length))
	// Hiding ReadFrom keeps the buffer from growing.
	_, _, err := r.scanner.NextObject(struct{ io.Writer }{buffer})
	return buffer.Bytes(), err
}

// patchedSize reads the second of the two sizes that a delta starts with.
func patchedSize(delta []byte) uint64 {
	r := bytes.NewReader(delta)
	_, _ = binary.ReadUvarint(r)
	size, _ := binary.ReadUvarint(r)
	return size
}

// at returns the object at an offset. It holds one step of a chain of deltas at a time.
func (r *packReader) at(ctx context.Context, offset int64) (gitObject, error) {
	chain, o, err := r.chain(offset)
	for i := len(chain) - 1; i >= 0 && err == nil; i-- {
		o, err = r.apply(o, chain[i])
		err = errors.Join(err, ctx.Err())
	}
	return o, errors.Join(err, ctx.Err())
}

// chain lists the offsets that lead to a whole object, or up to one that was read lately, which it returns.
func (r *packReader) chain(offset int64) (chain []int64, base gitObject, err error) {
	for len(chain) <= maxDeltaChain {
		if o, ok := r.recent[offset]; ok {
			return chain, o, nil
		}
		chain = append(chain, offset)
		h, err := r.scanner.SeekObjectHeader(offset)
		if err != nil || !h.Type.IsDelta() {
			return chain, base, err
		}
		if offset = h.OffsetReference; h.Type == plumbing.REFDeltaObject {
			if offset = r.offsets[h.Reference]; offset == 0 {
				return nil, base, errAbsent
			}
		}
	}
	return nil, base, errUnreadable
}

func (r *packReader) apply(base gitObject, offset int64) (gitObject, error) {
	h, err := r.scanner.SeekObjectHeader(offset)
	if err != nil {
		return base, err
	}
	o := gitObject{kind: h.Type}
	if o.data, err = r.inflate(h); err != nil {
		return o, err
	}
	if h.Type.IsDelta() {
		if patchedSize(o.data) > maxObject {
			return o, errAbsent
		}
		o.kind = base.kind
		if o.data, err = packfile.PatchDelta(base.data, o.data); err != nil {
			return o, err
		}
	}
	if r.recentSize += cap(o.data) + entryCost; r.recentSize > maxObject {
		clear(r.recent)
		r.recentSize = cap(o.data)
	}
	r.recent[offset] = o
	return o, nil
}
