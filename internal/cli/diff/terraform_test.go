package diff

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/render"
)

func TestTerraformThatDoesNotParse(t *testing.T) {
	const files = `{main.tf: "\nresource {"}`
	good := controlPlane(`bootstrap: {}, templates: [{name: pod, files: {main.tf: ""}}]`)
	for name, bad := range map[string]string{
		"Inline": controlPlane(`bootstrap: {}, templates: [{name: pod, files: ` + files + `}]`),
		"ConfigMap": controlPlane(`bootstrap: {}, templates: [{name: pod, configMapRef: {name: a}}]`) +
			"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: team}, data: " + files + "}",
		"Template": good + "---\n{apiVersion: coder.m.crossplane.io/v1alpha1, kind: Template, metadata: {name: a}, " +
			"spec: {forProvider: {name: pod, files: " + files + "}}}",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "bad.yaml")
			if err := os.WriteFile(path, []byte(bad), 0o600); err != nil {
				t.Fatal(err)
			}
			env := &cli.Env{In: strings.NewReader(good), Out: io.Discard, Err: io.Discard}
			for _, err := range []error{
				(&Cmd{First: "-", Second: path}).Run(t.Context(), env),
				(&render.Cmd{Files: []string{path}}).Run(t.Context(), env, engine.InProcess{}),
			} {
				if err == nil || !strings.Contains(err.Error(), `template "pod" doesn't parse: main.tf:2,`) {
					t.Errorf("got %v, want a refusal that names the line", err)
				}
			}
			if out, code := run(t, cli.Env{}, bad, good); code == exitRefused {
				t.Errorf("the repair is refused:\n%s", out)
			}
		})
	}
}
