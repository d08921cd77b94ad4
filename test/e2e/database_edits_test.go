//go:build e2e

package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// A databaseEdit is a patch of a control plane that has the default database, and the patch that undoes it.
type databaseEdit struct {
	name, patch, undo string
	// quoted is a part of the error in DatabaseReady, or "" for a good edit.
	quoted string
}

// databaseEdits are the mistakes that would stop PostgreSQL, and then a good edit, which restarts it.
var databaseEdits = []databaseEdit{
	imageTypo,
	tooFewConnections,
	{
		name:   "A memory request that no node can hold",
		patch:  `spec: {database: {resources: {requests: {memory: 4Ti}}}}`,
		undo:   `spec: {database: {resources: null}}`,
		quoted: "Insufficient memory",
	},
	{
		name:   "shared_buffers: lots",
		patch:  `spec: {database: {parameters: {shared_buffers: lots}}}`,
		undo:   `spec: {database: {parameters: null}}`,
		quoted: `invalid value for parameter "shared_buffers": "lots"`,
	},
	{
		name:  "max_connections: 150",
		patch: `spec: {database: {parameters: {max_connections: "150"}}}`,
		undo:  `spec: {database: {parameters: null}}`,
	},
}

var (
	imageTypo = databaseEdit{
		name:   "A typo in imageName",
		patch:  `spec: {database: {imageName: "ghcr.io/cloudnative-pg/postgresq:15"}}`,
		undo:   `spec: {database: {imageName: null}}`,
		quoted: "cloudnative-pg/postgresq:15",
	}
	tooFewConnections = databaseEdit{
		name:   "max_connections: 3",
		patch:  `spec: {database: {parameters: {max_connections: "3"}}}`,
		undo:   `spec: {database: {parameters: null}}`,
		quoted: "must be less than max_connections (3)",
	}
)

func TestDatabaseEdits(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped)
	xr.waitReady()

	for _, edit := range databaseEdits {
		step(t, edit.name, func() {
			if edit.quoted != "" {
				checkEditIsHeld(xr, edit)
				return
			}
			xr.patch("%s", edit.patch)
			xr.waitReady()
			must(t, same("max_connections, as soon as it is Ready", "150\n", askDatabase(ns, "SHOW max_connections")))
		})
	}

	// With no room for a trial, an edit that asks for no more room goes to the database untried.
	quota := ns.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {count/deployments.apps: 1}}}`)
	quota.waitField("status.used[count/deployments.apps]", "1")
	for _, edit := range []databaseEdit{imageTypo, tooFewConnections} {
		step(t, edit.name+" slips through, and undoing it is enough", func() {
			xr.patch("%s", edit.patch)
			xr.waitCondition("DatabaseReady=False/DatabaseUnavailable")
			xr.patch("%s", edit.undo)
			xr.waitReady()
			must(t, same("the database's answer", "1\n", askDatabase(ns, "SELECT 1")))
		})
	}
}

func TestAddOnDatabaseEdits(t *testing.T) {
	t.Parallel()
	needAddOn(t, "the Barman Cloud plugin", kindObjectStore)
	s3, ns := newBucket(t), newNamespace(t)
	xr := ns.apply(bootstrapped)
	xr.waitReady()
	addBackup := `spec: {database: {backup: {objectStore: ` + s3.store() + `}}}`

	step(t, "A store that refuses never gets the log", func() {
		ns.storeBucketPassword("wrong-password")
		checkEditIsHeld(xr, databaseEdit{patch: addBackup, undo: `spec: {database: {backup: null}}`, quoted: "can't be archived"})
	})

	step(t, "With one that works, Ready comes after the restart", func() {
		ns.storeBucketPassword(bucketPassword)
		started := askDatabase(ns, "SELECT pg_postmaster_start_time()")
		xr.patch("%s", addBackup)
		xr.waitReady()
		must(t, expect(started != askDatabase(ns, "SELECT pg_postmaster_start_time()"), "it is Ready before the restart"))
		waitBackedUp(xr, s3, "")
	})
}

// checkEditIsHeld makes a bad edit and undoes it. Neither may cost a request, or change the Cluster.
func checkEditIsHeld(xr *object, edit databaseEdit) {
	t, ns := xr.ns.t, xr.ns
	t.Helper()
	cluster := ns.object(kindCluster, "coder-db")
	generation := cluster.field("metadata.generation")
	failed := operator(xr).failedDuring(func() {
		xr.patch("%s", edit.patch)
		xr.waitCondition("DatabaseReady=False/PreflightFailed", edit.quoted, "undo the edit")
		xr.waitCondition("Ready=False")
		xr.patch("%s", edit.undo)
		xr.waitReady()
	})
	must(t, same("failed requests", 0, failed))
	must(t, same("the Cluster's generation", generation, cluster.field("metadata.generation")))
}

// askDatabase returns the answer of the only instance to a query.
func askDatabase(ns *namespace, query string) string {
	ns.t.Helper()
	pod := &corev1.Pod{}
	must(ns.t, ns.object(kindPod, "coder-db-1").read(pod))
	return ns.exec(pod, "psql", "--tuples-only", "--no-align", "--command", query)
}
