package function

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// decode fills a Go struct from an object.
func decode(object *structpb.Struct, into any) error {
	// Nothing reads managedFields, which is half of a real object.
	metadata := shallowCopy(child(object, "metadata"))
	delete(metadata.Fields, "managedFields")

	// For a caller who wants only the metadata, the rest isn't worth converting.
	if _, onlyMetadata := into.(*metav1.PartialObjectMetadata); onlyMetadata {
		object = nil
	}
	fields := withChild(object, "metadata", metadata).AsMap()

	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into)
	if err == nil {
		return nil
	}
	// The converter is quicker than JSON, but its error doesn't name the field.
	data, _ := json.Marshal(fields)
	return cmp.Or(json.Unmarshal(data, into), err)
}

// encode returns a Go struct as an object. It keeps empty objects, which can mean something, as in emptyDir: {}.
func encode(value any) (*structpb.Struct, error) {
	// The converter takes only a pointer, and a status comes as a value.
	pointer := reflect.New(reflect.TypeOf(value))
	pointer.Elem().Set(reflect.ValueOf(value))

	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pointer.Interface())
	if err != nil {
		return nil, err
	}
	return structpb.NewStruct(sanitize(fields).(map[string]any))
}

// sanitize drops nulls, which server-side apply would own. It also mends text, since that from a Secret may be
// anything, and protobuf refuses what isn't UTF-8. It changes lists and maps in place.
func sanitize(value any) any {
	switch value := value.(type) {
	case string:
		return strings.ToValidUTF8(value, "\uFFFD")
	case []any:
		for i, item := range value {
			value[i] = sanitize(item)
		}
	case map[string]any:
		for key, field := range value {
			if field == nil {
				delete(value, key)
				continue
			}
			value[key] = sanitize(field)
		}
	}
	return value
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
