//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/test/parity/chart"
)

// An installer is one way to run Coder. apply takes the Secret with the database's URL and an edit, and doesn't wait.
type installer struct {
	apply func(secret string, edit mistake)
	wait  func()
}

// BenchmarkRollouts counts the requests that fail under each edit, for coderplane and Coder's chart side by side.
func BenchmarkRollouts(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "chart")
	must(b, chart.Copy(dir))
	for b.Loop() {
		var both sync.WaitGroup
		both.Go(func() { measureRollouts(b, "coderplane", composing) })
		both.Go(func() { measureRollouts(b, "Helm", func(ns *namespace) installer { return upgradingChart(ns, dir) }) })
		both.Wait()
	}
	b.ReportMetric(0, "ns/op")
}

func measureRollouts(b *testing.B, tool string, install func(*namespace) installer) {
	const good = "coder-db-app"
	name, err := createNamespace("bench")
	must(b, err)
	defer func() { must(b, deleteNamespace(name)) }()
	ns := &namespace{t: b, name: name}
	ns.prepareRollouts()
	i := install(ns)
	c := ns.coder("coder")
	c.SetSessionToken(ns.secret("coder-operator", "token"))

	measure := func(what string, do func()) {
		failed := c.failedDuring(func() {
			do()
			i.wait()
			time.Sleep(5 * time.Second) // For the old pod to end.
		})
		// The log of a benchmark is cut after ten lines.
		fmt.Printf("%-10s %-30s %4d failed requests, %5.1f s down\n", tool, what, failed, float64(failed)*probeInterval.Seconds())
	}
	undone := func(secret string, m mistake, after time.Duration) {
		measure(m.name, func() {
			i.apply(secret, m)
			time.Sleep(after)
			i.apply(good, mistake{})
		})
	}
	for _, m := range mistakes {
		if m.values != "" {
			undone(good, m, time.Minute)
		}
	}
	undone("wrong-user", mistake{name: "A wrong database user"}, 150*time.Second)
	measure("A good edit", func() { i.apply(good, mistake{spec: "podLabels: {edit: a}", values: "podLabels: {edit: a}"}) })
	build := c.startSlowBuild("first")
	measure("A good edit during a build", func() {
		i.apply(good, mistake{spec: "podLabels: {edit: b}", values: "podLabels: {edit: b}"})
		// A build whose provisioner is killed stays running for many minutes, so its end can't be awaited.
		time.Sleep(140 * time.Second)
	})
	last, err := c.WorkspaceBuild(ctx, build)
	must(b, err)
	fmt.Printf("%-10s That build's job is %s\n", tool, last.Job.Status)
}

func composing(ns *namespace) installer {
	xr := ns.rollOut("coder-db-app", "")
	xr.waitReady()
	return installer{apply: func(secret string, m mistake) { ns.rollOut(secret, m.spec) }, wait: xr.waitReady}
}

// upgradingChart has the provider give the chart's Coder an owner and the template.
func upgradingChart(ns *namespace, dir string) installer {
	repository, tag, _ := strings.Cut(workload.DefaultImage, ":")
	i := installer{
		apply: func(secret string, m mistake) {
			edit := filepath.Join(ns.t.TempDir(), "edit.yaml")
			must(ns.t, os.WriteFile(edit, []byte("coder: {"+m.values+"}"), 0o600))
			helm := exec.Command(os.Getenv("HELM"), "upgrade", "--install", "coder", dir, "--namespace", ns.name, "--values", "-", "--values", edit)
			helm.Stdin = strings.NewReader(strings.Replace(fmt.Sprintf(chartValues, repository, tag), "coder-db-app", secret, 1))
			must(ns.t, runCommand(helm))
		},
		wait: func() {
			must(ns.t, runCommand(exec.Command("kubectl", "rollout", "status", "--namespace", ns.name, "deployment/coder")))
		},
	}
	i.apply("coder-db-app", mistake{})
	i.wait()
	const managed = "{apiVersion: coder.m.crossplane.io/v1alpha1, metadata: {name: coder}, kind: %s, spec: {%s}}"
	const config = "providerConfigRef: {kind: ProviderConfig, name: coder}, managementPolicies: [Observe, Create, Update], "
	ns.apply(managed, "ProviderConfig", fmt.Sprintf("url: 'http://coder.%s.svc', tokenSecretRef: {name: coder-operator}", ns.name))
	ns.apply(managed, "OperatorAccess", config+"forProvider: {secretName: coder-operator}").waitReady()
	ns.apply(managed, "Template", config+"forProvider: "+slowTemplate).waitReady()
	return i
}
