package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// A tree is YAML before it has a type. Values stay trees until they are merged, since Helm merges them without types.
type tree = map[string]any

// parseDocuments returns the documents of a stream that aren't empty, with scalars as Helm reads them.
func parseDocuments(content []byte) ([]tree, error) {
	content, err := manifest.ToUTF8(content)
	if err != nil {
		return nil, err
	}
	err = new(manifest.Budget).CheckYAML(content)
	if errors.Is(err, manifest.ErrPastLimit) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf(msgBadYAML, err)
	}

	var documents []tree
	decoder := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(content))
	for {
		var document any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, err
		}
		if document == nil {
			continue
		}
		fields, ok := document.(tree)
		if !ok {
			return nil, fmt.Errorf(msgNotMap, len(documents)+1)
		}
		documents = append(documents, fields)
	}
}

// merge lays each tree over those before it, as Helm does. Maps merge, and all else is replaced, also by null. The
// result has maps of its own, but shares lists with the layers.
func merge(layers ...tree) tree {
	merged := tree{}
	for _, layer := range layers {
		for key, value := range layer {
			if over, ok := value.(tree); ok {
				under, _ := merged[key].(tree)
				value = merge(under, over)
			}
			merged[key] = value
		}
	}
	return merged
}

// leaves returns the scalars of a value that aren't empty, by their paths.
func leaves(root any) map[string]any {
	found := map[string]any{}
	var visit func(path string, node any)
	visit = func(path string, node any) {
		switch node := node.(type) {
		case tree:
			for key, child := range node {
				visit(path+"."+key, child)
			}
		case []any:
			for i, item := range node {
				visit(check.Item(path, i), item)
			}
		default:
			if node != nil && node != "" {
				found[strings.TrimPrefix(path, ".")] = node
			}
		}
	}
	visit("", root)
	return found
}

// replaceLeaves changes the scalars within maps and lists in place, and returns what takes the place of node.
func replaceLeaves(node any, replace func(leaf any) any) any {
	switch node := node.(type) {
	case tree:
		for key, child := range node {
			node[key] = replaceLeaves(child, replace)
		}
	case []any:
		for i, item := range node {
			node[i] = replaceLeaves(item, replace)
		}
	default:
		return replace(node)
	}
	return node
}
