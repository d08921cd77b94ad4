package observed

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/test/table"
)

func TestCompare(t *testing.T) {
	desired := func() plan.Desired {
		return plan.Desired{Key: "k", Object: &corev1.Service{TypeMeta: k8s.Services.TypeMeta, ObjectMeta: table.XR.Meta("a", nil, nil)}}
	}
	applied := "annotations: {coder.com/spec-hash: '" + plan.Hash(desired().Object) + "'}"
	const deleted = "deletionTimestamp: '2026-01-01T00:00:00Z'"

	for name, tc := range map[string]struct {
		reason, existing string
		composed, adopt  bool
		want             string
	}{
		"New":     {reason: "A free name should be taken.", want: "not applied"},
		"Applied": {reason: "The hash should show the object.", existing: applied, composed: true, want: "applied"},
		"Edited": {
			reason:   "Another hash should show an update that has not been taken.",
			existing: "annotations: {coder.com/spec-hash: old}", composed: true, want: "not applied",
		},
		"Going": {
			reason:   "What is being deleted should not count.",
			existing: applied + ", " + deleted, composed: true, want: "not applied",
		},
		"SomeoneElses": {reason: "A hash should not make it ours.", existing: applied, want: "exists and is not ours"},
		"Adopted":      {reason: "The user may take it.", existing: "uid: x", adopt: true, want: "not applied"},
		"Controlled": {
			reason:   "What another controller owns should not be adopted.",
			existing: "ownerReferences: [{kind: Other, name: x, uid: x, controller: true}]", adopt: true,
			want: `belongs to Other "x"`,
		},
		"BeingDeleted": {reason: "Nor what is about to go.", existing: deleted, adopt: true, want: "is being deleted"},
		"MadeBeforeACrash": {
			reason:   "What we control should be ours even if Crossplane lost its reference.",
			existing: "ownerReferences: [{uid: xr, controller: true}]", want: "not applied",
		},
		"Retained": {
			reason:   "What was retained for this name should be taken back.",
			existing: "annotations: {coder.com/retained-for: CoderControlPlane/coder}", want: "not applied",
		},
		"RetainedForAnother": {
			reason:   "What was retained for another should not.",
			existing: "annotations: {coder.com/retained-for: CoderControlPlane/other}", want: "exists and is not ours",
		},
	} {
		t.Run(name, func(t *testing.T) {
			xr, composed := table.XR, map[string]Resource{}
			xr.Adopt = tc.adopt
			var found []Resource
			if tc.existing != "" {
				data, _ := json.Marshal(table.Parse[metav1.PartialObjectMetadata](t, "metadata: {name: a, "+tc.existing+"}"))
				decode := func(into any) error { return json.Unmarshal(data, into) }
				found = []Resource{{TypeMeta: k8s.Services.TypeMeta, Name: "a", Decode: decode}}
			}
			if tc.composed {
				composed["k"] = found[0]
			}
			objects := New(xr, composed, func(Selector) ([]Resource, bool) { return found, true }).Compare([]plan.Desired{desired()})

			got := strings.Join(objects.Obstacles, " ")
			if c, ours := objects.ByKey["k"]; ours {
				got += map[bool]string{true: "applied", false: "not applied"}[c.Applied]
			}
			got, _, _ = strings.Cut(strings.TrimPrefix(got, `Service "a" `), ":")
			table.Check(t, tc.reason, tc.want, got)
		})
	}
}

func TestCompareKeeps(t *testing.T) {
	o := New(table.XR, map[string]Resource{"a": {Name: "a"}, "b": {Name: "b"}, "c": {Name: "c"}}, nil)
	objects := o.Compare(append(plan.Keep("a", "gone"), plan.KeepAs(plan.Desired{Until: "x"}, "a", "b")...))
	table.Check(t, "Only what is composed and mentioned should be kept, as it was first mentioned.",
		map[string]plan.Composed{"a": {Applied: true}, "b": {Applied: true, Until: "x"}}, objects.ByKey)
}

func TestUnapplied(t *testing.T) {
	const failure = `cannot compose resources: cannot apply composed resource "coder-deployment": denied, by a policy`
	cases := map[string]struct {
		reason, args string
		want         []string
	}{
		"Forbidden": {"The key and the answer are told apart.", failure, []string{"coder-deployment", "denied, by a policy"}},
		"WithRights": {
			"A right that Crossplane doesn't need is not the cause.",
			"[" + failure + ", system:serviceaccount:a:b is not allowed to [get, list] resource deployments/status.apps/v1 in namespace c]",
			[]string{"coder-deployment", "denied, by a policy"},
		},
		"Other": {"No object is to blame.", "cannot run the function", []string{"", ""}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			key, why := (&State{Failure: tc.args}).Unapplied()
			if diff := cmp.Diff(tc.want, []string{key, why}); diff != "" {
				t.Errorf("%s\nUnapplied(): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
