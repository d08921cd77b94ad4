package function

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// TestConversionMatchesJSON holds encode and decode to encoding/json, on objects with random content.
func TestConversionMatchesJSON(t *testing.T) {
	for seed := range int64(20) {
		filler := randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2).Funcs(
			func(n *int64, c randfill.Continue) { *n = c.Int63n(1 << 50) },
			func(q *resource.Quantity, c randfill.Continue) {
				*q = *resource.NewMilliQuantity(c.Int63n(9000), resource.DecimalSI)
			},
			func(v *intstr.IntOrString, c randfill.Continue) {
				*v = intstr.Parse([]string{"80", "http"}[c.Intn(2)])
			},
			func(f *[]metav1.ManagedFieldsEntry, _ randfill.Continue) { *f = nil },
			func(b *[]byte, c randfill.Continue) { *b = []byte(c.String(8)) },
		)
		for _, original := range []any{&appsv1.Deployment{}, &corev1.Secret{}, &corev1.Service{}, &cnpg.Cluster{}, &provider.User{}, &v1alpha1.CoderControlPlane{}} {
			filler.Fill(original)
			want := withoutNulls(t, original)

			encoded, err := encode(original)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, any(encoded.AsMap())); diff != "" {
				t.Fatalf("encode(%T), seed %d: -want, +got:\n%s", original, seed, diff)
			}

			decoded := reflect.New(reflect.TypeOf(original).Elem()).Interface()
			if err := decode(encoded, decoded); err != nil {
				t.Fatal(err)
			}
			// JSON loses an empty map on the way too, so the comparison is with what it reads back.
			readBack := reflect.New(reflect.TypeOf(original).Elem()).Interface()
			data, err := json.Marshal(original)
			if err := errors.Join(err, json.Unmarshal(data, readBack)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(withoutNulls(t, readBack), withoutNulls(t, decoded)); diff != "" {
				t.Fatalf("decode(%T), seed %d: -want, +got:\n%s", original, seed, diff)
			}
		}
	}
}

func withoutNulls(t *testing.T, v any) (plain any) {
	data, err := json.Marshal(v)
	if err := errors.Join(err, json.Unmarshal(data, &plain)); err != nil {
		t.Fatal(err)
	}
	var prune func(v any)
	prune = func(v any) {
		items, _ := v.([]any)
		for _, item := range items {
			prune(item)
		}
		fields, _ := v.(map[string]any)
		for key, value := range fields {
			prune(value)
			if value == nil {
				delete(fields, key)
			}
		}
	}
	prune(plain)
	return plain
}
