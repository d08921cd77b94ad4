//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/test/parity/chart"
)

// BenchmarkApplyToReady times an empty spec against the same Cluster and Coder's chart, applied by a
// script that waits on each. The two take turns, and each has the cluster to itself.
func BenchmarkApplyToReady(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "chart")
	if err := chart.Copy(dir); err != nil {
		b.Fatal(err)
	}
	var composed, scripted time.Duration
	for b.Loop() {
		c := timeInNamespace(b, installComposed)
		s := timeInNamespace(b, func(ns *namespace) error { return installScripted(ns, dir) })
		b.Logf("coderplane %.1fs, script %.1fs", c.Seconds(), s.Seconds())
		composed, scripted = composed+c, scripted+s
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(composed.Seconds()/float64(b.N), "coderplane-s")
	b.ReportMetric(scripted.Seconds()/float64(b.N), "script-s")
	b.ReportMetric(composed.Seconds()/scripted.Seconds(), "ratio")
}

// BenchmarkFirstStart times the starter, which has an administrator and a template, from when its database serves.
func BenchmarkFirstStart(b *testing.B) {
	total := map[string]time.Duration{}
	for b.Loop() {
		ns, remove := benchNamespace(b)
		xr := ns.applyStarter("examples/templates/xr.yaml")
		waitFor := func(o *object, condition string) {
			waitClosely(b, func() error {
				_, err := o.hasCondition(condition)
				return err
			})
		}
		waitFor(ns.object(kindCluster, "coder-db"), "Ready=True")
		start := time.Now()
		for _, step := range []struct {
			unit, condition string
			object          *object
		}{
			{"coder-s", "Available=True", ns.object(kindDeployment, "coder")},
			{"operator-s", "Ready=True", ns.object(managedKind("OperatorAccess"), "coder")},
			{"template-s", "Ready=True", ns.object(managedKind("Template"), "coder.pod")},
			{"ready-s", "Ready=True", xr},
		} {
			waitFor(step.object, step.condition)
			total[step.unit] += time.Since(start)
		}
		remove()
	}
	b.ReportMetric(0, "ns/op")
	for unit, sum := range total {
		b.ReportMetric(sum.Seconds()/float64(b.N), unit)
	}
}

// BenchmarkEdits times five edits right after a start with bootstrap, each from the patch until the Deployment has it.
// They follow each other's rollouts, so it also counts how many find Crossplane's circuit breaker open.
func BenchmarkEdits(b *testing.B) {
	var slowest time.Duration
	var whileOpen int
	for b.Loop() {
		ns, remove := benchNamespace(b)
		xr := ns.apply(bootstrapped)
		for edit := range 5 {
			xr.waitReady()
			if _, err := xr.hasCondition("Responsive=True"); err != nil {
				whileOpen++
			}
			start := time.Now()
			xr.patch(`spec: {podAnnotations: {edit: "%d"}}`, edit)
			waitClosely(b, func() error {
				got, err := ns.object(kindDeployment, "coder").lookup("spec.template.metadata.annotations.edit")
				return errors.Join(err, same("the edit", strconv.Itoa(edit), got))
			})
			slowest = max(slowest, time.Since(start))
		}
		remove()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slowest.Seconds(), "slowest-s")
	b.ReportMetric(float64(whileOpen)/float64(b.N), "edits-with-breaker-open")
}

// waitClosely polls often enough to time what takes a second.
func waitClosely(b *testing.B, check func() error) {
	b.Helper()
	deadline := time.Now().Add(patience)
	err := check()
	for err != nil && time.Now().Before(deadline) {
		time.Sleep(100 * time.Millisecond)
		err = check()
	}
	must(b, err)
}

func timeInNamespace(b *testing.B, install func(*namespace) error) time.Duration {
	b.Helper()
	name, err := createNamespace("bench")
	if err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	err = install(&namespace{name: name})
	took := time.Since(start)
	if err := errors.Join(err, deleteNamespace(name)); err != nil {
		b.Fatal(err)
	}
	return took
}

func installComposed(ns *namespace) error {
	xr, err := ns.tryApply(`{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {name: coder}, spec: {}}`)
	if err != nil {
		return err
	}
	return kubectlWait(xr, "Ready")
}

// chartValues ask for what an empty spec gives. The probe's period is that of our startup probe:
// at the chart's default of 10 seconds, the script would lose by waiting alone.
const chartValues = `
coder:
  image: {repo: %q, tag: %q}
  service: {type: ClusterIP}
  resources: {requests: {cpu: "0"}}
  securityContext: {capabilities: {drop: [ALL]}}
  readinessProbe: {periodSeconds: 1}
  env:
    - {name: CODER_PG_CONNECTION_URL, valueFrom: {secretKeyRef: {name: coder-db-app, key: uri}}}
    - {name: CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE, value: "false"}`

func installScripted(ns *namespace, chartDir string) error {
	cluster, err := ns.tryApply(ownCluster)
	if err != nil {
		return err
	}
	if err := kubectlWait(cluster, "Ready"); err != nil {
		return err
	}

	repository, tag, _ := strings.Cut(workload.DefaultImage, ":")
	helm := exec.Command(os.Getenv("HELM"), "install", "coder", chartDir, "--namespace", ns.name, "--values", "-")
	helm.Stdin = strings.NewReader(fmt.Sprintf(chartValues, repository, tag))
	if err := runCommand(helm); err != nil {
		return err
	}
	return kubectlWait(ns.object(kindDeployment, "coder"), "Available")
}

// kubectlWait watches, so that neither side pays for a polling interval.
func kubectlWait(o *object, condition string) error {
	return runCommand(exec.Command("kubectl", "wait", "--namespace", o.ns.name, o.kind.GroupKind().String()+"/"+o.name,
		"--for", "condition="+condition, "--timeout", patience.String()))
}

func runCommand(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot run %s: %w: %s", cmd, err, out)
	}
	return nil
}
