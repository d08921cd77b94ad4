package diff

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/admission"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/table"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// settle brings manifests to rest in a real API server, which adds its defaults, with Crossplane's part played here.
func settle(t *testing.T, kube client.Client, namespace, manifests string) {
	t.Helper()
	apply := func(o *manifest.Object) {
		status := o.Object["status"]
		unstructured.RemoveNestedField(o.Object, "metadata", "uid")
		unstructured.RemoveNestedField(o.Object, "metadata", "creationTimestamp")
		must(t, kube.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner(crossplaneManager+"/test")))
		if status != nil {
			o.Object["status"] = status
			must(t, kube.Status().Update(t.Context(), o))
		}
	}
	objects, err := manifest.Parse([]byte(manifests))
	must(t, err)
	ns := manifest.New("v1", "Namespace", "", namespace)
	for _, o := range append([]*manifest.Object{ns}, objects...) {
		apply(o)
	}
	xr := objects[len(objects)-1]
	stream, err := manifest.Marshal(append(objects, ns)...)
	must(t, err)

	s, err := (&Cmd{}).readSide(&cli.Env{In: strings.NewReader(string(stream))}, cli.Stdin)
	must(t, err)
	outcomes, err := s.Render(t.Context(), s.Input)
	must(t, err)
	end := outcomes[0]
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
	options := envtest.CRDInstallOptions{MaxTime: fixture.Patience}
	crossplane, err := fixture.ToolModule("crossplane", "github.com/crossplane/crossplane/v2")
	must(t, err)
	options.Paths = []string{filepath.Join(crossplane, "cluster", "crds", "apiextensions.crossplane.io_compositionrevisions.yaml")}
	for _, kind := range []string{"CoderControlPlane", "CoderProvisioner"} {
		def, err := admission.Define(kind)
		must(t, err)
		crd, err := def.CRD()
		must(t, err)
		crd.OwnerReferences = nil
		options.CRDs = append(options.CRDs, crd)
	}
	_, err = envtest.InstallCRDs(server.Config, options)
	must(t, err)
	env := cli.Env{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	must(t, os.WriteFile(env.Kubeconfig, server.KubeConfig, 0o600))
	kube, err := env.Connect()
	must(t, err)

	t.Run("Revisions", func(t *testing.T) { testRevisions(t, env, kube) })
	t.Run("Autoscaled", func(t *testing.T) { testAutoscaled(t, env, kube) })
	t.Run("DryRun", func(t *testing.T) { testDryRun(t, env, kube, server) })

	// The database's ID follows from its Cluster's UID, which this server would choose, so this one is the user's own.
	const own = `image: "ghcr.io/coder/coder:v2.34.18", extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db/coder"}], envFrom: [{secretRef: {name: env}}], `
	const metrics = "metrics: {enabled: true}, "
	settle(t, kube, "team", secret("hunter1")+controlPlane(own+metrics))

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
			args:   controlPlane(own + metrics + "volumes: [{name: a, secret: {secretName: missing}}], volumeMounts: [{name: a, mountPath: /a}]"),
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

func testAutoscaled(t *testing.T, env cli.Env, kube client.Client) {
	provisioner := func(more string) string {
		const key = "---\n{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: team}, stringData: {key: a}}\n"
		return strings.ReplaceAll(key+resource("CoderProvisioner", standalone+more), "namespace: team", "namespace: scaled")
	}
	settle(t, kube, "scaled", provisioner(""))
	check := func(reason string, replicas int, more string, want ...string) {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas))
		must(t, kube.Patch(t.Context(), manifest.New("apps/v1", "Deployment", "scaled", "provisioner-coder"), patch))
		out, _ := run(t, env, provisioner(more))
		table.Check(t, reason, want, said(out, want))
	}
	check("The autoscaler's number is no change.", 0, "")
	check("An edit starts nothing that it has stopped.", 0, "podLabels: {a: b}", "Restarts nothing")
	check("A number in the spec does.", 0, "replicas: 1", "Starts the provisioner.")
	check("Its pods roll, and stay as many.", 5, "podLabels: {a: b}", "Restarts the provisioner.", "Creates PodDisruptionBudget")
}
