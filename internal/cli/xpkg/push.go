package xpkg

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const msgCannotPush = "cannot push %s (credentials come from `docker login`): %w"

// Push writes a package to its registry, as an image or as an index if it has several, and returns its digest.
func Push(ctx context.Context, pkg Package, release Release, images []v1.Image) (v1.Hash, error) {
	artifact, err := artifactOf(images)
	if err != nil {
		return v1.Hash{}, fmt.Errorf("cannot read %s: %w", pkg.Repository, err)
	}
	reference := release.Reference(pkg)
	tag, err := name.NewTag(reference)
	if err != nil {
		return v1.Hash{}, fmt.Errorf(msgCannotPush, reference, err)
	}
	err = remote.Push(tag, artifact, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return v1.Hash{}, fmt.Errorf(msgCannotPush, reference, err)
	}
	return partial.Digest(artifact)
}

// artifactOf returns what the tag will point at: the only image, or an index with an image for each platform.
func artifactOf(images []v1.Image) (remote.Taggable, error) {
	var index v1.ImageIndex = empty.Index
	for _, loaded := range images {
		image, platform, err := annotateLayer(loaded)
		if err != nil {
			return nil, err
		}
		if len(images) == 1 {
			return image, nil
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index, nil
}

// annotateLayer marks the layer with the YAML, which is the last, so that Crossplane downloads no other. A layer can be
// annotated only while it is added, so the image is put together anew.
func annotateLayer(image v1.Image) (v1.Image, *v1.Platform, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return nil, nil, err
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, nil, err
	}
	addenda := make([]mutate.Addendum, len(layers))
	for i, layer := range layers {
		addenda[i].Layer = layer
		if i == len(layers)-1 {
			addenda[i].Annotations = map[string]string{annotationLayer: annotationLayerValue}
		}
	}
	image, err = mutate.Append(empty.Image, addenda...)
	if err != nil {
		return nil, nil, err
	}
	image, err = mutate.ConfigFile(image, config)
	return image, config.Platform(), err
}
