package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

// A Selector is something that the function requires: an object by its name, or those with a label.
type Selector = function.Selector

func selectorOf(s *fnv1.ResourceSelector) Selector {
	out := Selector{Namespace: s.GetNamespace(), Name: s.GetMatchName()}
	out.APIVersion, out.Kind = s.GetApiVersion(), s.GetKind()
	for out.Label, out.Value = range s.GetMatchLabels().GetLabels() {
		break // The function matches one.
	}
	return out
}

// A store holds the cluster's objects. Of two that are the same, the later one counts.
type store []*manifest.Object

func (st store) find(s Selector) []*manifest.Object {
	var found []*manifest.Object
	for _, o := range slices.Backward(st) {
		if o.Object["kind"] != s.Kind || o.Object["apiVersion"] != s.APIVersion || o.GetNamespace() != s.Namespace {
			continue
		}
		matches := s.Label == "" && o.GetName() == s.Name || s.Label != "" && o.GetLabels()[s.Label] == s.Value
		if matches && manifest.Find(found, o) == nil {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *manifest.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return found
}

func (st store) fetch(s Selector) (*fnv1.Resources, error) {
	answer := &fnv1.Resources{}
	for _, o := range st.find(s) {
		r, err := asResource(o)
		if err != nil {
			return nil, err
		}
		answer.Items = append(answer.Items, r)
	}
	return answer, nil
}

// ConnectionSecret selects the Secret that o writes. It has no name if o writes none.
func ConnectionSecret(o *manifest.Object) Selector {
	s := Selector{Namespace: o.GetNamespace(), Name: manifest.String(o, "spec", "writeConnectionSecretToRef", "name")}
	s.APIVersion, s.Kind = "v1", "Secret"
	return s
}

func (st store) connectionDetails(o *manifest.Object) (map[string][]byte, error) {
	var secret corev1.Secret
	if s := ConnectionSecret(o); s.Name != "" {
		if found := st.find(s); found != nil {
			err := manifest.Decode(found[0], &secret)
			return secret.Data, err
		}
	}
	return nil, nil
}

func asResource(o *manifest.Object) (*fnv1.Resource, error) {
	s, err := structpb.NewStruct(o.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", manifest.Name(o), err)
	}
	return &fnv1.Resource{Resource: s}, nil
}

func asObject(s *structpb.Struct) *manifest.Object {
	return &manifest.Object{Object: integers(s.AsMap()).(manifest.Fields)}
}

// integers turns whole numbers back into the int64 that Kubernetes' libraries expect. Protobuf has only floats.
func integers(v any) any {
	switch v := v.(type) {
	case float64:
		if v == math.Trunc(v) {
			return int64(v)
		}
	case []any:
		for i := range v {
			v[i] = integers(v[i])
		}
	case manifest.Fields:
		for key := range v {
			v[key] = integers(v[key])
		}
	}
	return v
}
