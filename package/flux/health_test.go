package flux

import (
	"os"
	"slices"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

type check struct{ APIVersion, Kind, Failed, Current string }

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func checks(t *testing.T) []check {
	t.Helper()
	var patch struct {
		Spec struct{ HealthCheckExprs []check }
	}
	if err := yaml.UnmarshalStrict(must[[]byte](t)(os.ReadFile("health.yaml")), &patch); err != nil {
		t.Fatal(err)
	}
	return patch.Spec.HealthCheckExprs
}

func TestEveryKindThatUsersApplyHasTheCheck(t *testing.T) {
	var want, got []string
	for _, xrd := range must[[]*manifest.Object](t)(manifest.Read("../../apis/definitions")) {
		kind := manifest.String(xrd, "spec", "claimNames", "kind")
		if kind == "" {
			kind = manifest.String(xrd, "spec", "names", "kind")
		}
		want = append(want, kind)
	}
	for _, c := range checks(t) {
		got = append(got, c.Kind)
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("kinds in health.yaml: -want, +got:\n%s", diff)
	}
}

func TestHealth(t *testing.T) {
	const (
		seen    = "observedGeneration: 3, "
		ready   = `{type: Ready, status: "True", reason: Available}`
		unready = `{type: Ready, status: "False", reason: Creating}`
	)
	for reason, tc := range map[string]struct{ status, want string }{
		"an empty status is on its way": {"", "InProgress"},
		"so is a start":                 {seen + "phase: Pending, conditions: [" + unready + "]", "InProgress"},
		"until Ready agrees":            {seen + "phase: Ready, conditions: [" + unready + "]", "InProgress"},
		"then it is current":            {seen + "phase: Ready, conditions: [" + ready + "]", "Current"},
		"as is one that was stopped":    {seen + "phase: Suspended, conditions: [" + unready + "]", "Current"},
		"a stuck one has failed":        {seen + "phase: Degraded, conditions: [" + unready + "]", "Failed"},
		"so has a refused new one":      {`conditions: [{type: SpecValid, status: "False", reason: InvalidSpec}]`, "Failed"},
		"and a claim whose pipeline fails": {
			seen + `phase: Ready, conditions: [{type: SpecValid, status: Unknown, reason: FatalError}, ` + ready + "]", "Failed",
		},
		"and one that Crossplane can't reconcile": {
			seen + `phase: Ready, conditions: [{type: Synced, status: "False", reason: ReconcileError}, ` + ready + "]", "Failed",
		},
	} {
		var object map[string]any
		if err := yaml.Unmarshal([]byte("status: {"+tc.status+"}"), &object); err != nil {
			t.Fatal(err)
		}
		for _, c := range checks(t) {
			got := "InProgress"
			if holds(t, c.Failed, object) {
				got = "Failed"
			} else if holds(t, c.Current, object) {
				got = "Current"
			}
			if got != tc.want {
				t.Errorf("%s: a %s is %s, want %s", reason, c.Kind, got, tc.want)
			}
		}
	}
}

// holds evaluates an expression as Flux does: unchecked, with the object's fields as its variables.
func holds(t *testing.T, expression string, object map[string]any) bool {
	t.Helper()
	env := must[*cel.Env](t)(cel.NewEnv())
	ast, issues := env.Parse(expression)
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	result, _, err := must[cel.Program](t)(env.Program(ast)).Eval(object)
	if err != nil {
		t.Fatal(err)
	}
	return result.Value() == true
}
