package imports

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/parity/chart"
)

func TestRelease(t *testing.T) {
	binary, err := fixture.Tool("HELM")
	must(t, err)
	versions, err := chart.Versions()
	must(t, err)
	dir := t.TempDir()
	kubeconfig := start(t)
	helm := func(t *testing.T, args ...string) error {
		cmd := exec.CommandContext(t.Context(), binary, append(args, "--kubeconfig", kubeconfig)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot run %s: %w\n%s", cmd, err, out)
		}
		return nil
	}

	// As published, but for a version that differs from the appVersion.
	for _, folder := range []string{chart.Server, chart.Provisioner} {
		must(t, chart.CopyAt(filepath.Join(dir, folder), folder, versions[1]))
		must(t, helm(t, "package", folder, "--version=9.0.0", "--app-version=2.31.4", "--destination="+folder+"-wrapper/charts"))
	}
	const server, provisioner = "coder-wrapper/charts/coder-9.0.0.tgz", "provisioner-wrapper/charts/coder-provisioner-9.0.0.tgz"
	must(t, os.Mkdir(filepath.Join(dir, "other"), 0o700))
	for file, content := range map[string]string{
		"database.yaml": `coder: {env: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db"}]}`,
		"own-service.yaml": `{coder: {service: {enable: false}}, extraTemplates: [
			'{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "{{ .Chart.Name }}"}, "spec": {"ports": [{"port": 8080}]}}']}`,
		"other/Chart.yaml":               `{apiVersion: v2, name: other, version: 1.0.0}`,
		"coder-wrapper/Chart.yaml":       `{apiVersion: v2, name: platform, version: 1.0.0, appVersion: 1.0.0, dependencies: [{name: coder, version: 9.x}]}`,
		"coder-wrapper/values.yaml":      `coder: {coder: {replicaCount: 2, env: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db"}]}}`,
		"provisioner-wrapper/Chart.yaml": `{apiVersion: v2, name: platform, version: 1.0.0, dependencies: [{name: coder-provisioner, version: 9.x, alias: builders}]}`,
	} {
		must(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
	}

	type args struct {
		// upgrades are the arguments of each. The API server refuses the last if it fails.
		upgrades []string
		fails    bool
	}
	type want struct {
		// Warnings are their paths.
		Objects, Warnings []string
		Err               string
	}
	cases := map[string]struct {
		reason string
		args   args
		want   want
	}{
		"Upgraded": {
			reason: "The values are those of the deployed revision, and the version is the chart's appVersion.",
			args:   args{upgrades: []string{server + " --set coder.replicaCount=5", server + " -f database.yaml --set coder.replicaCount=2"}},
			want:   want{Objects: []string{"CoderControlPlane upgraded/coder: 2 of v2.31.4"}},
		},
		"OwnService": {
			reason: "A Service that the chart didn't make is read from the cluster.",
			args:   args{upgrades: []string{server + " -f database.yaml -f own-service.yaml"}},
			want: want{
				Objects:  []string{"CoderControlPlane ownservice/coder: 1 of v2.31.4"},
				Warnings: []string{`Service "coder"`, "extraTemplates[0]"},
			},
		},
		"Failed": {
			reason: "An upgrade that failed is not imported, but it may have changed what runs.",
			args:   args{upgrades: []string{server + " -f database.yaml --set coder.image.tag=v2.30.1", server + " --set coder.replicaCount=-1"}, fails: true},
			want:   want{Objects: []string{"CoderControlPlane failed/coder: 1 of v2.30.1"}, Warnings: []string{"revision 2"}},
		},
		"Provisioner": {
			reason: "The chart's name tells the kind, and a release may have no values of its own.",
			args:   args{upgrades: []string{provisioner}},
			want: want{
				Objects:  []string{"CoderProvisioner provisioner/coder-provisioner: 1 of v2.31.4"},
				Warnings: []string{"values", "provisionerDaemon.keySecretName"},
			},
		},
		"Wrapper": {
			reason: "A wrapper's own values count, and its appVersion doesn't.",
			args:   args{upgrades: []string{"./coder-wrapper"}},
			want:   want{Objects: []string{"CoderControlPlane wrapper/coder: 2 of v2.31.4"}, Warnings: []string{"coder"}},
		},
		"Alias": {
			reason: "A dependency may have any name.",
			args:   args{upgrades: []string{"./provisioner-wrapper --set builders.coder.replicaCount=3,builders.provisionerDaemon.keySecretName=key"}},
			want:   want{Objects: []string{"CoderProvisioner alias/builders: 3 of v2.31.4"}, Warnings: []string{"builders", "values"}},
		},
		"Other": {
			reason: "Another chart's release is no Coder.",
			args:   args{upgrades: []string{"./other"}},
			want:   want{Err: `cannot import the release "team": its chart "other" is not coder or coder-provisioner, and depends on neither`},
		},
		"Missing": {
			reason: "A wrong name or namespace is no success.",
			want:   want{Err: `cannot import the release "team": the namespace missing has no release "team"`},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			namespace := strings.ToLower(name)
			for i, upgrade := range tc.args.upgrades {
				err := helm(t, strings.Fields("upgrade --install --create-namespace -n "+namespace+" team "+upgrade)...)
				if (err != nil) != (tc.args.fails && i == len(tc.args.upgrades)-1) {
					t.Fatalf("helm upgrade %s: error %v", upgrade, err)
				}
			}

			var got want
			var stdout, stderr strings.Builder
			env := &cli.Env{Namespace: namespace, Kubeconfig: kubeconfig, Out: &stdout, Err: &stderr}
			if err := (&Cmd{Release: "team"}).Run(t.Context(), env); err != nil {
				got.Err = subject(err.Error())
			}
			for line := range strings.Lines(stderr.String()) {
				got.Warnings = append(got.Warnings, strings.Split(line, ": ")[1])
			}
			objects, err := manifest.Parse([]byte(stdout.String()))
			must(t, err)
			for _, o := range objects {
				_, tag, _ := strings.Cut(manifest.String(o, "spec", "image"), ":")
				got.Objects = append(got.Objects,
					fmt.Sprintf("%s %s/%s: %v of %s", o.GetKind(), o.GetNamespace(), o.GetName(), manifest.Child(o.Object, "spec")["replicas"], tag))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s\n%s", tc.reason, diff, &stderr)
			}
		})
	}
}

// subject returns an error without its cure.
func subject(message string) string { return message[:strings.LastIndex(message, ": ")] }

func start(t *testing.T) (kubeconfig string) {
	t.Helper()
	_, err := fixture.Tool("KUBEBUILDER_ASSETS")
	must(t, err)
	env := &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: fixture.Patience, ControlPlaneStopTimeout: fixture.Patience,
	}
	t.Cleanup(func() { _ = env.Stop() })
	_, err = env.Start()
	must(t, err)
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(kubeconfig, env.KubeConfig, 0o600))
	return kubeconfig
}
