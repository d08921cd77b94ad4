package source

import (
	"bytes"
	"errors"
	"io"
)

const chunkSize = 256 << 10

// chunks hold a download in pieces, since one growing slice would take twice the memory.
type chunks struct {
	pieces [][]byte
	size   int64
}

func readChunks(r io.Reader) (*chunks, error) {
	c := &chunks{}
	var buffer bytes.Buffer
	for {
		buffer.Reset()
		n, err := io.CopyN(&buffer, r, chunkSize)
		c.pieces = append(c.pieces, bytes.Clone(buffer.Bytes()))
		c.size += n
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *chunks) ReadAt(p []byte, offset int64) (int, error) {
	n := 0
	for n < len(p) {
		at := offset + int64(n)
		if at >= c.size {
			return n, io.EOF
		}
		n += copy(p[n:], c.pieces[at/chunkSize][at%chunkSize:])
	}
	return n, nil
}
