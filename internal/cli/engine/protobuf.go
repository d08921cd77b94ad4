package engine

import (
	"fmt"
	"math"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

func asResource(object *manifest.Object) (*fnv1.Resource, error) {
	fields, err := structpb.NewStruct(object.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", manifest.Name(object), err)
	}
	return &fnv1.Resource{Resource: fields}, nil
}

func asObject(resource *fnv1.Resource) *manifest.Object {
	fields := resource.GetResource().AsMap()
	restoreIntegers(fields)
	return &manifest.Object{Object: fields}
}

// restoreIntegers turns whole numbers back into the int64 that Kubernetes' libraries expect, since protobuf's Struct
// has only floats. It changes maps and lists in place.
func restoreIntegers(value any) any {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) {
			return int64(value)
		}
	case []any:
		for i := range value {
			value[i] = restoreIntegers(value[i])
		}
	case manifest.Fields:
		for key := range value {
			value[key] = restoreIntegers(value[key])
		}
	}
	return value
}
