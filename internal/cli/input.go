package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const msgFileTooLarge = "%s is larger than %d MiB: pass fewer objects at a time"

// ReadFile returns the content of a file, or of standard input if the path is Stdin.
func (e *Env) ReadFile(path string) ([]byte, error) {
	in, err := e.open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()

	content, err := io.ReadAll(io.LimitReader(in, manifest.MaxBytes+1))
	if len(content) > manifest.MaxBytes {
		return nil, fmt.Errorf(msgFileTooLarge, FileName(path), manifest.MaxBytes>>20)
	}
	return content, err
}

func (e *Env) open(path string) (io.ReadCloser, error) {
	if path != Stdin {
		return os.Open(path)
	}
	if e.In == nil {
		return nil, errors.New("standard input can be read only once: name a file for the other inputs")
	}
	// A second reader would find standard input empty, and take that for its content. So the first takes it away.
	in := e.In
	e.In = nil
	return io.NopCloser(in), nil
}

// FileName names a path in a message.
func FileName(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}
