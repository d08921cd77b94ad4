// Package table has what the table tests of rules and builders share.
package table

import (
	"cmp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
)

// XR is the composite of these tests.
var XR = plan.Composite{Kind: "CoderControlPlane", Name: "coder", Namespace: "team", UID: "xr"}

// Parse reads YAML, which may be indented with tabs. A misspelt field fails the test.
func Parse[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(strings.ReplaceAll(text, "\t", "")), &v); err != nil {
		t.Fatalf("cannot parse %s: %v", text, err)
	}
	return v
}

// Check fails the test with its reason unless got is what is wanted.
func Check[T any](t *testing.T, reason string, want, got T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n-want, +got:\n%s", reason, diff)
	}
}

// Constraints describes each as its effect and the reason of its cause, such as "KeepPods/Waiting", or is "none".
func Constraints(all []rollout.Constraint) string {
	var words []string
	for _, c := range all {
		word := string(c.Effect)
		if c.Cause != nil {
			word += "/" + string(c.Cause.Reason)
		}
		words = append(words, word)
	}
	return cmp.Or(strings.Join(words, " "), "none")
}

// Reason returns that of a cause, or "none".
func Reason(c *plan.Cause) string {
	if c == nil {
		return "none"
	}
	return string(c.Reason)
}

// Field returns the one that an error names first, or "none".
func Field(err error) string {
	if err == nil {
		return "none"
	}
	field, _, _ := strings.Cut(err.Error(), ": ")
	return field
}

// Kinds lists those of the objects that are built, and the keys of what is kept, as "keep:key" or "until:key"
// without their prefix. It is "none" if there is neither.
func Kinds(all []plan.Desired) string {
	var words []string
	for _, d := range all {
		switch key := strings.TrimPrefix(d.Key, plan.KeyPrefix); {
		case d.Withheld || d.Key == "":
		case d.Object != nil:
			words = append(words, k8s.TypeOf(d.Object).Kind)
		case d.Until != "":
			words = append(words, "until:"+key)
		default:
			words = append(words, "keep:"+key)
		}
	}
	return cmp.Or(strings.Join(words, " "), "none")
}
