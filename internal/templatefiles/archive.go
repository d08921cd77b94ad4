package templatefiles

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

var errUnpacksTooLarge = fmt.Errorf("it holds more than %d MiB", MaxContent>>20)

// Archive writes a tar archive. The same files give the same bytes.
func Archive(files Files) ([]byte, error) {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	listed := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Coder's provisioner makes only the directories that the archive lists.
		for _, dir := range Parents(name) {
			if listed[dir] {
				continue
			}
			listed[dir] = true
			if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755}); err != nil {
				return nil, err
			}
		}
		file := files[name]
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: int64(file.Mode), Size: int64(len(file.Data))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(file.Data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return buf.Bytes(), err
}

// Parents lists the directories above a file, outermost first.
func Parents(name string) []string {
	var dirs []string
	for i, r := range name {
		if r == '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

// Compress returns the archive of some files, compressed with gzip.
func Compress(files Files) ([]byte, error) {
	archive, err := Archive(files)
	if err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, _ = w.Write(archive) // A buffer takes all.
	err = w.Close()
	return buf.Bytes(), err
}

// Decompress returns the files that Compress was given. It doesn't check their names.
func Decompress(compressed []byte) (Files, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	whole, err := io.ReadAll(io.LimitReader(unzipped, MaxContent+1))
	if err != nil {
		return nil, err
	}
	if len(whole) > MaxContent {
		return nil, errUnpacksTooLarge
	}
	archive := tar.NewReader(bytes.NewReader(whole))

	files := Files{}
	size := int64(0)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag == tar.TypeDir {
			continue
		}
		if header.Typeflag != tar.TypeReg {
			return nil, fmt.Errorf("%.200q is not a regular file", header.Name)
		}
		// A sparse file is larger than the room that it takes in the archive.
		if header.Size > MaxContent-size {
			return nil, errUnpacksTooLarge
		}
		size += header.Size

		file := File{Mode: 0o644}
		if header.Mode&0o100 != 0 {
			file.Mode = 0o755
		}
		file.Data, err = io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[header.Name] = file
	}
}
