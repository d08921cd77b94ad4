package function

import (
	"bytes"
	"encoding/json"
	"maps"
	"strconv"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Conversion is half of what a call costs. It goes by way of JSON, which takes a third of the time that Kubernetes'
// converter and structpb's maps do.

// buffers hold that JSON.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// The keys come from maps and structs, so the search for a duplicate would be wasted.
var noDuplicateCheck = jsontext.AllowDuplicateNames(true)

// decode fills a Go struct from an object.
func decode(object *structpb.Struct, into any) error {
	// Nothing reads managedFields, which is half of a real object.
	metadata := shallowCopy(child(object, "metadata"))
	delete(metadata.Fields, "managedFields")

	// For a caller who wants only the metadata, the rest isn't worth converting.
	if _, onlyMetadata := into.(*metav1.PartialObjectMetadata); onlyMetadata {
		object = nil
	}
	object = withChild(object, "metadata", metadata)

	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	buffer.Write(appendJSON(buffer.AvailableBuffer(), structpb.NewStructValue(object)))
	if jsonv2.Unmarshal(buffer.Bytes(), into, noDuplicateCheck) == nil {
		return nil
	}

	// The error ends up in a condition, whose words must stay the same between passes. That takes sorted keys, and
	// the standard decoder, since the quick one varies its wording on purpose.
	sorted, err := json.Marshal(object.AsMap())
	if err != nil {
		return err
	}
	return json.Unmarshal(sorted, into)
}

// appendJSON writes a value, with its keys in no fixed order.
func appendJSON(out []byte, value *structpb.Value) []byte {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_StringValue:
		return appendQuoted(out, kind.StringValue)
	case *structpb.Value_NumberValue:
		return strconv.AppendFloat(out, kind.NumberValue, 'f', -1, 64)
	case *structpb.Value_BoolValue:
		return strconv.AppendBool(out, kind.BoolValue)
	case *structpb.Value_ListValue:
		out = append(out, '[')
		for _, item := range kind.ListValue.GetValues() {
			out = append(appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case *structpb.Value_StructValue:
		out = append(out, '{')
		for key, field := range kind.StructValue.GetFields() {
			out = append(appendQuoted(out, key), ':')
			out = append(appendJSON(out, field), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	}
	return append(out, "null"...)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Protobuf carries only valid UTF-8.
	return out
}

// encode returns a Go struct as an object. It keeps empty objects, which can mean something, as in emptyDir: {}. JSON
// mends text that isn't UTF-8, which protobuf would refuse, and which a Secret may hold.
func encode(value any) (*structpb.Struct, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.NewEncoder(buffer).Encode(value); err != nil {
		return nil, err
	}
	object, err := readJSON(jsontext.NewDecoder(buffer, noDuplicateCheck))
	return object.GetStructValue(), err
}

// readJSON returns the next value.
func readJSON(decoder *jsontext.Decoder) (*structpb.Value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case jsontext.KindString:
		return structpb.NewStringValue(token.String()), nil
	case jsontext.KindNumber:
		number, err := token.Float()
		return structpb.NewNumberValue(number), err
	case jsontext.KindTrue, jsontext.KindFalse:
		return structpb.NewBoolValue(token.Bool()), nil
	case jsontext.KindBeginArray:
		return readItems(decoder)
	case jsontext.KindBeginObject:
		return readFields(decoder)
	}
	return structpb.NewNullValue(), nil
}

// readItems returns the list that has just begun.
func readItems(decoder *jsontext.Decoder) (*structpb.Value, error) {
	list := &structpb.ListValue{}
	for decoder.PeekKind() != jsontext.KindEndArray {
		item, err := readJSON(decoder)
		if err != nil {
			return nil, err
		}
		list.Values = append(list.Values, item)
	}
	_, err := decoder.ReadToken()
	return structpb.NewListValue(list), err
}

// readFields returns the object that has just begun. It drops nulls, which server-side apply would own.
func readFields(decoder *jsontext.Decoder) (*structpb.Value, error) {
	object := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == jsontext.KindEndObject {
			return structpb.NewStructValue(object), err
		}
		key := token.String()
		field, err := readJSON(decoder)
		if err != nil {
			return nil, err
		}
		if _, isNull := field.GetKind().(*structpb.Value_NullValue); !isNull {
			object.Fields[key] = field
		}
	}
}

// child returns the object in a field, or nil.
func child(object *structpb.Struct, key string) *structpb.Struct {
	return object.GetFields()[key].GetStructValue()
}

// stringField returns the string in a field, or "".
func stringField(object *structpb.Struct, key string) string {
	return object.GetFields()[key].GetStringValue()
}

// shallowCopy returns an object whose own fields may be changed. The request's objects must not be, since a response
// shares them. The copy of nil is an empty object.
func shallowCopy(object *structpb.Struct) *structpb.Struct {
	fields := make(map[string]*structpb.Value, len(object.GetFields())+1)
	maps.Copy(fields, object.GetFields())
	return &structpb.Struct{Fields: fields}
}

// withChild returns a shallow copy of an object, with another object in one field.
func withChild(object *structpb.Struct, key string, value *structpb.Struct) *structpb.Struct {
	copied := shallowCopy(object)
	copied.Fields[key] = structpb.NewStructValue(value)
	return copied
}
