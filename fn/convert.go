package main

import (
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime"
)

// decode fills a struct from an object.
func decode(s *structpb.Struct, into any) error {
	object := s.AsMap()
	if meta, ok := object["metadata"].(map[string]any); ok {
		delete(meta, "managedFields")
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object, into)
}

// encode returns a struct as an object. It has no nulls, which server-side apply would own.
func encode(v any) (*structpb.Struct, error) {
	p := reflect.New(reflect.TypeOf(v))
	p.Elem().Set(reflect.ValueOf(v))
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(p.Interface())
	if err != nil {
		return nil, err
	}
	dropNulls(object)
	return structpb.NewStruct(object)
}

func dropNulls(v any) {
	switch v := v.(type) {
	case map[string]any:
		for key, value := range v {
			if value == nil {
				delete(v, key)
			}
			dropNulls(value)
		}
	case []any:
		for _, item := range v {
			dropNulls(item)
		}
	}
}
