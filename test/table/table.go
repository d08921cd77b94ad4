// Package table has what the table tests of rules and builders share. A row gives its input as a line of YAML, which
// [Parse] reads, and what it wants as a short text. The other functions describe a result in such a text, and [Check]
// compares the two.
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

// none describes an empty result, so that a row never wants one by leaving a field out.
const none = "none"

// XR is the composite of these tests.
var XR = plan.Composite{Kind: "CoderControlPlane", Name: "coder", Namespace: "team", UID: "xr"}

// Parse reads YAML, which may be indented with tabs. A misspelt field fails the test.
func Parse[T any](t *testing.T, text string) T {
	t.Helper()
	var parsed T
	withoutTabs := strings.ReplaceAll(text, "\t", "")
	if err := yaml.UnmarshalStrict([]byte(withoutTabs), &parsed); err != nil {
		t.Fatalf("cannot parse %s: %v", text, err)
	}
	return parsed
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
	var described []string
	for _, constraint := range all {
		text := string(constraint.Effect)
		if constraint.Cause != nil {
			text += "/" + string(constraint.Cause.Reason)
		}
		described = append(described, text)
	}
	return cmp.Or(strings.Join(described, " "), none)
}

// Reason returns the reason of a cause, or "none".
func Reason(c *plan.Cause) string {
	if c == nil {
		return none
	}
	return string(c.Reason)
}

// Field returns the field that an error names first, or "none".
func Field(err error) string {
	if err == nil {
		return none
	}
	field, _, _ := strings.Cut(err.Error(), ": ")
	return field
}

// Kinds describes what a builder returns, or is "none". An object that is built shows as its kind. One that is kept
// shows as "keep:" and its key without the prefix, or as "until:" and that key if it is kept only for a time.
func Kinds(all []plan.Desired) string {
	var described []string
	for _, desired := range all {
		if desired.Withheld || desired.Key == "" {
			continue
		}
		key := strings.TrimPrefix(desired.Key, plan.KeyPrefix)
		switch {
		case desired.Object != nil:
			described = append(described, k8s.TypeOf(desired.Object).Kind)
		case desired.Until != "":
			described = append(described, "until:"+key)
		default:
			described = append(described, "keep:"+key)
		}
	}
	return cmp.Or(strings.Join(described, " "), none)
}
