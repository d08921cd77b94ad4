package imports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/cli"
)

func TestRun(t *testing.T) {
	example := filepath.Join("..", "..", "..", "examples", "helm-import")
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(example, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	t.Log("If the example is stale: make -s import VALUES=examples/helm-import/values.yaml > examples/helm-import/xr.yaml")

	type want struct{ Stdout, Stderr, Err string }
	cases := map[string]struct {
		reason, values string
		want           want
	}{
		"Example": {
			reason: "The example's XR is the import of its values, which need no warning.",
			values: read("values.yaml"),
			want:   want{Stdout: read("xr.yaml")},
		},
		"Warning": {
			reason: "Warnings stay out of the manifest.",
			values: read("values.yaml") + "extraTemplates: [a]\n",
			want: want{
				Stdout: read("xr.yaml"),
				Stderr: "warning: extraTemplates[0]: not carried: copy the object from `helm get manifest`, and apply it yourself.\n",
			},
		},
		"Error": {
			reason: "An error leaves nothing to apply.",
			values: "coder: []",
			want:   want{Err: "cannot import my values.yaml: coder: must be a map of keys and values"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.WriteFile("my values.yaml", []byte(tc.values), 0o600); err != nil {
				t.Fatal(err)
			}
			var stdout, stderr strings.Builder
			var got want
			if err := (&Cmd{File: "my values.yaml"}).Run(t.Context(), &cli.Env{Out: &stdout, Err: &stderr}); err != nil {
				got.Err = err.Error()
			}
			got.Stdout, got.Stderr = stdout.String(), stderr.String()
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nrun(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
