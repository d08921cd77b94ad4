package function

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// decode fills a struct from an object.
func decode(s *structpb.Struct, into any) error {
	// Nothing reads managedFields, which is half of a real object.
	meta := with(child(s, "metadata"), nil)
	delete(meta.Fields, "managedFields")
	if _, partial := into.(*metav1.PartialObjectMetadata); partial {
		s = nil
	}
	object := with(s, map[string]*structpb.Value{"metadata": structpb.NewStructValue(meta)}).AsMap()

	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, into)
	if err == nil {
		return nil
	}
	// The converter is quicker than JSON, but doesn't name the field.
	data, _ := json.Marshal(object)
	return cmp.Or(json.Unmarshal(data, into), err)
}

// encode returns a struct as an object. It keeps empty objects, which can mean something, as in emptyDir: {}.
func encode(v any) (*structpb.Struct, error) {
	pointer := reflect.New(reflect.TypeOf(v))
	pointer.Elem().Set(reflect.ValueOf(v))
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pointer.Interface())
	if err != nil {
		return nil, err
	}
	return structpb.NewStruct(clean(object).(map[string]any))
}

// clean drops nulls, which server-side apply would own. It also mends text, since that from a Secret
// may be anything, and protobuf refuses what isn't UTF-8.
func clean(v any) any {
	switch v := v.(type) {
	case string:
		return strings.ToValidUTF8(v, "\uFFFD")
	case []any:
		for i, item := range v {
			v[i] = clean(item)
		}
	case map[string]any:
		for key, value := range v {
			if v[key] = clean(value); value == nil {
				delete(v, key)
			}
		}
	}
	return v
}
