package schema

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/test/fixture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func validate(t *testing.T, s *jsonschema.Schema, object any) error {
	t.Helper()
	text, err := json.Marshal(object)
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	must(t, err)
	return s.Validate(value)
}

// TestFiles finds each file as kubeconform does, and uses the validator that it uses.
func TestFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, (&Cmd{Dir: dir}).Run(&cli.Env{Out: io.Discard}))
	files, err := fixture.Manifests()
	must(t, err)
	compiler := jsonschema.NewCompiler()
	checked := 0
	for file, objects := range files {
		for _, o := range objects {
			kind := o.GroupVersionKind()
			if !strings.HasPrefix(kind.Group, "coder.") {
				continue
			}
			s, err := compiler.Compile(filepath.Join(dir, kind.Group, strings.ToLower(kind.Kind)+"_"+kind.Version+".json"))
			must(t, err)
			checked++
			if err := validate(t, s, o.Object); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
	if checked == 0 {
		t.Error("no example has one of our kinds")
	}
}

func TestUnion(t *testing.T) {
	var out bytes.Buffer
	must(t, (&Cmd{Output: cli.JSON}).Run(&cli.Env{Out: &out}))
	doc, err := jsonschema.UnmarshalJSON(&out)
	must(t, err)
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("coderplane.json", doc))
	s, err := compiler.Compile("coderplane.json")
	must(t, err)

	cases := map[string]struct {
		reason, args string
		want         bool
	}{
		"Valid":        {"A quantity is a string or a number.", "kind: CoderControlPlane, spec: {resources: {limits: {cpu: 1, memory: 1Gi}}}", true},
		"Claim":        {"A claim has Crossplane's fields at the top.", "kind: CoderControlPlaneClaim, spec: {compositionRef: {name: a}}", true},
		"UnknownField": {"A misspelt field would be lost.", "kind: CoderControlPlane, spec: {service: {prot: 80}}", false},
		"InAList":      {"So it would in a list.", "kind: CoderControlPlane, spec: {extraEnv: [{name: a, vaule: b}]}", false},
		"WrongType":    {"Types are checked.", "kind: CoderControlPlane, spec: {replicas: two}", false},
		"OtherKind":    {"One kind's fields don't pass for another's.", "kind: CoderProvisioner, spec: {database: {}}", false},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var object any
			must(t, yaml.Unmarshal([]byte("{apiVersion: coder.com/v1alpha1, metadata: {name: a, labels: {a: b}}, "+tc.args+"}"), &object))
			if err := validate(t, s, object); (err == nil) != tc.want {
				t.Errorf("%s\nwant valid to be %t, got %v", tc.reason, tc.want, err)
			}
		})
	}
}
