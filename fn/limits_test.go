package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/definitions"
)

// TestLimits holds the function to each size that an XRD states, since defaults pass no schema.
func TestLimits(t *testing.T) {
	const signOn = "oidc: {issuerURL: 'https://a', clientID: c}, externalAuth: [{id: a, type: t, clientID: c}]"
	// A valid spec of each kind, with what its lists need around them.
	for kind, spec := range map[string]string{
		controlPlane:           "{bootstrap: {}, " + signOn + ", " + template + "}",
		"WorkspaceProxy":       "{" + directToken + "}",
		"CoderProvisioner":     "controlPlaneRef: {name: main}",
		"CoderWorkspaceAccess": "controlPlaneRef: {name: main, namespace: platform}",
	} {
		stories := map[string]story{}
		for path, value := range tooLarge("spec", specSchema(t, kind)) {
			stories[kind+"/"+path] = story{
				reason: "One entry past a limit should be refused, with the field and the limit.",
				spec:   spec,
				steps: []step{after(set("xr", path, value.entries)).
					expect(facts{"Fatal": fmt.Sprintf("~%s: has %d entries: keep it to %d", path, value.limit+1, value.limit)})},
			}
		}
		if len(stories) == 0 {
			t.Errorf("the XRD of %s states no limit", kind)
		}
		tell(t, kind, stories)
	}
}

func specSchema(t *testing.T, kind string) extv1.JSONSchemaProps {
	data, err := definitions.FS.ReadFile(strings.ToLower(kind) + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return specSchemaOf(t, data)
}

// specSchemaOf returns the schema of the spec in a CRD or an XRD.
func specSchemaOf(t *testing.T, data []byte) extv1.JSONSchemaProps {
	// An XRD has the shape of a CRD, as far as this looks.
	var d extv1.CustomResourceDefinition
	if err := yaml.Unmarshal(data, &d); err != nil {
		t.Fatal(err)
	}
	return d.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
}

type oversize struct {
	limit   int64
	entries any
}

// tooLarge returns, by path, a value for each limited list or map that has one entry too many.
func tooLarge(path string, s extv1.JSONSchemaProps) map[string]oversize {
	all := map[string]oversize{}
	if s.MaxItems != nil {
		list := make([]any, *s.MaxItems+1)
		for i := range list {
			list[i] = map[string]any{"string": "a", "object": map[string]any{}}[s.Items.Schema.Type]
		}
		all[path] = oversize{*s.MaxItems, list}
	}
	if s.MaxProperties != nil {
		entries := map[string]any{}
		for i := range *s.MaxProperties + 1 {
			entries[fmt.Sprint("k", i)] = "a"
		}
		all[path] = oversize{*s.MaxProperties, entries}
	}
	if s.Items != nil {
		maps.Copy(all, tooLarge(path+"[0]", *s.Items.Schema))
	}
	for name, field := range s.Properties {
		maps.Copy(all, tooLarge(path+"."+name, field))
	}
	return all
}
