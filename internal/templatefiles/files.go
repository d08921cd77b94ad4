package templatefiles

import "io/fs"

// A File is a regular file.
type File struct {
	Data []byte
	Mode fs.FileMode // 0o644, or 0o755 if it is executable.
}

// Files are by clean relative path, with slashes.
type Files map[string]File

// Inline returns the files that a manifest or a ConfigMap holds, as text or as bytes.
func Inline(text map[string]string, binary map[string][]byte) Files {
	files := Files{}
	for name, data := range binary {
		files[name] = File{Data: data, Mode: 0o644}
	}
	for name, body := range text {
		files[name] = File{Data: []byte(body), Mode: 0o644}
	}
	return files
}

// Limits on a template as Coder gets it, with its local modules.
const (
	MaxContent    = 3 << 20 // Bytes in all files.
	MaxFiles      = 1024    // Files, and as many folders.
	MaxPathLength = 1024    // Bytes in a file's path.
)
