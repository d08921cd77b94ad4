//go:build e2e

// Package install tests the life of an installation, with the commands of docs/start/install.md.
// It needs a node where coderplane is not installed, and leaves it so.
package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/wait"
)

// try runs a script at the root of the repository.
func try(script string) (string, error) {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = "../../.."
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func run(t *testing.T, script string) string {
	t.Helper()
	t.Log(script)
	out, err := try(script)
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return out
}

func prints(t *testing.T, script, want string) {
	t.Helper()
	if diff := cmp.Diff(want, run(t, script)); diff != "" {
		t.Fatalf("-want, +got:\n%s", diff)
	}
}

func refuses(t *testing.T, script, want string) {
	t.Helper()
	t.Log(script)
	if out, err := try(script); err == nil || !strings.Contains(out, want) {
		t.Fatalf("want a refusal that says %q, got %v:\n%s", want, err, out)
	}
}

// eventually waits until a script prints what is wanted.
func eventually(t *testing.T, script, want string) {
	t.Helper()
	_ = wait.PollUntilContextTimeout(t.Context(), time.Second, 8*time.Minute, true, func(context.Context) (bool, error) {
		out, err := try(script)
		return err == nil && out == want, nil
	})
	prints(t, script, want)
}

// useRegistryPath changes the names that Crossplane gives, and returns the bare host, which the stories install from.
func useRegistryPath(t *testing.T) string {
	if os.Getenv("NODE_DIR") == "" {
		t.Fatal("run this test with `make e2e`")
	}
	host := os.Getenv("REGISTRY")
	t.Setenv("REGISTRY", host+"/team/platform")
	return host
}

const packages = `kubectl get configurations,functions,providers \
	-o jsonpath='{range .items[*]}{.metadata.name} {.status.currentIdentifier}{"\n"}{end}' |
	sed 's/ .*:/ /' | LC_ALL=C sort`

// at is what packages prints for a version.
func at(version string) string {
	return fmt.Sprintf("%[1]s %[2]s\n%[1]s-function %[2]s\n%[1]s-provider %[2]s", "team-platform-coderplane", version)
}

func uninstall(t *testing.T) {
	t.Helper()
	run(t, `make uninstall`)
	prints(t, packages, "")
	// What an earlier revision also owned is collected in the background.
	eventually(t, `kubectl get crd,clusterrole,composition -o name | { grep coder || true; }`, "")
}

func TestInstall(t *testing.T) {
	host := useRegistryPath(t)
	// It composes no pod, so it is quick.
	const access = `kubectl apply -f - <<END
{apiVersion: coder.com/v1alpha1, kind: CoderWorkspaceAccess, metadata: {name: probe, namespace: default},
 spec: {controlPlaneRef: {namespace: coder, name: coder}}}
END`

	t.Log("--- The CRDs of another operator are not taken over")
	run(t, `kubectl create -f test/e2e/install/testdata/foreign-crd.yaml`)
	refuses(t, `make install`, "docs/coder-k8s.md")
	prints(t, packages, "")
	run(t, `kubectl delete -f test/e2e/install/testdata/foreign-crd.yaml`)

	t.Log("--- One Configuration installs everything")
	run(t, `make push VERSION=v0.1.0`)
	run(t, `kubectl apply -f package/rbac.yaml`)
	run(t, `make -s --no-print-directory manifests VERSION=v0.1.0 | awk -v RS='---\n' '/kind: Configuration/' | kubectl apply -f -`)
	run(t, `kubectl wait configuration.pkg.crossplane.io --all --for condition=Healthy --timeout 8m`)
	run(t, `kubectl wait functions,providers --all --for condition=Healthy --timeout 8m`)
	run(t, `kubectl wait xrd --all --for condition=Established --timeout 8m`)
	prints(t, packages, at("v0.1.0"))
	run(t, access)
	run(t, `kubectl wait coderworkspaceaccess/probe --for condition=Ready --timeout 8m`)
	refuses(t, `make install REGISTRY=`+host, "would add a second one")

	t.Log("--- It is removed only once nothing uses it")
	refuses(t, `make uninstall`, "default/probe")
	prints(t, packages, at("v0.1.0"))
	run(t, `kubectl delete coderworkspaceaccess/probe`)
	uninstall(t)
}
