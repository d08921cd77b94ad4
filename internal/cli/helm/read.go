package helm

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/prose"
)

// Read returns the releases of Coder's charts in a values file, or in a stream with Flux HelmReleases or Argo CD
// Applications.
func Read(content []byte) ([]Release, error) {
	documents, err := parseDocuments(content)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(documents, isObject) {
		return readValues(documents)
	}
	objects, err := manifest.Parse(content)
	if err != nil {
		return nil, err
	}
	return readObjects(objects)
}

// isObject tells a Kubernetes object from values. It counts one that has lost its apiVersion or its kind, so that the
// error names those.
func isObject(document tree) bool {
	hasType := document["apiVersion"] != nil && document["kind"] != nil
	hasBody := document["metadata"] != nil && document["spec"] != nil
	return hasType || hasBody
}

// isEncrypted reports whether SOPS has encrypted a document, whose values would then be imported as ciphertext.
func isEncrypted(document tree) bool { return document["sops"] != nil }

// readValues reads a values file, which says nothing of its chart, version or namespace.
func readValues(documents []tree) ([]Release, error) {
	release := Release{Values: merge(documents...)}
	if isEncrypted(release.Values) {
		return nil, fmt.Errorf(msgEncrypted, "it")
	}
	if len(documents) > 1 {
		release.notes.add("---", msgDocumentsMerged, len(documents))
	}
	return release.unwrap(), nil
}

// readObjects returns the releases of Coder that some objects describe. It fails if there is none.
func readObjects(objects []*manifest.Object) ([]Release, error) {
	var all []Release
	for _, o := range objects {
		releases, err := readObject(o, objects)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.Name(o), err)
		}
		if len(releases) > 0 && isEncrypted(o.Object) {
			return nil, fmt.Errorf(msgEncrypted, manifest.Name(o))
		}
		for _, release := range releases {
			all = append(all, release.unwrap()...)
		}
	}
	if len(all) > 0 {
		return all, nil
	}

	kinds := sets.New[string]()
	for _, o := range objects {
		kinds.Insert(o.GetKind() + " of " + o.GetAPIVersion())
	}
	return nil, fmt.Errorf(msgNoRelease, prose.List(sets.List(kinds)))
}

// readObject returns the releases of Coder that one object describes. It may refer to others in the stream.
func readObject(o *manifest.Object, stream []*manifest.Object) ([]Release, error) {
	switch o.GroupVersionKind().GroupKind().String() {
	case "HelmRelease.helm.toolkit.fluxcd.io":
		return readFlux(o, stream)
	case "Application.argoproj.io":
		return readArgo(o)
	default:
		return nil, nil
	}
}
