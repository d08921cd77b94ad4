package imports

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/render"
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
	t.Log("If the example is stale: coderplane import -n coder examples/helm-import/values.yaml > examples/helm-import/xr.yaml")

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
			values: "coder: [a]",
			want:   want{Err: "cannot import my values.yaml: coder: must be a map of keys and values, with a plain space after each colon"},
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
			if err := (&Cmd{Files: []string{"my values.yaml"}}).Run(t.Context(), &cli.Env{Namespace: "coder", Out: &stdout, Err: &stderr}); err != nil {
				got.Err = err.Error()
			}
			got.Stdout, got.Stderr = stdout.String(), stderr.String()
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nrun(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestUsage(t *testing.T) {
	for name, c := range map[string]Cmd{"Neither": {}, "Both": {Files: []string{"a"}, Release: "b"}} {
		if diff := cmp.Diff(msgUsage, fmt.Sprint(c.Run(t.Context(), &cli.Env{}))); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", name, diff)
		}
	}
}

// Once its variables have values, an import renders as does that of the values themselves.
func TestRenderSubstitutes(t *testing.T) {
	const values = `
coder:
  image: {tag: "%s"}
  replicaCount: %s
  resources: {limits: {memory: "%sGi"}}
  ingress: {enable: true, host: "code.%[4]s", wildcardHost: "*.code.%[4]s"}
  env:
    - {name: CODER_ACCESS_URL, value: "https://code.%[4]s"}
    - {name: CODER_PG_CONNECTION_URL, value: "postgres://db"}
`
	rendered := func(args ...any) string {
		var imported, out strings.Builder
		in := fmt.Sprintf(values, args...)
		must(t, (&Cmd{Files: []string{cli.Stdin}}).Run(t.Context(), &cli.Env{In: strings.NewReader(in), Out: &imported, Err: t.Output()}))
		c := &render.Cmd{Files: []string{cli.Stdin}, Flags: render.Flags{Substitute: map[string]string{"N": "2", "DOMAIN": "example.com"}}}
		must(t, c.Run(t.Context(), &cli.Env{In: strings.NewReader(imported.String()), Out: &out, Err: t.Output()}, engine.InProcess{}))
		return out.String()
	}
	want, got := rendered("v2.30.0", "2", "4", "example.com"), rendered("${TAG:=v2.30.0}", "${N}", "${MEMORY:-4}", "${DOMAIN}")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWarnsOfSecrets(t *testing.T) {
	const values = `coder: {env: [{name: CODER_PG_CONNECTION_URL, value: "postgres://a:b@db/coder"}, {name: API_TOKEN, value: abc},
  {name: FLUX_TOKEN, value: "${TOKEN}"}, {name: CODER_DISABLE_PASSWORD_AUTH, value: "true"}]}`
	var out, stderr strings.Builder
	if err := (&Cmd{Files: []string{cli.Stdin}}).Run(t.Context(), &cli.Env{In: strings.NewReader(values), Out: &out, Err: &stderr}); err != nil {
		t.Fatal(err)
	}
	var got []string
	for line := range strings.Lines(stderr.String()) {
		if strings.Contains(line, "may be a secret") {
			got = append(got, strings.Fields(line)[1])
		}
	}
	if diff := cmp.Diff([]string{"CODER_PG_CONNECTION_URL:", "API_TOKEN:"}, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func TestFolderAndStandardInput(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll(filepath.Join("apps", "coder"), 0o700))
	const values = `coder: {replicaCount: 4, env: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db"}]}`
	must(t, os.WriteFile(filepath.Join("apps", "coder", "values.yaml"), []byte(values), 0o600))
	const application = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: coder}
spec:
  destination: {namespace: tools}
  sources: [{chart: coder, targetRevision: 2.34.0, helm: {valueFiles: [$git/apps/coder/values.yaml]}}]
`
	var out, stderr strings.Builder
	env := &cli.Env{In: strings.NewReader(application), Out: &out, Err: &stderr}
	must(t, (&Cmd{Files: []string{cli.Stdin, "apps"}}).Run(t.Context(), env))
	if !strings.Contains(out.String(), "replicas: 4") || stderr.Len() > 0 {
		t.Errorf("want the folder's values and no warning, got:\n%s\n%s", &out, &stderr)
	}
}
