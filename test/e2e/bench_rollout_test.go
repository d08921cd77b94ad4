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

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/test/parity/chart"
)

// An installer is one way to run Coder. apply takes an edit, and doesn't wait.
type installer struct {
	apply func(edit mistake)
	wait  func()
}

// BenchmarkGoodEdits measures one tool at a time, so that neither takes the cores from the other's SSH connections.
func BenchmarkGoodEdits(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "chart")
	must(b, chart.Copy(dir))
	for b.Loop() {
		measureGoodEdits(b, "coderplane", composing, 1)
		measureGoodEdits(b, "Helm", func(ns *namespace, first mistake) installer { return upgradingChart(ns, dir, first) }, 3)
	}
	b.ReportMetric(0, "ns/op")
}

// measureGoodEdits measures a tool as it comes, and then with another drain, which shows what the drain itself costs.
func measureGoodEdits(b *testing.B, tool string, install func(*namespace, mistake) installer, drainSeconds int) {
	ns, remove := benchNamespace(b)
	defer remove()
	ns.prepareRollouts()
	m := newRolloutMeter(ns, tool, install(ns, mistake{}))

	m.measure("No edit", func() {})
	m.measureThreeEdits("A good edit", "")
	hook := fmt.Sprintf("lifecycle: {preStop: {sleep: {seconds: %d}}}", drainSeconds)
	m.settle(mistake{spec: hook, values: hook})
	m.measureThreeEdits(fmt.Sprintf("A good edit, with a drain of %d s", drainSeconds), ", "+hook)
}

// BenchmarkRollouts counts the requests that fail during a build and under each mistake, for coderplane and Coder's
// chart side by side.
func BenchmarkRollouts(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "chart")
	must(b, chart.Copy(dir))
	for b.Loop() {
		var both sync.WaitGroup
		both.Go(func() { measureRollouts(b, "coderplane", composing) })
		both.Go(func() {
			measureRollouts(b, "Helm", func(ns *namespace, first mistake) installer { return upgradingChart(ns, dir, first) })
		})
		both.Wait()
	}
	b.ReportMetric(0, "ns/op")
}

// A rolloutMeter measures edits of one Coder, in which a developer has a workspace.
type rolloutMeter struct {
	installer

	tool      string
	coder     *coder
	workspace codersdk.Workspace
}

func benchNamespace(b *testing.B) (ns *namespace, remove func()) {
	name, err := createNamespace("bench")
	must(b, err)
	return &namespace{t: b, name: name}, func() { must(b, deleteNamespace(name)) }
}

// newRolloutMeter gives a Coder that has an operator the starter template, and the workspace "ssh".
func newRolloutMeter(ns *namespace, tool string, i installer) rolloutMeter {
	starter := fmt.Sprintf("forProvider: {name: pod, variables: [{name: namespace, value: %s}], files: {main.tf: %q}}", ns.name, starterTemplate())
	ns.apply(managedInBench, "Template", inBench+starter).waitReady()
	c := ns.coder("coder")
	c.SetSessionToken(ns.secret("coder-operator", "token"))
	workspace := c.createWorkspace("ssh", "pod")
	c.waitBuild(workspace.LatestBuild.ID, codersdk.WorkspaceStatusRunning)
	return rolloutMeter{installer: i, tool: tool, coder: c, workspace: workspace}
}

// renewAgent restarts the workspace. An agent waits longer before each reconnection of its life, up to ten seconds,
// so with the same agent each row would be slower than the one before.
func (m rolloutMeter) renewAgent() {
	m.coder.build(m.workspace, codersdk.WorkspaceTransitionStop, codersdk.WorkspaceStatusStopped)
	m.coder.build(m.workspace, codersdk.WorkspaceTransitionStart, codersdk.WorkspaceStatusRunning)
	m.coder.waitAgent(sure(m.coder.Workspace(ctx, m.workspace.ID)).LatestBuild.ID)
}

// measure prints what an edit costs the API, an open SSH session and a new one.
func (m rolloutMeter) measure(what string, do func()) {
	m.renewAgent()
	var failed int
	stall, connect := m.coder.sshDuring("ssh", func() {
		failed = m.coder.failedDuring(func() {
			do()
			m.wait()
			time.Sleep(agentReconnects)
		})
	})
	// The log of a benchmark is cut after ten lines.
	fmt.Printf("%-10s %-32s %4d failed requests, longest stall %4.1f s, slowest new SSH %4.1f s\n",
		m.tool, what, failed, stall.Seconds(), connect.Seconds())
}

