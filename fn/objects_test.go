package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/function"
)

type object = manifest.Object

// id is the name by which tests refer to an object.
func id(o *object) string { return o.GetKind() + "/" + o.GetName() }

// The function composes some objects only to try something. Tests refer to each of these as if it had a kind of its own.
const (
	// preflight is the Deployment that rehearses a new pod.
	preflight = "Preflight"
	// scratch is the Cluster that a backup is restored into, and verifier the Deployment that serves from it.
	scratch  = "Scratch"
	verifier = "Verifier"
	// trial and trialCluster are the Deployment and the Cluster that try an edit of the database.
	trial        = "Trial"
	trialCluster = "TrialCluster"
	// timer is a Job with no pod, which only waits for its deadline. That of a verification is left a Job, since its
	// deadline is not to pass at once.
	timer = "Timer"
)

// kindOf returns one of those, or else the object's real kind.
func kindOf(o *object) string {
	kind := o.GetKind()
	nameHas := func(part string) bool { return strings.Contains(o.GetName(), part) }
	switch {
	case kind == "Deployment" && nameHas("-trial-"):
		return trial
	case kind == "Deployment" && nameHas("-preflight-"):
		return preflight
	case kind == "Deployment" && nameHas("-verify-"):
		return verifier
	case kind == "Cluster" && nameHas("-trial-"):
		return trialCluster
	case kind == "Cluster" && nameHas("-verify-"):
		return scratch
	case kind == "Job" && field(o, "spec.parallelism") == "0" && !nameHas("-verify-"):
		return timer
	}
	return kind
}

// running reports whether an object is a Deployment of Coder's that isn't paused.
func running(o *object) bool {
	return o != nil && kindOf(o) == "Deployment" && field(o, "spec.paused") != "true"
}

// parse reads YAML, with whole numbers as an API server decodes them. Tabs are dropped, so that a test may indent it.
func (c *cluster) parse(text string) *object {
	fields := map[string]any{}
	c.must(utilyaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", "")), &fields))
	return &object{Object: fields}
}

func secret(name, key, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s: %q}}", name, key, value)
}

// noObject is the answer about a field of an object that isn't there.
const noObject = "<no such object>"

// lookup returns the value at a path: a string as it is, and anything else as JSON.
func lookup(o *object, path string) string {
	if o == nil {
		return noObject
	}
	value, err := fieldpath.Pave(o.Object).GetValue(path)
	if err != nil {
		return absent
	}
	if s, ok := value.(string); ok {
		return s
	}
	return toJSON(value)
}

// field is lookup with "" for what isn't there.
func field(o *object, path string) string {
	value := lookup(o, path)
	if value == absent || value == noObject {
		return ""
	}
	return value
}

func toJSON(v any) string {
	data, _ := json.Marshal(v) // Everything here came from JSON.
	return string(data)
}

func (c *cluster) toStruct(o *object) *structpb.Struct {
	s, err := structpb.NewStruct(o.Object)
	c.must(err)
	return s
}

func child(s *structpb.Struct, key string) *structpb.Struct {
	return s.GetFields()[key].GetStructValue()
}

func text(s *structpb.Struct, key string) string { return s.GetFields()[key].GetStringValue() }

// run calls the function once.
func run(t testing.TB, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	rsp, err := function.New(logging.NewNopLogger()).RunFunction(t.Context(), req)
	if err != nil {
		t.Fatalf("RunFunction(...): %v", err)
	}
	return rsp
}

// fatal returns the reason and the message of a response's Fatal result, or "".
func fatal(rsp *fnv1.RunFunctionResponse) string {
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return result.GetReason() + ": " + result.GetMessage()
		}
	}
	return ""
}
