//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/backup"
	"github.com/coderplane/coderplane/internal/cli/diff"
)

// TestAddOnGoBack upgrades from the oldest Coder to the newest and goes back, twice. It is not parallel: the other
// stories need what it kills.
func TestAddOnGoBack(t *testing.T) {
	needAddOn(t, "the Barman Cloud plugin", kindObjectStore)
	s3, ns := newBucket(t), newNamespace(t)
	xr := applyBackedUp(ns, s3)
	c, oldSchema := operator(xr), sql(xr, schemaVersion)
	upgradeToNewest(xr)
	c.waitAnswers()
	c.addUser("late")
	pod, newSchema := ns.pod("coder").UID, sql(xr, schemaVersion)

	checkWentBack := func() {
		t.Helper()
		must(t, same("the schema", oldSchema, sqlIn(ns, xr.field("status.database.clusterName"), schemaVersion)))
		must(t, same("users", []string{"admin", "coderplane-operator"}, operator(xr).usernames()))
		ns.coder("coder").signIn(firstAdmin(xr))
	}

	step(t, "diff says which backup, how old it is, and what is lost", func() {
		path := filepath.Join(t.TempDir(), "back.yaml")
		must(t, os.WriteFile(path, []byte(printGoBack(xr)), 0o600))
		var out strings.Builder
		err := (&diff.Cmd{First: path, Output: cli.Text}).Run(ctx, &cli.Env{Namespace: ns.name, Out: &out, Err: &out})
		t.Log(out.String())
		must(t, expect(errors.Is(err, cli.ExitCode(1)), "it ends with %v", err))
		must(t, hasPhrases(out.String(), []string{
			xr.field("status.database.upgradeBackup.name"), " ago.", "loses all", `Keeps the present data in Cluster "coder-db"`,
		}))
	})

	step(t, "A restore that fails, and undoing the edit, cost no request", func() {
		failed := c.failedDuring(func() {
			ns.storeBucketPassword("wrong-password")
			askToGoBack(xr)
			xr.waitCondition("DatabaseReady=False/RestoreFailed", "exits with code", "kubectl logs")
			xr.patch(`spec: {image: %q, database: {revertTo: null}}`, coderRepository+newestVersion)
			ns.storeBucketPassword(bucketPassword)
			xr.waitReady()
		})
		must(t, same("failed requests", 0, failed))
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))

		abandoned := ns.object(kindCluster, xr.field("status.database.keptClusters[0]"))
		abandoned.delete(foreground)
		abandoned.waitGone()
	})

	step(t, "One edit takes Coder back, and the present data is kept", func() {
		folder := xr.field("status.database.serverName")
		down := time.Duration(c.failedDuring(func() { goBack(xr, c) })) * probeInterval
		t.Logf("Going back left Coder down for %.1f s.", down.Seconds())
		checkWentBack()

		must(t, same("the kept schema", newSchema, sql(xr, schemaVersion)))
		must(t, same("the kept user", "1", sql(xr, "SELECT count(*) FROM users WHERE username = 'late'")))
		xr.waitCondition("Warnings=True/Advice", "kubectl delete clusters.postgresql.cnpg.io/coder-db ")
		must(t, expect(xr.field("status.database.serverName") != folder, "both Clusters archive to %s", folder))
		waitBackedUp(xr, s3, "")
	})

	step(t, "To delete the kept Cluster and to remove the field costs no request", func() {
		pod := ns.pod("coder").UID
		must(t, same("failed requests", 0, operator(xr).failedDuring(func() {
			ns.object(kindCluster, "coder-db").delete(foreground)
			ns.object(kindCluster, "coder-db").waitGone()
			xr.patch(`spec: {database: {revertTo: null}}`)
			xr.waitField("status.database.keptClusters", absent)
			xr.waitReady()
		})))
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
	})

	step(t, "It works a second time, though the function, the provider and Crossplane are killed at each step", func() {
		upgradeToNewest(xr)
		left := xr.field("status.database.clusterName")
		askToGoBack(xr)
		for _, condition := range []string{"DatabaseReady=False/Restoring", "DatabaseReady=True/Switching"} {
			xr.waitCondition(condition)
			killOperators(t)
		}
		ns.object(kindDeployment, "coder").waitField("spec.template.spec.containers[0].image", coderRepository+oldestVersion)
		killOperators(t)

		xr.waitField("status.image", coderRepository+oldestVersion)
		xr.waitReady()
		checkWentBack()
		must(t, same("the kept Cluster", left, xr.field("status.database.keptClusters[0]")))
		must(t, same("Clusters", 2, len(ns.all(kindCluster))))
	})
}

// BenchmarkGoingBack measures for how long going back from the newest Coder to the oldest leaves requests unanswered.
func BenchmarkGoingBack(b *testing.B) {
	s3 := newBucket(b)
	for b.Loop() {
		for _, rows := range []int{0, 1_000_000} {
			measureGoingBack(b, s3, rows)
		}
	}
	b.ReportMetric(0, "ns/op")
}

func measureGoingBack(b *testing.B, s3 *bucket, rows int) {
	ns, remove := benchNamespace(b)
	defer remove()
	xr := applyBackedUp(ns, s3)
	sql(xr, fmt.Sprintf(auditRows, rows))
	upgradeToNewest(xr)

	c, began := operator(xr), time.Now()
	down := time.Duration(c.failedDuring(func() { goBack(xr, c) })) * probeInterval
	fmt.Printf("%-10s %7d audit rows, %-32s down %5.1f s of %3.0f s\n", "coderplane", rows, "going back", down.Seconds(), time.Since(began).Seconds())
}

// applyBackedUp returns a control plane with the oldest Coder, once it is Ready and has its first backup.
func applyBackedUp(ns *namespace, s3 *bucket) *object {
	ns.t.Helper()
	ns.storeBucketPassword(bucketPassword)
	xr := ns.apply(bootstrapped+`
  image: %s
  database: {backup: {schedule: %q, objectStore: %s}}`, coderRepository+oldestVersion, distantSchedule(), s3.store())
	xr.waitReady()
	waitBackedUp(xr, s3, "")
	return xr
}

func upgradeToNewest(xr *object) {
	xr.ns.t.Helper()
	xr.patch(`spec: {image: %q}`, coderRepository+newestVersion)
	xr.waitField("status.image", coderRepository+newestVersion)
	xr.waitReady()
}

// printGoBack runs `coderplane backup --go-back` in this process.
func printGoBack(xr *object) string {
	xr.ns.t.Helper()
	var out strings.Builder
	command := &backup.Cmd{Name: xr.name, GoBack: true}
	must(xr.ns.t, command.Run(ctx, &cli.Env{Namespace: xr.ns.name, Out: &out, Err: xr.ns.t.Output()}))
	return out.String()
}

// askToGoBack gives a control plane the spec that the command prints.
func askToGoBack(xr *object) {
	xr.ns.t.Helper()
	_, spec, _ := strings.Cut(printGoBack(xr), "\nspec:")
	xr.patch("spec:%s", spec)
}

// goBack returns once the oldest Coder answers a client again.
func goBack(xr *object, c *coder) {
	xr.ns.t.Helper()
	askToGoBack(xr)
	xr.waitField("status.image", coderRepository+oldestVersion)
	xr.waitReady()
	c.waitAnswers()
}
