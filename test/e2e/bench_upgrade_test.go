//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/coderplane/coderplane/test/parity/chart"
)

// auditRows adds as many rows to the audit log, each with a diff of the usual size.
const auditRows = `INSERT INTO audit_logs
	(id, time, user_id, organization_id, resource_type, resource_id, resource_target, action, diff, status_code, additional_fields, request_id, resource_icon)
	SELECT gen_random_uuid(), now() - n * interval '1 s', gen_random_uuid(), gen_random_uuid(), 'workspace', gen_random_uuid(), 'workspace-' || n, 'write',
		jsonb_build_object('name', jsonb_build_object('old', md5(n::text), 'new', md5((n + 1)::text))), 200, '{}', gen_random_uuid(), ''
	FROM generate_series(1, %d) n`

// BenchmarkUpgrades measures for how long an upgrade from the oldest Coder to the newest leaves requests unanswered.
// It runs one Coder at a time, since a start is bound by the processor.
func BenchmarkUpgrades(b *testing.B) {
	dir := filepath.Join(b.TempDir(), "chart")
	must(b, chart.Copy(dir))
	for b.Loop() {
		for _, rows := range []int{0, 1_000_000} {
			measureUpgrade(b, "coderplane", rows, composing)
			measureUpgrade(b, "Helm", rows, func(ns *namespace, first mistake) installer { return upgradingChart(ns, dir, first) })
		}
	}
	b.ReportMetric(0, "ns/op")
}

func toVersion(version string) mistake {
	return mistake{spec: "image: " + coderRepository + version, values: "image: {tag: " + version + "}"}
}

func measureUpgrade(b *testing.B, tool string, rows int, install func(*namespace, mistake) installer) {
	ns, remove := benchNamespace(b)
	defer remove()
	ns.prepareRollouts()
	installed := install(ns, toVersion(oldestVersion))
	xr := ns.object(schema.FromAPIVersionAndKind("coder.com/v1alpha1", "CoderControlPlane"), "coder")
	sql(xr, fmt.Sprintf(auditRows, rows))
	sql(xr, "CHECKPOINT")

	c := ns.coder("coder")
	c.SetSessionToken(ns.secret("coder-operator", "token"))
	measure := func(what string, do func()) {
		began := time.Now()
		down := time.Duration(c.failedDuring(do)) * probeInterval
		fmt.Printf("%-10s %7d audit rows, %-32s down %5.1f s of %3.0f s\n", tool, rows, what, down.Seconds(), time.Since(began).Seconds())
	}

	if rows == 0 {
		sql(xr, spoilData)
		measure("a migration that fails", func() {
			installed.apply(toVersion(newestVersion))
			time.Sleep(mistakeLasts)
			installed.apply(toVersion(oldestVersion))
			installed.wait()
		})
		sql(xr, mendData)
	}
	measure("an upgrade", func() {
		installed.apply(toVersion(newestVersion))
		installed.wait()
		c.waitAnswers()
	})
	if tool == "Helm" {
		return
	}

	predicted := time.Duration(sure(strconv.Atoi(xr.field("status.lastRehearsal.migrationMilliseconds")))) * time.Millisecond
	fmt.Printf("%-10s %7d audit rows, the rehearsal's migration took %.1f s\n", tool, rows, predicted.Seconds())
	measure("a plain restart", func() {
		xr.patch(`spec: {rollout: {strategy: Recreate}, podLabels: {edit: a}}`)
		installed.wait()
		c.waitAnswers()
	})
}
