//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"strconv"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

// BenchmarkEdits times five edits right after a start with bootstrap, each from the patch until the Deployment has it.
// They follow each other's rollouts, which opens Crossplane's circuit breaker.
func BenchmarkEdits(b *testing.B) {
	var slowest time.Duration
	edits := func(ns *namespace) error {
		xr, err := ns.tryApply(bootstrapped)
		if err != nil {
			return err
		}
		ready := func() error { _, err := xr.hasCondition("Ready=True"); return err }
		for i := 0; i < 5 && err == nil; i++ {
			err = poll(ready)
			start, patch := time.Now(), fmt.Appendf(nil, `{"spec": {"podAnnotations": {"edit": "%d"}}}`, i)
			err = errors.Join(err, kube.Patch(ctx, xr.empty(), client.RawPatch(types.MergePatchType, patch)), poll(func() error {
				got, err := ns.object(kindDeployment, "coder").lookup("spec.template.metadata.annotations.edit")
				return errors.Join(err, same("the edit", strconv.Itoa(i), got))
			}))
			slowest = max(slowest, time.Since(start))
		}
		return err
	}
	for b.Loop() {
		timeInNamespace(b, edits)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slowest.Seconds(), "slowest-s")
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
