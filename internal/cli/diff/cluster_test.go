package diff

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// settle brings manifests to rest in a real API server, which adds its defaults, with Crossplane's part played here.
func settle(t *testing.T, kube client.Client, manifests string) {
	t.Helper()
	apply := func(o *manifest.Object) {
		status := o.Object["status"]
		unstructured.RemoveNestedField(o.Object, "metadata", "uid")
		must(t, kube.Create(t.Context(), o))
		if status != nil {
			o.Object["status"] = status
			must(t, kube.Status().Update(t.Context(), o))
		}
	}
	objects, err := manifest.Parse([]byte(manifests))
	must(t, err)
	ns := manifest.New("v1", "Namespace", "", "team")
	for _, o := range append([]*manifest.Object{ns}, objects...) {
		apply(o)
	}
	xr := objects[len(objects)-1]
	stream, err := manifest.Marshal(append(objects, ns)...)
	must(t, err)

	s, err := (&Cmd{}).readSide(&cli.Env{In: strings.NewReader(string(stream))}, cli.Stdin)
	must(t, err)
	end := s.Render(t.Context(), s.Input)[0]
	must(t, end.Err)
	for _, o := range append(end.Composed, end.Written...) {
		apply(o)
	}
	xr.Object["spec"] = end.Result.Composite.Object["spec"]
	must(t, kube.Update(t.Context(), xr))
	xr.Object["status"] = end.Result.Composite.Object["status"]
	must(t, kube.Status().Update(t.Context(), xr))
}

func TestWithCluster(t *testing.T) {
	server, err := fixture.StartAPIServer()
	must(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	def, err := admission.Define("CoderControlPlane")
	must(t, err)
	crd := def.CRD.DeepCopy()
	crd.OwnerReferences = nil
	options := envtest.CRDInstallOptions{MaxTime: fixture.Patience}
	options.CRDs = append(options.CRDs, crd)
	_, err = envtest.InstallCRDs(server.Config, options)
	must(t, err)
	env := cli.Env{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	must(t, os.WriteFile(env.Kubeconfig, server.KubeConfig, 0o600))
	kube, err := env.Connect()
	must(t, err)

	// The database's ID follows from its Cluster's UID, which this server would choose, so this one is the user's own.
	const own = `extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db/coder"}], envFrom: [{secretRef: {name: env}}], `
	const metrics = "metrics: {enabled: true}, "
	settle(t, kube, secret("hunter1")+controlPlane(own+metrics))

	type want struct {
		Code cli.ExitCode
		Said []string
	}
	cases := map[string]struct {
		reason, args string
		want         want
	}{
		"Same":          {reason: "What the API server and Crossplane have added is no change.", args: controlPlane(own + metrics)},
		"SameSecret":    {reason: "A Secret in the file equals the cluster's.", args: secret("hunter1") + controlPlane(own+metrics)},
		"SecretContent": {reason: "A Secret in the file replaces the cluster's.", args: secret("hunter2") + controlPlane(own+metrics), want: want{1, []string{"Restarts Coder."}}},
		"Removal":       {reason: "A field that the file lacks goes.", args: controlPlane(own), want: want{1, []string{"Restarts Coder.", `Deletes Service "coder-metrics"`}}},
		"MissingSecret": {
			reason: "A real cluster gets no placeholder.",
			args:   controlPlane(own + metrics + "volumes: [{name: a, secret: {secretName: missing}}]"),
			want:   want{1, []string{"Leaves it not Ready."}},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			out, code := run(t, env, tc.args)
			if diff := cmp.Diff(tc.want, want{code, said(out, tc.want.Said)}); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s\n%s", tc.reason, diff, out)
			}
		})
	}
}
