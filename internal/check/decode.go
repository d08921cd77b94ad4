package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"

	strictjson "sigs.k8s.io/json"
)

// embedded matches the Go names of embedded structs, which the decoder puts in a path.
var embedded = regexp.MustCompile(`(^|\.)(?:[A-Z]\w*\.)+`)

// Decode reads JSON into a struct. An unknown key or a wrong type is an error that names its path.
func Decode(data []byte, into any) error {
	unknown, err := strictjson.UnmarshalStrict(data, into, strictjson.DisallowUnknownFields)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path := embedded.ReplaceAllString(wrongType.Field, "$1")
		return fmt.Errorf("field %q must be %s", path, describe(wrongType.Type))
	}
	if err != nil {
		return err
	}
	if len(unknown) > 0 {
		return fmt.Errorf("%w (check its spelling)", unknown[0])
	}
	return nil
}

// describe names a Go type as the writer of a YAML file knows it.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	default:
		return "a whole number"
	}
}
