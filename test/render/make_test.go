package render

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/test/fixture"
)

func makeCommand(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "make", append([]string{"-s", "--no-print-directory"}, args...)...)
	cmd.Dir = fixture.Root()
	return cmd
}

func TestMake(t *testing.T) {
	t.Parallel()
	windows := file(t, "\ufeff---\r\n# Coder\r\n"+strings.ReplaceAll(controlPlane("{}"), "\n", "\r\n"))
	policy := vars{xr: "examples/policy/xr.yaml", composition: "examples/policy/composition.yaml", required: "examples/policy/required.yaml", converged: true}
	cases := map[string]struct {
		reason string
		args   []string
		want   vars
	}{
		"Default":    {"make prints only the YAML.", nil, vars{xr: quickstart}},
		"Windows":    {"A file saved on Windows, under a name that a shell would split, gives the same.", []string{"XR=" + windows}, vars{xr: quickstart}},
		"Crossplane": {"Crossplane's own reconciler prints the same bytes.", []string{"ENGINE=crossplane", "XR=" + windows}, vars{xr: quickstart}},
		"Variables": {
			reason: "Each variable reaches its flag.",
			args:   []string{"XR=" + policy.xr, "COMPOSITION=" + policy.composition, "REQUIRED=" + policy.required, "CONVERGED=1"},
			want:   policy,
		},
		"Observed": {
			reason: "So does this one, and 0 is false.",
			args:   []string{"XR=examples/ready/xr.yaml", "OBSERVED=examples/ready/observed.yaml", "CONVERGED=0"},
			want:   vars{xr: "examples/ready/xr.yaml", observed: "examples/ready/observed.yaml"},
		},
	}
	for name, tc := range cases {
		// One at a time, so that each program is linked once.
		t.Run(name, func(t *testing.T) {
			got := capture(t, makeCommand(t, append(tc.args, "render")...))
			got.objects(t)
			if diff := cmp.Diff(tc.want.run(t).stdout, got.stdout); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
