package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"github.com/coderplane/coderplane/internal/check"
)

// unmarshal fills a struct from a tree, and returns the paths of the keys that the struct lacks. Its error names the
// value that has the wrong type, and says how to write it.
func unmarshal[T any](from tree, into *T) (unknown []string, err error) {
	violations, err := unmarshalStrict(from, into)
	if err != nil {
		path, cause := locateError(from, trialFor[T]())
		path = strings.TrimPrefix(path, ".")
		if form := placeholderIn(leaves(from)[path]); form != "" {
			return nil, fmt.Errorf("%s: "+msgPlaceholder, path, form)
		}
		return nil, fmt.Errorf("%s: %s", path, explainError(cause))
	}
	for _, violation := range violations {
		if field, ok := errors.AsType[kjson.FieldError](violation); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	return unknown, nil
}

// unmarshalStrict returns a violation for each unknown key, and an error for a value of the wrong type.
func unmarshalStrict(from, into any) (violations []error, err error) {
	data, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	return kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
}

// hasField reports whether a struct, given as a pointer, has a field for a key.
func hasField(into any, key string) bool {
	violations, _ := unmarshalStrict(tree{key: nil}, into) // A null suits a field of any type.
	return len(violations) == 0
}

// A trial decodes one part of a document as if the document held nothing else, and returns the decoder's error. So we
// can ask whether a part suits its place in a Go type, without knowing the type of that place.
type trial func(part any) error

// trialFor returns the trial for a whole document of type T.
func trialFor[T any]() trial {
	return func(document any) error {
		_, err := unmarshalStrict(document, new(T))
		return err
	}
}

// underKey returns the trial for the value under a key, where try is that for the map.
func (try trial) underKey(key string) trial {
	return func(value any) error { return try(tree{key: value}) }
}

// inList returns the trial for an item, where try is that for the list.
func (try trial) inList() trial {
	return func(item any) error { return try([]any{item}) }
}

// locateError returns the path of the first and innermost part of node that fails to decode, with its error. The
// decoder's own errors lack the index in a list, and for a quantity the whole path.
func locateError(node any, try trial) (path string, err error) {
	nodeErr := try(node)
	if nodeErr == nil {
		return "", nil
	}
	// If even an empty map or list fails here, the fault is that node is one, and not what it holds.
	switch node := node.(type) {
	case tree:
		if try(tree{}) != nil {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if path, err := locateError(node[key], try.underKey(key)); err != nil {
				return "." + key + path, err
			}
		}
	case []any:
		if try([]any{}) != nil {
			break
		}
		for i, item := range node {
			if path, err := locateError(item, try.inList()); err != nil {
				return check.Item("", i) + path, err
			}
		}
	}
	return "", nodeErr
}

// explainError says what to write in the place of a value that failed to decode.
func explainError(err error) string {
	for _, quantityErr := range []error{resource.ErrFormatWrong, resource.ErrSuffix, resource.ErrNumeric} {
		if errors.Is(err, quantityErr) {
			return "must be a quantity, such as 500m or 4Gi"
		}
	}
	typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error()
	}
	switch typeErr.Type.Kind() {
	case reflect.String:
		return "must be a string: put it in quotes"
	case reflect.Bool:
		return "must be true or false, without quotes, and not a variable"
	case reflect.Slice:
		return "must be a list: start each entry with -"
	case reflect.Int32, reflect.Int64:
		return "must be a whole number, without quotes"
	default:
		return "must be a map of keys and values, with a plain space after each colon"
	}
}
