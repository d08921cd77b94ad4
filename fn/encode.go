package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// encode returns a struct as an object. It has no nulls, which server-side apply would own, and
// keeps empty objects, which can mean something, as in emptyDir: {}.
func encode(v any) (*structpb.Struct, error) {
	value, err := encodeValue(reflect.ValueOf(v))
	return value.GetStructValue(), err
}

// encodeValue returns nil for null.
func encodeValue(v reflect.Value) (*structpb.Value, error) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return nil, nil
		}
		return encodeValue(v.Elem())
	case reflect.String:
		// Text from a Secret may be anything, and protobuf refuses to send what isn't UTF-8.
		return structpb.NewStringValue(strings.ToValidUTF8(v.String(), "\uFFFD")), nil
	case reflect.Bool:
		return structpb.NewBoolValue(v.Bool()), nil
	case reflect.Int, reflect.Int32, reflect.Int64:
		return structpb.NewNumberValue(float64(v.Int())), nil
	case reflect.Slice:
		return encodeSlice(v)
	case reflect.Map:
		return encodeMap(v)
	case reflect.Struct:
		return encodeStruct(v)
	default:
		return nil, fmt.Errorf("cannot encode a %s", v.Type())
	}
}

func encodeSlice(v reflect.Value) (*structpb.Value, error) {
	if v.IsNil() {
		return nil, nil
	}
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return structpb.NewStringValue(base64.StdEncoding.EncodeToString(v.Bytes())), nil
	}
	list := &structpb.ListValue{Values: make([]*structpb.Value, v.Len())}
	for i := range list.Values {
		var err error
		if list.Values[i], err = encodeValue(v.Index(i)); err != nil {
			return nil, err
		}
	}
	return structpb.NewListValue(list), nil
}

func encodeMap(v reflect.Value) (*structpb.Value, error) {
	if v.IsNil() {
		return nil, nil
	}
	s := &structpb.Struct{Fields: make(map[string]*structpb.Value, v.Len())}
	for entry := v.MapRange(); entry.Next(); {
		if err := encodeInto(s, entry.Key().String(), entry.Value()); err != nil {
			return nil, err
		}
	}
	return structpb.NewStructValue(s), nil
}

func encodeStruct(v reflect.Value) (*structpb.Value, error) {
	l := layoutOf(v.Type())
	if l.custom {
		return encodeCustom(v)
	}
	s := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, f := range l.fields {
		if field := v.FieldByIndex(f.index); !f.omits(field) {
			if err := encodeInto(s, f.name, field); err != nil {
				return nil, err
			}
		}
	}
	return structpb.NewStructValue(s), nil
}

func (f structField) omits(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		return f.omitZero && v.IsZero()
	case reflect.Map, reflect.Slice:
		return f.omitEmpty && v.Len() == 0
	default:
		return (f.omitEmpty || f.omitZero) && v.IsZero()
	}
}

func encodeCustom(v reflect.Value) (*structpb.Value, error) {
	data, err := json.Marshal(v.Interface())
	if err != nil {
		return nil, err
	}
	var plain any
	if err := json.Unmarshal(data, &plain); err != nil || plain == nil {
		return nil, err
	}
	return structpb.NewValue(plain)
}

func encodeInto(s *structpb.Struct, key string, v reflect.Value) error {
	value, err := encodeValue(v)
	if value != nil {
		s.Fields[key] = value
	}
	return err
}
