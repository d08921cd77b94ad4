//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/parity/chart"
)

// BenchmarkCommands times the subcommands that need a cluster, each at a usual size and at ten times that.
func BenchmarkCommands(b *testing.B) {
	for b.Loop() {
		measureDailyCommands(b)
		for _, revisions := range []int{10, 100} {
			measureRetire(b, revisions)
		}
		measureBackup(b)
	}
	b.ReportMetric(0, "ns/op")
}

// timeCommand runs the real binary in a namespace, and prints how long that takes.
func timeCommand(ns *namespace, what string, wantCode int, args ...string) {
	ns.t.Helper()
	cmd := exec.CommandContext(ctx, sure(fixture.Tool("COMMAND")), append(args, "--namespace", ns.name)...)
	start := time.Now()
	out, _ := cmd.CombinedOutput() // The exit code tells.
	took := time.Since(start)
	must(ns.t, expect(cmd.ProcessState.ExitCode() == wantCode, "%s ends with %v:\n%s", cmd, cmd.ProcessState, out))
	own := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Printf("%-50s %6.2f s, of which the command computes for %.2f s\n", what, took.Seconds(), own.Seconds())
}

func measureDailyCommands(b *testing.B) {
	ns, remove := benchNamespace(b)
	defer remove()
	ns.applyStarter("examples/templates/xr.yaml").waitReady()
	timeCommand(ns, "version", 0, "version")

	for _, count := range []int{20, 200} {
		folder := filepath.Join(b.TempDir(), "pod")
		must(b, os.Mkdir(folder, 0o755))
		must(b, os.WriteFile(filepath.Join(folder, "main.tf"), []byte(starterTemplate()), 0o644))
		for i := range count - 1 {
			local := fmt.Sprintf("locals {\n  text_%d = %q\n}\n", i, strings.Repeat("a", 1000))
			must(b, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d.tf", i)), []byte(local), 0o644))
		}
		timeCommand(ns, fmt.Sprintf("template test of %d files", count), 0, "template", "test", folder)
	}

	for _, count := range []int{2, 20} {
		var manifests strings.Builder
		for i := range count {
			fmt.Fprintf(&manifests, "---\n{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: new-%d}, spec: {}}\n", i)
		}
		path := filepath.Join(b.TempDir(), "new.yaml")
		must(b, os.WriteFile(path, []byte(manifests.String()), 0o644))
		timeCommand(ns, fmt.Sprintf("diff of %d control planes with the cluster", count), 1, "diff", path)
	}

	for _, count := range []int{20, 200} {
		// They only observe, so that the provider makes nothing of them.
		for i := range count {
			ns.apply(`
apiVersion: coder.m.crossplane.io/v1alpha1
kind: User
metadata: {name: user-%d}
spec:
  managementPolicies: [Observe]
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider: {username: admin}`, i)
		}
		ns.object(managedKind("User"), fmt.Sprint("user-", count-1)).waitReady()
		timeCommand(ns, fmt.Sprintf("status with %d Users", count), 0, "status")
	}
}

func measureRetire(b *testing.B, revisions int) {
	ns, remove := benchNamespace(b)
	defer remove()
	helm, dir := sure(fixture.Tool("HELM")), b.TempDir()
	must(b, chart.CopyAt(dir, chart.Server, "v2.30.0"))
	ns.applyFile("examples/cloudnativepg/database.yaml").waitReady()
	for range revisions {
		helmRun(b, helm, "upgrade", "--install", "--history-max=0", "coder", dir, "-n", ns.name,
			"-f", "examples/helm-import/values.yaml", "--set", "coder.image.tag=v2.30.0")
	}
	ns.object(kindService, "coder").patchStatus(`status: {loadBalancer: {ingress: [{ip: 192.0.2.10}]}}`)
	ns.coder("coder").setUp(firstUser)

	ns.apply(helmRun(b, sure(fixture.Tool("COMMAND")), "import", "--namespace", ns.name, "--release", "coder")).waitReady()
	timeCommand(ns, fmt.Sprintf("retire of a release with %d revisions", revisions), 0, "retire", "coder")
}

func measureBackup(b *testing.B) {
	s3 := newBucket(b)
	ns, remove := benchNamespace(b)
	defer remove()
	xr := applyBackedUp(ns, s3)
	var rows int
	for _, wanted := range []int{100_000, 1_000_000} {
		sql(xr, fmt.Sprintf(auditRows, wanted-rows))
		rows = wanted
		waitArchived(xr, s3)
		timeCommand(ns, fmt.Sprintf("backup of %d audit rows", rows), 0, "backup")
	}
}
