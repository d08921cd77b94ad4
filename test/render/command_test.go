package render

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/test/fixture"
)

func TestCommand(t *testing.T) {
	type args struct {
		line, stdin string
		env         []string
		files       map[string]string
	}
	type want struct {
		code           int
		stdout, stderr string
	}
	const (
		encrypted = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: 'ENC[AES256_GCM]'}\nsops: {}\n"
		flux      = `{expose: {ingress: {host: "coder.${DOMAIN}"}}}`
	)
	plain := controlPlane("{}")
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"Stdin":      {"A dash is standard input.", args{line: "render -", stdin: plain}, want{stdout: "kind: Deployment"}},
		"StdinTwice": {"The second reader would get nothing.", args{line: "diff - -", stdin: plain}, want{code: 2, stderr: "only once"}},
		"JSON":       {"JSON is one List, as from kubectl.", args{line: "render -o json -", stdin: plain}, want{stdout: `"kind": "List"`}},
		"Namespace": {
			"The flag names the namespace of a manifest that has none, before the subcommand too.",
			args{line: "-n team render -", stdin: strings.Replace(plain, ", namespace: coder", "", 1)},
			want{stdout: "url: http://coder.team.svc"},
		},
		"Folder": {
			"A GitOps folder holds much that isn't ours, or isn't a manifest.",
			args{line: "render -R .", files: map[string]string{"app/coder.yaml": plain, "app/secret.yaml": encrypted, "values.yaml": "a: b", ".git/x.yaml": plain}},
			want{stdout: "kind: Deployment", stderr: "values.yaml: passed over"},
		},
		"BrokenInFolder": {
			"One of ours that doesn't parse is never passed over.",
			args{line: "render .", files: map[string]string{"a.yaml": plain, "b.yaml": plain + "  a: ["}},
			want{code: 2, stderr: "cannot read b.yaml"},
		},
		"EachRefusal": {
			"One run names all that is wrong in a fleet.",
			args{line: "render a.yaml b.yaml", files: map[string]string{"a.yaml": controlPlane("{a: 1}"), "b.yaml": resource("WorkspaceProxy", "{b: 1}")}},
			want{code: 2, stderr: "spec.b: unknown field"},
		},
		"TemplateVariable": {
			"Coder can't import a template whose variable has no value.",
			args{line: "render -", stdin: controlPlane(`{bootstrap: {}, templates: [{name: a, files: {main.tf: 'variable "v" {}'}}]}`)},
			want{code: 2, stderr: `the variable "v" of template "a" has no value`},
		},
		"Adoption": {
			"What a cluster would adopt isn't in a file, and that must not look like a fault.",
			args{line: "render --converged -", stdin: controlPlane(`{adoptExisting: true, envFrom: [{secretRef: {name: a}}]}`)},
			want{stdout: "kind: Deployment", stderr: "can't see what spec.adoptExisting would adopt"},
		},
		"Helmfile": {
			"A helmfile's values look like a chart's template, but belong to no chart.",
			args{line: "import values.yaml.gotmpl", files: map[string]string{"values.yaml.gotmpl": "coder:\n  env: {{ .Values.env }}\n  {{ end }}"}},
			want{code: 2, stderr: "helmfile write-values"},
		},
		"Substitute":     {"Flux's variables get their values.", args{line: "render --substitute DOMAIN=example.com -", stdin: controlPlane(flux)}, want{stdout: "host: coder.example.com"}},
		"NotSubstituted": {"The refusal names the flag.", args{line: "render -", stdin: controlPlane(flux)}, want{code: 2, stderr: "--substitute DOMAIN=VALUE"}},
		"Unset":          {"A variable with no value is no empty host.", args{line: "render --substitute A=b -", stdin: controlPlane(flux)}, want{code: 2, stderr: `"DOMAIN"`}},
		"Endless":        {"Input has a limit.", args{line: "render /dev/zero"}, want{code: 2, stderr: "larger than 32 MiB"}},
		"Escape":         {"A manifest can't command the terminal.", args{line: "render -", stdin: controlPlane(`{"\e[2J": 1}`)}, want{code: 2, stderr: "\uFFFD[2J"}},
		"UnknownFlag":    {"Usage is an error, not a difference.", args{line: "diff --what"}, want{code: 2, stderr: "--help"}},
		"NoCluster":      {"The cure is named.", args{line: "uninstall"}, want{code: 2, stderr: "pass --kubeconfig"}},
		"Version":        {"It needs no cluster.", args{line: "version"}, want{stdout: "v2.30 to v2.39"}},
		"Support":        {"It says what Coder supports, and when that was so.", args{line: "version"}, want{stdout: "v2.38 (stable), v2.39 (mainline), as of 2026-11-03\n"}},
		"ModuleVersion":  {"Outside a release, the version is the one that Go recorded.", args{line: "version"}, want{stdout: "Command:   (devel)\n"}},
		"Manifests":      {"The install needs no cluster either.", args{line: "manifests --registry example.com --version v1.0.0"}, want{stdout: "example.com/coderplane:v1.0.0"}},
		"Completion":     {"The shell asks the command itself.", args{env: []string{"COMP_LINE=coderplane render --conv"}}, want{stdout: "--converged"}},
		"Help":           {"No argument gives the help, with examples.", args{}, want{stdout: "Examples:"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), coderplane, strings.Fields(tc.args.line)...)
			cmd.Dir = t.TempDir()
			cmd.Stdin = strings.NewReader(tc.args.stdin)
			cmd.Env = append([]string{"HOME=" + cmd.Dir}, tc.args.env...) // No PATH, and no kubeconfig.
			for name, content := range tc.args.files {
				writeFile(t, filepath.Join(cmd.Dir, name), content)
			}

			got := capture(t, cmd)
			code := cmd.ProcessState.ExitCode()
			saysIt := strings.Contains(got.stdout, tc.want.stdout) && strings.Contains(got.stderr, tc.want.stderr)
			if code != tc.want.code || !saysIt {
				t.Errorf("%s\nwant %+v, got the code %d and %+v", tc.reason, tc.want, code, got)
			}
			if got.failed && got.stdout != "" {
				t.Errorf("want no output from a failure, got:\n%s", got.stdout)
			}
		})
	}
}

func TestCommandLinksNoCodersdk(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "go", "version", "-m", coderplane)
	cmd.Dir = fixture.Root()
	modules := capture(t, cmd).stdout
	if !strings.Contains(modules, "k8s.io/api") || strings.Contains(modules, "github.com/coder/") {
		t.Errorf("want Kubernetes' modules and none of Coder's, which are AGPL, got:\n%s", modules)
	}
}
