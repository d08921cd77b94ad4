package xrd

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/definitions"
)

// judge returns all that validation says of an object, and what it leaves of it.
func judge(t *testing.T, d *Definition, object map[string]any) []any {
	t.Helper()
	object = runtime.DeepCopyJSON(object)
	faults, err := d.Validate(t.Context(), object, nil)
	must(t, err)
	said := faults.Unknown
	for _, fault := range faults.Invalid {
		said = append(said, fault.Error())
	}
	return []any{slices.Sorted(slices.Values(said)), object}
}

func TestNarrowJudgesAsTheWholeSchema(t *testing.T) {
	specs := []string{
		"{}",
		"{misspelt: 1, replicas: many}",
		"{volumes: [{name: a, hostPth: {}}, {name: a}]}",
		"{licenseSecretRef: {name: a}}",
		"{licenseSecretRef: {name: a}, bootstrap: {enabled: false}}",
		"{database: {imageName: a}, extraEnv: [{name: CODER_PG_CONNECTION_URL, value: a}]}",
		"{controlPlaneRef: {name: a}}",
		"{controlPlaneRef: {name: a}, coderURL: 'https://a', provisionerRef: {name: a}}",
		"{compositionRef: {name: a}, crossplane: {compositionRef: {name: a}}}",
	}
	for _, compact := range definitions.Kinds {
		kind := compact.Name
		whole, err := newDefinition(compact)
		must(t, err)
		whole.makeNarrow.Do(func() {})

		var earlier *Definition
		for _, spec := range specs {
			var object map[string]any
			must(t, yaml.Unmarshal([]byte("spec: "+spec), &object))
			want := judge(t, whole, object)

			fresh, err := newDefinition(compact)
			must(t, err)
			if diff := cmp.Diff(want, judge(t, fresh, object)); diff != "" {
				t.Errorf("%s, %s: -whole, +narrow:\n%s", kind, spec, diff)
			}
			if fresh.narrow == nil {
				t.Fatalf("%s, %s: no narrow validator was made", kind, spec)
			}
			if spec == "{}" {
				known := slices.Collect(maps.Keys(fresh.narrow.structural.Properties["spec"].Properties))
				if slices.Contains(known, "volumes") {
					t.Errorf("%s: an empty spec has prepared %q", kind, known)
				}
				earlier = fresh
			}
			if diff := cmp.Diff(want, judge(t, earlier, object)); diff != "" {
				t.Errorf("%s, %s, after an empty spec: -whole, +got:\n%s", kind, spec, diff)
			}
		}
	}
}
