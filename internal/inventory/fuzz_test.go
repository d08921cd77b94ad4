package inventory

import "testing"

// FuzzParseState holds that whatever a template stores, each record names an object of a kind that is compared.
func FuzzParseState(f *testing.F) {
	for resourceType, attributes := range map[string]string{
		"kubernetes_deployment_v1": `{"metadata": [{"name": "a", "annotations": {"b": 1}}], "spec": [{"replicas": "0"}]}`,
		typeManifest:               `{"manifest": {"value": {"kind": "Pod", "metadata": {"name": "a", "namespace": "b"}}}}`,
		typeKubectlManifest:        `{"kind": "Secret", "name": "a"}`,
		"kubernetes_pod":           `{"metadata": []}`,
	} {
		resource := `{"mode": "managed", "type": "` + resourceType + `", "instances": [{"attributes": ` + attributes + `}]}`
		f.Add([]byte(`{"resources": [` + resource + `]}`))
	}
	f.Fuzz(func(t *testing.T, state []byte) {
		records, _ := parseState(state)
		for _, record := range records {
			if apiVersions[record.Kind] == "" || record.Namespace == "" || record.Name == "" {
				t.Errorf("the record %+v names no object", record)
			}
		}
	})
}
