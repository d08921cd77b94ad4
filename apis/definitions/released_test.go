package definitions

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

var release = flag.Bool("release", false, "add today's fields to testdata/released.txt; none is ever removed")

// TestReleasedFields keeps what users have stored readable: no field goes, changes its type, or becomes required.
func TestReleasedFields(t *testing.T) {
	path := filepath.Join("testdata", "released.txt")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released, today := strings.Split(strings.TrimSpace(string(data)), "\n"), fields(t)
	if *release {
		released = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(released, maps.Keys(today)))))
		if err := os.WriteFile(path, []byte(strings.TrimSpace(strings.Join(released, "\n"))+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range released {
		if !today[line] && !today[strings.TrimSuffix(line, " required")] {
			t.Errorf("this released field is gone or has changed: %s", line)
		}
	}
}

// fields lists those of the namespaced XRDs, which those of claims repeat, and of the provider's CRDs.
func fields(t *testing.T) map[string]bool {
	xrds, _ := filepath.Glob("[^x]*.yaml")
	crds, _ := filepath.Glob("../../package/provider/crds/*.yaml")
	all := map[string]bool{}
	for _, path := range slices.Concat(xrds, crds) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		// An XRD has the shape of a CRD, as far as this looks.
		var d extv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &d); err != nil {
			t.Fatal(err)
		}
		for _, v := range d.Spec.Versions {
			walk(all, d.Spec.Names.Kind+"/"+v.Name, v.Schema.OpenAPIV3Schema)
		}
	}
	return all
}

// kubernetesOwn are large types whose insides Kubernetes keeps compatible.
var kubernetesOwn = []string{"volumes", "initContainers", "affinity", "lifecycle", "securityContext", "podSecurityContext", "topologySpreadConstraints"}

func walk(all map[string]bool, path string, s *extv1.JSONSchemaProps) {
	if s.Items != nil {
		walk(all, path+"[]", s.Items.Schema)
	}
	for name, field := range s.Properties {
		line := strings.TrimSpace(path + "." + name + " " + field.Type)
		if slices.Contains(s.Required, name) {
			line += " required"
		}
		all[line] = true
		if !slices.Contains(kubernetesOwn, name) {
			walk(all, path+"."+name, &field)
		}
	}
}
