package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/sets"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/prose"
)

// A tree is YAML before it has a type.
type tree = map[string]any

// Read returns the releases of Coder's charts in a values file, or in a stream with Flux HelmReleases or Argo CD
// Applications.
func Read(content []byte) ([]Release, error) {
	docs, err := documents(content)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(docs, isObject) {
		return readObjects(content)
	}
	r := Release{Values: merge(docs...)}
	if r.Values["sops"] != nil {
		return nil, fmt.Errorf(msgEncrypted, "it")
	}
	if len(docs) > 1 {
		r.notes.add("---", msgDocumentsMerged, len(docs))
	}
	return r.unwrap(), nil
}

// isObject counts one that has lost its apiVersion or its kind, so that the error names those.
func isObject(doc tree) bool {
	return doc["apiVersion"] != nil && doc["kind"] != nil || doc["metadata"] != nil && doc["spec"] != nil
}

func readObjects(content []byte) ([]Release, error) {
	objects, err := manifest.Parse(content)
	if err != nil {
		return nil, err
	}
	var all []Release
	kinds := sets.New[string]()
	for _, o := range objects {
		kinds.Insert(o.GetKind() + " of " + o.GetAPIVersion())
		var releases []Release
		switch o.GroupVersionKind().GroupKind().String() {
		case "HelmRelease.helm.toolkit.fluxcd.io":
			releases, err = readFlux(o, objects)
		case "Application.argoproj.io":
			releases, err = readArgo(o)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.Name(o), err)
		}
		for _, r := range releases {
			if o.Object["sops"] != nil {
				return nil, fmt.Errorf(msgEncrypted, manifest.Name(o))
			}
			all = append(all, r.unwrap()...)
		}
	}
	if all == nil {
		return nil, fmt.Errorf(msgNoRelease, prose.List(sets.List(kinds)))
	}
	return all, nil
}

// documents returns the documents of a stream that aren't empty, with scalars as Helm reads them.
func documents(content []byte) ([]tree, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}

	// Helm's own parser drops the first of two equal keys without a word, and counts lines by document.
	strict := yamlv3.NewDecoder(bytes.NewReader(content))
	for err == nil {
		err = strict.Decode(new(any))
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf(msgBadYAML, err)
	}

	var docs []tree
	for lenient := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(content)); ; {
		var doc any
		if err := lenient.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		switch doc := doc.(type) {
		case nil:
		case tree:
			docs = append(docs, doc)
		default:
			return nil, fmt.Errorf(msgNotMap, len(docs)+1)
		}
	}
}

// merge lays each tree over those before it. Maps merge, and all else is replaced, also by null.
func merge(trees ...tree) tree {
	merged := tree{}
	for _, t := range trees {
		for key, value := range t {
			if over, ok := value.(tree); ok {
				under, _ := merged[key].(tree)
				value = merge(under, over)
			}
			merged[key] = value
		}
	}
	return merged
}

// dropNulls removes the keys that are null, which is how values turn off a default.
func dropNulls(t tree) {
	maps.DeleteFunc(t, func(_ string, value any) bool {
		if child, ok := value.(tree); ok {
			dropNulls(child)
		}
		return value == nil
	})
}
