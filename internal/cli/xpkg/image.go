package xpkg

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// Crossplane's specification of a package has its YAML in one file, in a layer with this annotation. An .xpkg file
// can't hold a layer's annotations, so there a label of the image stands for it.
const (
	streamFile           = "package.yaml"
	annotationLayer      = "io.crossplane.xpkg"
	annotationLayerValue = "base"
)

// File returns the path of a package in a folder. One with a program has a file for each architecture.
func File(dir string, p Package, architecture string) string {
	if !p.HasProgram() {
		return filepath.Join(dir, p.Repository+".xpkg")
	}
	return filepath.Join(dir, p.Repository+"-"+architecture+".xpkg")
}

// Build adds a package's YAML to the image of its program, or to an empty one.
func Build(pkg Package, release Release, runtime v1.Image) (v1.Image, error) {
	objects, err := contents(pkg, release)
	if err != nil {
		return nil, err
	}
	stream, err := manifest.Marshal(objects...)
	if err != nil {
		return nil, err
	}
	layer, err := Layer(map[string][]byte{streamFile: stream}, "")
	if err != nil {
		return nil, err
	}
	digest, err := layer.Digest()
	if err != nil {
		return nil, err
	}
	configFile, err := runtime.ConfigFile()
	if err != nil {
		return nil, err
	}
	config := *configFile.Config.DeepCopy()
	config.Labels = map[string]string{
		AnnotationVersion:                       release.Version,
		annotationLayer + ":" + digest.String(): annotationLayerValue,
	}
	labelled, err := mutate.Config(runtime, config)
	if err != nil {
		return nil, fmt.Errorf("cannot label %s: %w", pkg.Repository, err)
	}
	return mutate.AppendLayers(labelled, layer)
}

// Layer returns a layer with some files by their paths, of which one may be executable. It has no times in it, so that
// the same files give the same digest.
func Layer(files map[string][]byte, executable string) (v1.Layer, error) {
	var buf bytes.Buffer
	archive := tar.NewWriter(&buf)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}
		if name == executable {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(buf.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}
