package xpkg

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	msgNoFiles      = "cannot find %s: pass the folder that has the .xpkg files of release %s as --packages"
	msgOtherVersion = "%s is of version %q, and this command installs %s: " +
		"use the command and the packages of one release"
)

// Load returns the images of a package. Those with a program come from a folder. The Configuration names the
// others by their registry, so it is built now.
func Load(dir string, p Package, r Release) ([]v1.Image, error) {
	if !p.HasProgram() {
		image, err := Build(p, r, empty.Image)
		return []v1.Image{image}, err
	}
	files, _ := fs.Glob(os.DirFS(dir), File("", p, "*")) // The pattern is ours.
	if len(files) == 0 {
		return nil, fmt.Errorf(msgNoFiles, File(dir, p, "*"), r.Version)
	}
	var images []v1.Image
	for _, file := range files {
		file = filepath.Join(dir, file)
		image, err := tarball.ImageFromPath(file, nil)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: download it again: %w", file, err)
		}
		config, err := image.ConfigFile()
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: download it again: %w", file, err)
		}
		if version := config.Config.Labels[AnnotationVersion]; version != r.Version {
			return nil, fmt.Errorf(msgOtherVersion, file, version, r.Version)
		}
		images = append(images, image)
	}
	return images, nil
}

// Push writes a package to its registry: as an image, or as an index if it has several.
func Push(ctx context.Context, p Package, r Release, images []v1.Image) error {
	var index v1.ImageIndex = empty.Index
	var artifact remote.Taggable
	for _, image := range images {
		image, platform, err := annotated(image)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", p.Repository, err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
		artifact = image
	}
	if len(images) > 1 {
		artifact = index
	}
	tag, err := name.NewTag(r.Reference(p))
	if err == nil {
		err = remote.Push(tag, artifact, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	if err != nil {
		return fmt.Errorf("cannot push %s (credentials come from `docker login`): %w", r.Reference(p), err)
	}
	return nil
}

// annotated marks the layer with the YAML, which is the last, so that Crossplane downloads no other.
func annotated(image v1.Image) (v1.Image, *v1.Platform, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return nil, nil, err
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, nil, err
	}
	adds := make([]mutate.Addendum, len(layers))
	for i, layer := range layers {
		adds[i].Layer = layer
		if i == len(layers)-1 {
			adds[i].Annotations = map[string]string{annotationLayer: annotationLayerValue}
		}
	}
	if image, err = mutate.Append(empty.Image, adds...); err != nil {
		return nil, nil, err
	}
	image, err = mutate.ConfigFile(image, config)
	return image, config.Platform(), err
}
