//go:build e2e

package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
)

// functionAddress is free, since the node's network is its own.
const functionAddress = "localhost:19443"

// A fleetCluster is an API server of its own, with no kubelet and no controller manager.
type fleetCluster struct {
	client.Client

	b       *testing.B
	config  *rest.Config
	dir     string
	members []string
	// pids are those of the programs that it runs, by name.
	pids map[string]int
}

// startFleetCluster runs Crossplane's core and the function as processes, with mTLS between them.
// The benchmark itself stands in for CloudNativePG and the Deployment controller.
func startFleetCluster(b *testing.B) *fleetCluster {
	b.Helper()
	f := &fleetCluster{b: b, dir: b.TempDir(), pids: map[string]int{}}
	f.startAPIServer()

	issuer := newAuthority()
	both := issuer.issue("localhost")
	f.write("ca.crt", issuer.rootPEM())
	f.write("tls.crt", both.chain)
	f.write("tls.key", both.key)
	f.start("function", f.tool("FUNCTION"), "--address", functionAddress, "--metrics-address=", "--tls-certs-dir", f.dir)
	f.registerFunction()
	f.start("crossplane", f.tool("CROSSPLANE_CORE"), "core", "start", "--tls-client-certs-dir", f.dir, "--xpkg-cache-dir", f.dir,
		"--enable-webhooks=false", "--metrics-port=0", "--health-probe-port=0")

	for _, file := range []string{"apis/definitions/codercontrolplane.yaml", "compositions/default/codercontrolplane.yaml"} {
		objects, err := manifest.Read(filepath.Join(fixture.Root(), file))
		f.must(err)
		f.must(f.Create(ctx, objects[0]))
	}
	f.startOperators()
	return f
}

func (f *fleetCluster) must(err error) {
	f.b.Helper()
	if err != nil {
		f.b.Fatal(err)
	}
}

func (f *fleetCluster) tool(variable string) string {
	f.b.Helper()
	path, err := fixture.Tool(variable)
	f.must(err)
	return path
}

func (f *fleetCluster) write(name, content string) {
	f.b.Helper()
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
}

func (f *fleetCluster) startAPIServer() {
	f.b.Helper()
	env := &envtest.Environment{
		UseExistingCluster:    new(false),
		ErrorIfCRDPathMissing: true,
		CRDDirectoryPaths: []string{
			filepath.Join(f.tool("CROSSPLANE_SOURCE"), "cluster", "crds"),
			filepath.Join(f.tool("CNPG_SOURCE"), "config", "crd", "bases", "postgresql.cnpg.io_clusters.yaml"),
			filepath.Join(fixture.Root(), "package", "provider", "crds"),
		},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
	}
	// The default range has room for 254 Services.
	env.ControlPlane.GetAPIServer().Configure().Set("service-cluster-ip-range", "10.0.0.0/16")
	f.b.Cleanup(func() { f.must(env.Stop()) })
	var err error
	f.config, err = env.Start()
	f.must(err)
	f.write("kubeconfig", string(env.KubeConfig))
	f.Client, err = client.New(f.config, client.Options{})
	f.must(err)
}

// start runs a program until the benchmark ends, and shows the end of its log after a failure.
func (f *fleetCluster) start(name, program string, args ...string) {
	f.b.Helper()
	log, err := os.Create(filepath.Join(f.dir, name+".log"))
	f.must(err)
	cmd := exec.CommandContext(f.b.Context(), program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"KUBECONFIG=" + filepath.Join(f.dir, "kubeconfig")}, log, log
	if name == "crossplane" { // As its chart derives them from its limits.
		cmd.Env = append(cmd.Env, "GOMAXPROCS=1", "GOMEMLIMIT=1GiB")
	}
	f.must(cmd.Start())
	f.pids[name] = cmd.Process.Pid
	f.b.Cleanup(func() {
		_, _ = cmd.Wait(), log.Close() // It has been killed.
		if text, _ := os.ReadFile(log.Name()); f.b.Failed() {
			f.b.Logf("The log of %s ends:\n%s", name, text[max(0, len(text)-4000):])
		}
	})
}

// registerFunction does the package manager's part. The pause keeps that from pulling an image.
func (f *fleetCluster) registerFunction() {
	f.b.Helper()
	objects, err := manifest.Parse([]byte(`
apiVersion: pkg.crossplane.io/v1
kind: FunctionRevision
metadata:
  name: coderplane-function
  labels: {pkg.crossplane.io/package: coderplane-function}
  annotations: {crossplane.io/paused: "true"}
spec: {image: registry.invalid/coderplane-function:v0.0.0, desiredState: Active, revision: 1}`))
	f.must(err)
	f.must(f.Create(ctx, objects[0]))
	f.must(f.setStatus(ctx, objects[0], `{"capabilities": ["composition"], "endpoint": "passthrough:///`+functionAddress+`"}`))
}

func (f *fleetCluster) setStatus(ctx context.Context, o client.Object, status string) error {
	return f.Status().Patch(ctx, o, client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`)))
}

// startOperators makes each Cluster serve, and each Deployment roll out, as soon as it may.
func (f *fleetCluster) startOperators() {
	f.b.Helper()
	m, err := ctrl.NewManager(f.config, ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	f.must(err)
	options := controller.Options{MaxConcurrentReconciles: 10, SkipNameValidation: new(true)}
	cluster := &unstructured.Unstructured{}
	cluster.SetGroupVersionKind(kindCluster)
	f.must(errors.Join(
		ctrl.NewControllerManagedBy(m).WithOptions(options).For(cluster).Complete(reconcile.Func(f.serveDatabase)),
		ctrl.NewControllerManagedBy(m).WithOptions(options).For(&appsv1.Deployment{}).Complete(reconcile.AsReconciler(m.GetClient(), rollOut{f}))))

	stopped := make(chan error)
	go func() { stopped <- m.Start(f.b.Context()) }()
	f.b.Cleanup(func() { f.must(<-stopped) })
}

func (f *fleetCluster) serveDatabase(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	err := f.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name + "-app"},
		StringData: map[string]string{"uri": "postgresql://coder@" + req.Name + "-rw/coder"},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, f.setStatus(ctx, manifest.New(kindCluster.GroupVersion().String(), kindCluster.Kind, req.Namespace, req.Name),
		`{"readyInstances": 1, "conditions": [{"type": "Ready", "status": "True", "reason": "ClusterIsReady", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}`)
}

type rollOut struct{ client.Client }

func (r rollOut) Reconcile(ctx context.Context, d *appsv1.Deployment) (reconcile.Result, error) {
	if d.Spec.Paused || d.Status.ObservedGeneration == d.Generation {
		return reconcile.Result{}, nil
	}
	n := *d.Spec.Replicas
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n}
	return reconcile.Result{}, r.Status().Update(ctx, d)
}
