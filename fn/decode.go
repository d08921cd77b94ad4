package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"
)

// decode fills a struct from an object. It visits only the fields that the struct has.
func decode(s *structpb.Struct, into any) error {
	return decodeFields(s, reflect.ValueOf(into).Elem())
}

func decodeFields(s *structpb.Struct, into reflect.Value) error {
	left := len(s.GetFields())
	for _, f := range layoutOf(into.Type()).fields {
		if left == 0 {
			break
		}
		if v, ok := s.Fields[f.name]; ok {
			left--
			if err := decodeValue(v, into.FieldByIndex(f.index)); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
		}
	}
	return nil
}

func decodeValue(v *structpb.Value, into reflect.Value) error {
	if _, null := v.GetKind().(*structpb.Value_NullValue); null || v.GetKind() == nil {
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if into.Kind() == reflect.Struct && layoutOf(into.Type()).custom {
		data, err := json.Marshal(v.AsInterface())
		if err != nil {
			return err
		}
		return into.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(data)
	}

	switch v := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return decodeString(v.StringValue, into)
	case *structpb.Value_BoolValue:
		if into.Kind() == reflect.Bool {
			into.SetBool(v.BoolValue)
			return nil
		}
	case *structpb.Value_NumberValue:
		if n := int64(v.NumberValue); into.CanInt() && float64(n) == v.NumberValue && !into.OverflowInt(n) {
			into.SetInt(n)
			return nil
		}
	case *structpb.Value_ListValue:
		return decodeList(v.ListValue.GetValues(), into)
	case *structpb.Value_StructValue:
		return decodeObject(v.StructValue, into)
	}
	return mismatch(into)
}

func decodeString(s string, into reflect.Value) error {
	switch {
	case into.Kind() == reflect.String:
		into.SetString(s)
		return nil
	case into.Type() == reflect.TypeFor[[]byte]():
		data, err := base64.StdEncoding.DecodeString(s)
		into.SetBytes(data)
		return err
	}
	return mismatch(into)
}

func decodeList(items []*structpb.Value, into reflect.Value) error {
	if into.Kind() != reflect.Slice {
		return mismatch(into)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decodeValue(item, into.Index(i)); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
	}
	return nil
}

func decodeObject(s *structpb.Struct, into reflect.Value) error {
	if into.Kind() == reflect.Struct {
		return decodeFields(s, into)
	}
	if into.Kind() != reflect.Map {
		return mismatch(into)
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(s.GetFields())))
	key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	for name, v := range s.GetFields() {
		key.SetString(name)
		value.SetZero()
		if err := decodeValue(v, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		into.SetMapIndex(key, value)
	}
	return nil
}

// mismatch doesn't quote the value, which may be a secret.
func mismatch(into reflect.Value) error { return fmt.Errorf("is no %s", into.Kind()) }