// measureThreeEdits changes a label three times, and keeps the other fields as they are.
func (m rolloutMeter) measureThreeEdits(what, otherFields string) {
	for _, value := range []string{"a", "b", "c"} {
		fields := "podLabels: {edit: " + value + "}" + otherFields
		m.measure(what, func() { m.apply(mistake{spec: fields, values: fields}) })
	}
}

// settle applies an edit without measuring it.
func (m rolloutMeter) settle(edit mistake) {
	m.apply(edit)
	m.wait()
	time.Sleep(agentReconnects)
}

// agentReconnects is long enough for the old pod to end, and for the agent to reach the new one.
const agentReconnects = 15 * time.Second

// mistakeLasts is long enough for Coder to give up on its database once.
const mistakeLasts = 40 * time.Second

func measureRollouts(b *testing.B, tool string, install func(*namespace, mistake) installer) {
	ns, remove := benchNamespace(b)
	defer remove()
	ns.prepareRollouts()
	m := newRolloutMeter(ns, tool, install(ns, mistake{}))
	c := m.coder

	m.settle(mistake{spec: "podLabels: {edit: d}", values: "podLabels: {edit: d}"})

	var build uuid.UUID
	m.measure("A good edit during a build", func() {
		build = c.startSlowBuild("first")
		m.apply(mistake{})
		// A build whose provisioner is killed stays running for many minutes, so its end can't be awaited.
		time.Sleep(120 * time.Second)
	})
	fmt.Printf("%-10s That build's job is %s\n", tool, sure(c.WorkspaceBuild(ctx, build)).Job.Status)

	for _, edit := range mistakes {
		if edit.values == "" {
			continue
		}
		m.measure(edit.name, func() {
			m.apply(edit)
			time.Sleep(mistakeLasts)
			m.apply(mistake{})
		})
	}
	for _, edit := range urlMistakes {
		m.measure(edit.name, func() {
			ns.storeURL(edit)
			m.apply(mistake{values: "podLabels: {url: edited}"}) // The chart doesn't follow a Secret by itself.
			time.Sleep(mistakeLasts)
			ns.storeURL(goodURL)
			m.apply(mistake{})
		})
	}
}

// composing installs Coder with a first edit.
func composing(ns *namespace, first mistake) installer {
	xr := ns.rollOut(first.spec)
	xr.waitReady()
	return installer{apply: func(m mistake) { ns.rollOut(m.spec) }, wait: xr.waitReady}
}

// These make a managed resource of a kind, which its deletion leaves in Coder.
const (
	managedInBench = "{apiVersion: coder.m.crossplane.io/v1alpha1, metadata: {name: coder}, kind: %s, spec: {%s}}"
	inBench        = "providerConfigRef: {kind: ProviderConfig, name: coder}, managementPolicies: [Observe, Create, Update], "
)

// upgradingChart has the provider give the chart's Coder an owner and the template.
func upgradingChart(ns *namespace, dir string, first mistake) installer {
	repository, tag, _ := strings.Cut(workload.DefaultImage, ":")
	i := installer{
		apply: func(m mistake) {
			edit := filepath.Join(ns.t.TempDir(), "edit.yaml")
			must(ns.t, os.WriteFile(edit, []byte("coder: {"+m.values+"}"), 0o600))
			helm := exec.Command(os.Getenv("HELM"), "upgrade", "--install", "coder", dir, "--namespace", ns.name, "--values", "-", "--values", edit)
			helm.Stdin = strings.NewReader(strings.Replace(fmt.Sprintf(chartValues, repository, tag), "coder-db-app", "url", 1))
			must(ns.t, runCommand(helm))
		},
		wait: func() {
			must(ns.t, runCommand(exec.Command("kubectl", "rollout", "status", "--namespace", ns.name, "deployment/coder")))
		},
	}
	i.apply(first)
	i.wait()
	ns.apply(managedInBench, "ProviderConfig", fmt.Sprintf("url: 'http://coder.%s.svc', tokenSecretRef: {name: coder-operator}", ns.name))
	ns.apply(managedInBench, "OperatorAccess", inBench+"forProvider: {secretName: coder-operator}").waitReady()
	ns.apply(strings.Replace(managedInBench, "name: coder", "name: slow", 1), "Template", inBench+"forProvider: "+slowTemplate).waitReady()
	return i
}
