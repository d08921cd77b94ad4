package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// maxInput is far above what a fleet of manifests or the export of a namespace takes.
const maxInput = 32 << 20

// ReadFile returns the content of a file, or of standard input.
func (e *Env) ReadFile(path string) ([]byte, error) {
	in := e.In
	switch {
	case path != Stdin:
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		in = f
	case in == nil:
		return nil, errors.New("standard input can be read only once: name a file for the other inputs")
	default:
		e.In = nil
	}
	content, err := io.ReadAll(io.LimitReader(in, maxInput+1))
	if len(content) > maxInput {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it into several files", FileName(path), maxInput>>20)
	}
	return content, err
}

// FileName names a path in a message.
func FileName(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}
