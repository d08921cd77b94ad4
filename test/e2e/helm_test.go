//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/parity/chart"
)

// TestHelm follows docs/tasks/from-helm.md. The values name no tag here, as with a published chart.
func TestHelm(t *testing.T) {
	t.Parallel()
	const (
		release = "team" // Not "coder", so that the selector isn't one that could be guessed.
		image   = "ghcr.io/coder/coder:v2.30.0"
	)
	ns, dir := newNamespace(t), t.TempDir()
	helm, err := fixture.Tool("HELM")
	must(t, err)
	db := ns.applyFile("examples/cloudnativepg/database.yaml")
	deployment, service := ns.object(kindDeployment, "coder"), ns.object(kindService, "coder")
	objects := []*object{
		deployment, service, ns.object(kindServiceAccount, "coder"), ns.object(kindRoleBinding, "coder"), ns.object(kindRole, "coder-workspace-perms"),
		ns.object(networkingv1.SchemeGroupVersion.WithKind("Ingress"), "coder"),
	}

	// snapshot is all that must be the same after the move.
	snapshot := func() map[string]string {
		c := ns.coder("coder")
		info, err := c.BuildInfo(ctx)
		must(t, err)
		facts := map[string]string{
			"user": c.signIn(firstUser).ID.String(), "version": info.Version, "URL": info.DashboardURL, "deployment": info.DeploymentID,
			"image": ns.pod("coder").Spec.Containers[0].Image, "selector": deployment.field("spec.selector"),
		}
		for _, path := range []string{"spec.type", "spec.clusterIP", "spec.ports", "status.loadBalancer"} {
			facts[path] = service.field(path)
		}
		for _, o := range objects {
			facts[o.String()] = o.field("metadata.uid")
		}
		return facts
	}

	var before map[string]string
	step(t, "Helm installs Coder, and it gets a user", func() {
		must(t, chart.CopyAt(filepath.Join(dir, "chart"), chart.Server, "v2.30.0"))
		helmRun(t, helm, "package", filepath.Join(dir, "chart"), "--version=2.30.0", "--app-version=2.30.0", "--destination", dir)
		db.waitReady()
		helmRun(t, helm, "install", release, filepath.Join(dir, "coder-2.30.0.tgz"), "-n", ns.name, "-f", "examples/helm-import/values.yaml", "--set", "coder.image.tag=")
		service.patchStatus(`status: {loadBalancer: {ingress: [{ip: 192.0.2.10}]}}`)
		ns.coder("coder").setUp(firstUser)
		before = snapshot()
		must(t, same("the image", image, before["image"]))
	})

	values := filepath.Join(dir, "values.yaml")
	must(t, os.WriteFile(values, []byte(helmRun(t, helm, "get", "values", release, "-n", ns.name, "-o", "yaml")), 0o600))
	imported := helmRun(t, "go", "run", "./cmd/coderplane", "import", "--namespace", ns.name, values)

	step(t, "Without adoptExisting nothing is touched, and the condition says what is in the way", func() {
		generation := deployment.field("metadata.generation")
		xr := ns.apply(strings.Replace(imported, "adoptExisting: true", "adoptExisting: false", 1))
		xr.waitCondition("ObjectsOwned=False/NameTaken",
			`Deployment "coder"`, `Service "coder"`, `ServiceAccount "coder"`, `Ingress "coder"`, "spec.adoptExisting")
		for _, o := range objects {
			must(t, same("the owners of "+o.String(), nil, o.get().GetOwnerReferences()))
		}
		must(t, same("the Deployment's generation", generation, deployment.field("metadata.generation")))
	})

	var xr *object
	step(t, "The imported XR adopts the release's objects", func() {
		xr = ns.apply(imported)
		xr.waitReady()
		must(t, same("the snapshot", before, snapshot()))
		must(t, same("Clusters", 1, len(ns.all(kindCluster))))
	})

	step(t, "Retiring the release leaves nothing of Helm", func() {
		helmRun(t, "go", "run", "./cmd/coderplane", "retire", "--namespace", ns.name, release)
		must(t, same("releases", "", helmRun(t, helm, "list", "-q", "-n", ns.name)))
		for _, o := range objects {
			text, err := json.Marshal(o.get())
			must(t, err)
			// The namespace is named after this test.
			text = bytes.ReplaceAll(bytes.ToLower(text), []byte(ns.name), nil)
			for _, trace := range []string{"helm", "coder_pprof_address", "app.kubernetes.io/version"} {
				must(t, expect(!bytes.Contains(text, []byte(trace)), "%s still holds %q: %s", o, trace, text))
			}
		}
		helmWaitRolledOut(deployment)
		xr.waitReady()
		must(t, same("the snapshot", before, snapshot()))
	})

	step(t, "What both had set can now be removed through the spec", func() {
		const label = "spec.template.metadata.labels[example.com/team]"
		deployment.waitRemoved(label, "platform", func() { xr.patch(`spec: {podLabels: null}`) })
	})
}

// helmRun runs a command in the root of the checkout, and returns its standard output.
func helmRun(t testing.TB, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = fixture.Root(), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("cannot run %s: %v\n%s", cmd, err, &stderr)
	}
	t.Logf("ran %s\n%s", cmd, &stderr)
	return string(out)
}

// helmWaitRolledOut waits for a rollout that no change of the XR's spec has caused.
func helmWaitRolledOut(deployment *object) {
	deployment.waitField("status.observedGeneration", deployment.field("metadata.generation"))
	deployment.waitField("status.updatedReplicas", "1")
	deployment.ns.pod(deployment.name)
}
