package main

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// decode.go and encode.go convert between structs and protobuf's Struct directly. Kubernetes' converter
// would need a map in between, and all of each object in it; that alone cost more than gRPC does.

// A layout says how a Go type maps to JSON.
type layout struct {
	// custom types, such as a quantity or a time, have their own JSON methods.
	custom bool
	fields []structField
}

type structField struct {
	name                string
	index               []int
	omitEmpty, omitZero bool
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{custom: reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())}
	if !l.custom {
		l.fields = fieldsOf(t, nil)
	}
	layouts.Store(t, l)
	return l
}

// fieldsOf lists a struct's JSON fields, with those of the structs that it embeds.
func fieldsOf(t reflect.Type, index []int) []structField {
	var fields []structField
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		at := slices.Concat(index, f.Index)
		switch {
		case f.Anonymous && name == "":
			fields = append(fields, fieldsOf(f.Type, at)...)
		// Nothing reads managedFields, which is half of a real object.
		case name != "" && name != "-" && name != "managedFields":
			fields = append(fields, structField{name, at, strings.Contains(options, "omitempty"), strings.Contains(options, "omitzero")})
		}
	}
	return fields
}
