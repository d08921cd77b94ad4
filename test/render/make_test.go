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
	want := invocation{xr: quickstart}.run(t).stdout
	cases := map[string]struct {
		reason string
		args   []string
	}{
		"Default":    {"make prints only the YAML.", nil},
		"Windows":    {"A file saved on Windows, under a name that a shell would split, gives the same.", []string{"XR=" + windows}},
		"Crossplane": {"Crossplane's own reconciler prints the same bytes.", []string{"ENGINE=crossplane", "XR=" + windows}},
	}
	for name, tc := range cases {
		// One at a time, so that each program is linked once.
		t.Run(name, func(t *testing.T) {
			got := capture(t, makeCommand(t, append(tc.args, "render")...))
			got.objects(t)
			if diff := cmp.Diff(want, got.stdout); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
