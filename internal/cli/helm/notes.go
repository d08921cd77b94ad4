package helm

import (
	"fmt"
)

// A Note is about a value that isn't carried over as it is.
type Note struct {
	// Path is that of the value in the input, such as coder.service.type.
	Path string
	// Text says what became of the value, and what to do. It never quotes the value of an environment variable, which
	// may be a secret.
	Text string
}

func (n Note) String() string { return n.Path + ": " + n.Text + "." }

// Notes are in the order in which they were taken.
type Notes []Note

func (n *Notes) add(path, format string, args ...any) {
	*n = append(*n, Note{Path: path, Text: fmt.Sprintf(format, args...)})
}
