package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// A tree is YAML before it has a type.
type tree = map[string]any

// A release is what the input says about one install of the chart.
type release struct {
	values tree
	// namespace and the chart's version are empty if unknown.
	namespace, version string
}

func readRelease(content []byte, notes *Notes) (release, error) {
	docs, err := documents(content)
	if err != nil {
		return release{}, err
	}
	for _, doc := range docs {
		if doc["apiVersion"] != nil && doc["kind"] != nil {
			return readFlux(content, notes)
		}
	}
	if len(docs) > 1 {
		notes.add("---", msgDocumentsMerged, len(docs))
	}
	return release{values: merge(docs...)}, nil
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
