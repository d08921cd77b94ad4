package main

import (
	"testing"

	"strings"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
)

// backup stores a Backup of the Cluster that was made on some day, and took a minute.
func backup(name, created, phase string) action {
	return put("{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: " + name + ", creationTimestamp: '" + created +
		"T00:00:00Z', labels: {cnpg.io/cluster: coder-db}}, status: {phase: " + phase + ", stoppedAt: '" + created + "T00:01:00Z'}}")
}

// replaceLost loses the Cluster, and asks for a recovery of what the status says of the last upgrade's backup.
func replaceLost(c *cluster) {
	remove("Cluster/coder-db")(c)
	for path, from := range map[string]string{"database.recovery.backupRef.name": "name", "image": "image", "database.imageName": "imageName"} {
		set("xr", "spec."+path, field(c.xr, "status.database.upgradeBackup."+from))(c)
	}
}

// pruneBackups does as the plugin does when the folder changes.
func pruneBackups(c *cluster) {
	for _, name := range c.named("Backup") {
		remove("Backup/" + name)(c)
	}
}

const sidecar = "ObjectStore/coder-db spec.instanceSidecarConfiguration.resources"

func TestBackupAndRecovery(t *testing.T) {
	const (
		notArchiving = "{readyInstances: 1, conditions: [{type: Ready, status: 'True'}, {type: ContinuousArchiving, status: 'False'}]}"
		clone        = "bootstrap: {}, service: {type: NodePort}, expose: {ingress: {host: a.example.com}}, extraArgs: [--provisioner-daemons, '5']"
		source       = `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: prod-db, annotations: {coder.com/last-image: 'coder:v2.25.0', coder.com/highest-version: v2.25.0}},
			spec: {imageName: 'pg:15', storage: {size: 50Gi}}, status: {readyInstances: 1, conditions: [{type: Ready, status: 'True'}]}}`
	)
	tell(t, controlPlane, map[string]story{
		"Schedule": {
			reason: "The status should show the last good backup, and a failing one should inform without blocking.",
			spec:   backups,
			steps: []step{
				after(fault("Cluster/coder-db", databaseDown)).expect(facts{"schedule spec.suspend": "true", "BackupReady": "False/Waiting"}),
				after(heal("Cluster/coder-db")).expect(facts{
					"schedule spec.suspend":  "false",
					"schedule spec.schedule": "0 30 1 * * *", "schedule spec.method": "plugin", "ObjectStore/coder-db spec.retentionPolicy": "7d",
					"ObjectStore/coder-db metadata.ownerReferences[0].kind": "Namespace", "BackupReady": "True/Available", "Ready": "true",
				}),
				after(backup("b", "2026-01-01", "completed"), backup("a", "2026-01-02", "failed")).expect(facts{"BackupReady": "False/BackupFailed", "status.database.lastBackup": "b", "Ready": "true"}),
				after(backup("c", "2026-01-03", "completed")).expect(facts{"BackupReady": "True/Available", "status.database.lastBackupTime": "2026-01-03T00:01:00Z"}),
			},
		},
		"AddedLater": {
			reason: "Archiving that fails before the instance has the plugin should be no fault.",
			steps: []step{
				after(settle, fault("Cluster", notArchiving), fault("ScheduledBackup", stalled), edit(backups)).expect(facts{"BackupReady": "False/Waiting"}),
				after(heal("ScheduledBackup")).expect(facts{"BackupReady": "False/BackupFailed", "BackupReady says": "~credentials"}),
				after(fault("Cluster", strings.Replace(notArchiving, "readyInstances: 1", restarting, 1))).expect(facts{"BackupReady": "True/Available"}),
			},
		},
		"Sidecar": {
			reason: "The plugin's sidecar should get resources, but a default should restart no database that serves.",
			spec:   backups,
			steps: []step{
				after(settle, set("xr", "spec.database.resources.requests.cpu", "1")).expect(facts{sidecar: absent}),
				after(fault("Cluster", databaseDown)).expect(facts{sidecar: absent}),
				after(fault("Cluster", "{danglingPVC: [a]}"), settle, heal("Cluster")).expect(facts{sidecar: `{"requests":{"cpu":"100m"}}`}),
				after(set("xr", "spec.database.backup.objectStore.sidecarResources.limits.cpu", "2")).expect(facts{sidecar: `{"limits":{"cpu":"2"}}`}),
			},
		},
		"ReplacingALostDatabase": {
			reason: "The Backup before an upgrade should be restored by name, to its end and no further, with its Cluster gone.",
			spec:   "{image: 'coder:v2.30.0', " + backups + "}",
			steps: []step{
				after(settle, set("xr", "spec.image", "coder:v2.31.0"), settle, replaceLost, settle, confirm).expect(facts{
					"Ready": "true", "pod " + image: "coder:v2.30.0", "Cluster/coder-db spec.bootstrap.recovery.recoveryTarget": `{"backupID":"id","targetImmediate":true}`,
					"Cluster/coder-db spec.externalClusters[0].plugin.parameters.serverName": "~coder-db-",
					"ObjectStore/coder-db-source spec.configuration.destinationPath":         "s3://b/p",
					"ObjectStore/coder-db-source spec":                                       `~"compression":"gzip"}}}`,
				}),
				after(set("xr", "spec.database.recovery.backupRef.name", "other")).expect(facts{"Fatal": "~RecoveryOutdated"}),
			},
		},
		"ReplacingAfterPostgresUpgrade": {
			reason: "The backup before a major upgrade should be restored by name, though the plugin has deleted its Backup.",
			spec:   "database: {imageName: 'pg:16', backup: {objectStore: {destinationPath: 's3://b/p'}}}",
			steps: []step{after(settle, set("xr", "spec.database.imageName", "pg:17"), settle, pruneBackups, replaceLost, settle, confirm).expect(facts{
				"Ready": "true", "Cluster/coder-db spec.imageName": "pg:16", "Cluster/coder-db spec.bootstrap.recovery.recoveryTarget.backupID": "id",
			})},
		},
		"OthersBackup": {
			reason: "A Backup that doesn't say where it is should be found through its Cluster, or name the cure.",
			spec:   "{" + pinned + ", database: {recovery: {backupRef: {name: b}}}}",
			steps: []step{
				after(put("{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: b}, spec: {method: plugin, cluster: {name: prod-db}}, status: {backupId: id}}")).
					expect(facts{"DatabaseReady says": "~to complete", "Cluster/coder-db": absent}),
				after(set("Backup/b", "status.phase", "completed")).expect(facts{"DatabaseReady says": "~with the backupID id", "Cluster/coder-db": absent}),
				after(put(source), put("{apiVersion: barmancloud.cnpg.io/v1, kind: ObjectStore, metadata: {name: s}, spec: {configuration: {destinationPath: 's3://s'}}}"),
					set("Cluster/prod-db", "spec.plugins", []any{map[string]any{"name": "barman-cloud.cloudnative-pg.io", "parameters": map[string]any{"barmanObjectName": "s"}}})).
					expect(facts{"Ready": "true", "Cluster/coder-db spec.externalClusters[0].plugin.parameters.serverName": "prod-db"}),
			},
		},
		"PostgresUpgrade": {
			reason: "A new major version should wait for a backup of its own, and one that is called off should leave none.",
			spec:   "database: {imageName: 'pg:16', backup: {volumeSnapshot: {}}}",
			steps: []step{
				after(settle, fault("Backup", stalled), set("xr", "spec.database.imageName", "pg:17")).expect(facts{
					"Ready": "false", "DatabaseReady": "False/BackingUp", "Cluster/coder-db spec.imageName": "pg:16", "count Backup": "2",
				}),
				after(set("xr", "spec.database.imageName", "pg:16.1")).expect(facts{"Ready": "true", "count Backup": "1"}),
				after(fault("Backup", "{phase: failed}"), set("xr", "spec.database.imageName", "pg:17")).expect(facts{"DatabaseReady": "False/BackupFailed"}),
				after(heal("Backup")).expect(facts{"Ready": "true", "Cluster/coder-db spec.imageName": "pg:17", "count Backup": "2", "rollouts": "1"}),
			},
		},
		"PostgresAfterCoder": {
			reason: "PostgreSQL should not stop under Coder's migration.",
			spec:   "{image: 'coder:v2.30.0', database: {imageName: 'pg:16', backup: {volumeSnapshot: {}}}}",
			steps: []step{
				after(settle, fault("Deployment", stalled), set("xr", "spec.database.imageName", "pg:17"), set("xr", "spec.image", "coder:v2.31.0"),
					settle, pod("{containerStatuses: [{name: coder, state: {running: {}}}]}")).expect(facts{"pod " + image: "coder:v2.31.0", "Cluster/coder-db spec.imageName": "pg:16"}),
				after(heal("Deployment")).expect(facts{"Ready": "true", "Cluster/coder-db spec.imageName": "pg:17", "count Backup": "3"}),
			},
		},
		"PostgresWithoutBackup": {
			reason: "With no backup, each new major version should wait for its own confirmation.",
			spec:   "database: {imageName: 'pg:13'}",
			steps: []step{
				after(settle, edit("database: {imageName: 'pg:17'}")).expect(facts{"DatabaseReady": "False/UpgradeUnconfirmed", "Cluster/coder-db spec.imageName": "pg:13"}),
				after(confirm).expect(facts{"Ready": "true", "Cluster/coder-db spec.imageName": "pg:17"}),
				after(edit("database: {imageName: 'pg:18'}")).expect(facts{"DatabaseReady": "False/UpgradeUnconfirmed"}),
			},
		},
		"NewDestination": {
			reason: "Until another store has a backup of its own, those in the earlier one should not count.",
			spec:   backups,
			steps: []step{after(settle, fault("ScheduledBackup", stalled), edit("database: {backup: {objectStore: {destinationPath: 's3://other/p'}}}")).
				expect(facts{
					"count Backup": "1", "BackupReady": "False/Waiting", "status.database.lastBackup": absent,
				})},
		},
		"OtherSnapshotClass": {
			reason: "A corrected class should be tried at once.",
			spec:   "database: {backup: {volumeSnapshot: {className: typo}}}",
			steps:  []step{after(settle, edit("database: {backup: {volumeSnapshot: {className: csi}}}")).expect(facts{"count Backup": "2", "count ScheduledBackup": "1"})},
		},
		"OtherSource": {
			reason: "Another bucket is another source, though the Cluster's spec doesn't show it. Other credentials are not.",
			spec:   "{" + pinned + ", database: {recovery: {objectStore: {destinationPath: 's3://stale/p', serverName: s}}}}",
			steps: []step{
				after(settle, edit("database: {recovery: {objectStore: {destinationPath: 's3://stale/p', serverName: s, credentialsSecretRef: {name: s3}}}}")).expect(facts{"Ready": "true"}),
				after(edit("database: {recovery: {promote: true, objectStore: {destinationPath: 's3://fresh/p', serverName: s}}}")).expect(facts{"Fatal": "~RecoveryOutdated"}),
				after(reapply("database: {recovery: {objectStore: {destinationPath: 's3://fresh/p', serverName: s}}}")).expect(facts{"Fatal": "~RecoveryOutdated"}),
				after(edit("")).expect(facts{"Ready": "true", "status.database.copy": "true"}),
			},
		},
		"Clone": {
			reason: "A copy should match its source, and stay harmless until it is promoted.",
			spec:   "{database: {recovery: {controlPlaneRef: {name: prod}}}, " + clone + "}",
			steps: []step{
				after().expect(facts{"DatabaseReady": "False/SourceMissing", "Cluster/coder-db": absent}),
				after(put(source)).expect(facts{
					"Ready": "true", "Cluster/coder-db spec.imageName": "pg:15", "Cluster/coder-db spec.storage.size": "50Gi", "pod " + image: "coder:v2.25.0",
					"Cluster/coder-db spec.externalClusters[0].connectionParameters.host": "prod-db-rw", "OperatorAccess/coder spec.forProvider.credentialsSecretRef.name": "prod-operator",
					"env CODER_PROVISIONER_DAEMONS": "0", "pod containers[0].args": `["server"]`,
					"RoleBinding/coder": absent, "Ingress/coder": absent, "Service/coder spec.type": "ClusterIP",
				}),
				after(remove("Cluster/prod-db"), edit("{"+clone+"}")).expect(facts{
					"status.database.copy": "true", "Ingress/coder": absent,
					"Cluster/coder-db spec.bootstrap.pg_basebackup.owner": "coder",
				}),
				after(edit("{" + external + ", " + clone + "}")).expect(facts{
					"status.database.copy": "true", "Ingress/coder": absent, "RoleBinding/coder": absent,
				}),
				after(edit("{database: {recovery: {controlPlaneRef: {name: prod}, promote: true}}, " + clone + "}")).
					expect(facts{
						"Ready": "true", "env CODER_PROVISIONER_DAEMONS": absent, "RoleBinding/coder": "exists",
						"Ingress/coder": "exists",
					}),
			},
		},
		"PointInTime": {
			reason: "A restore should read its source's archive, and write to another.",
			spec:   "database: {backup: {objectStore: {destinationPath: 's3://b/p'}}, recovery: {targetTime: '2026-01-01T00:00:00Z', objectStore: {destinationPath: 's3://b/p', serverName: coder-db}}}",
			steps: []step{after().expect(facts{
				"Cluster/coder-db spec.bootstrap.recovery.recoveryTarget.targetTime": "2026-01-01T00:00:00Z", "ObjectStore/coder-db-source": "exists",
				"Cluster/coder-db spec.externalClusters[0].plugin.parameters.serverName": "coder-db", "Cluster/coder-db spec.plugins[0].parameters.serverName": "~coder-db-",
			})},
		},
		"CorrectedRecovery": {
			reason: "A correction that the Cluster would ignore should be refused, so that the wrong data is never promoted.",
			spec:   "database: {recovery: {backupRef: {name: typo}}}",
			steps: []step{
				after(fault("Cluster/coder-db", databaseDown)).expect(facts{"DatabaseReady": "False/Waiting"}),
				after(edit("{" + pinned + ", database: {recovery: {backupRef: {name: b}}}}")).expect(facts{"Fatal": "~spec.database.recovery", "SpecValid": "False/RecoveryOutdated"}),
				after(remove("Cluster/coder-db"), heal("Cluster/coder-db")).expect(facts{"Ready": "true", "Cluster/coder-db spec.bootstrap.recovery.backup.name": "b"}),
				after(reapply("database: {recovery: {backupRef: {name: earlier}, promote: true}}")).expect(facts{
					"Fatal": "~RecoveryOutdated", "RoleBinding/coder": absent,
				}),
			},
		},
		"CloneUnderPolicy": {
			reason: "What a clone inherits should be no way around a rule.",
			spec:   "database: {recovery: {controlPlaneRef: {name: prod}}}",
			steps: []step{
				after(put(source), policy("{maxStorage: 10Gi}")).expect(facts{"Fatal": "~maxStorage"}),
				after(policy("{imagePrefixes: [coder]}")).expect(facts{"Fatal": "~spec.database.imageName"}),
			},
		},
		"RecoveryOntoData": {
			reason: "A recovery that would do nothing, but turn a server into a copy, should be refused.",
			steps:  []step{after(settle, edit("database: {recovery: {backupRef: {name: b}}}")).expect(facts{"Fatal": "~spec.database.recovery"})},
		},
	})
}

// TestArchives checks which changes need a new folder, and which a first backup of their own.
func TestArchives(t *testing.T) {
	spec := func(image, bucket string) string {
		return "database: {imageName: 'registry:5000/pg:" + image + "', backup: {objectStore: {destinationPath: 's3://" + bucket + "/p'}}}"
	}
	type want struct {
		NewFolder bool
		Backups   string
	}
	for name, tc := range map[string]struct {
		do   []action
		want want
	}{
		"NewCluster":   {[]action{remove("Cluster/coder-db"), settle, confirm}, want{true, "2"}},
		"MajorUpgrade": {[]action{edit(spec("17.1-minimal", "a"))}, want{true, "3"}},
		"MinorUpgrade": {[]action{edit(spec("16.10@sha256:0", "a"))}, want{false, "1"}},
		"RefusedImage": {[]action{refuse("Cluster/coder-db"), edit(spec("15.1", "a"))}, want{false, "1"}},
		"ThereAndBack": {[]action{edit(spec("16.9", "b")), settle, edit(spec("16.9", "a"))}, want{false, "3"}},
		"Reapplied":    {[]action{reapply(spec("16.9", "a"))}, want{false, "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, controlPlane, "coder", "")
			folderAfter := func(do ...action) string {
				for _, do := range append(do, settle) {
					do(c)
				}
				folder := c.ask("Cluster/coder-db spec.plugins[0].parameters.serverName")
				if shown := c.ask("status.database.serverName"); folder == absent || shown != folder {
					t.Fatalf("it archives to %q, and the status shows %q", folder, shown)
				}
				last := c.ask("status.database.lastBackup")
				if last != c.ask("schedule metadata.name") || c.ask("schedule spec.suspend") != "false" {
					t.Fatalf("the last backup is %q, under the schedule %s", last, c.ask("schedule spec"))
				}
				return folder
			}
			first, second := folderAfter(settle, edit(spec("16.9", "a"))), folderAfter(tc.do...)
			if diff := cmp.Diff(tc.want, want{first != second, c.ask("count Backup")}); diff != "" {
				t.Errorf("-want, +got:\n%s", diff)
			}
		})
	}
}

// A tool such as Velero makes each object anew from its manifest.
func TestDuplicatedCluster(t *testing.T) {
	const folder = "Cluster/coder-db spec.plugins[0].parameters.serverName"
	c := newCluster(t, controlPlane, "coder", backups)
	c.settle()
	original := c.ask(folder)
	c.objects["Cluster/coder-db"].SetUID(types.UID("restored"))
	c.settle()
	moved := c.ask(folder)
	if moved == original || c.ask("DatabaseReady") != "False/DatabaseVanished" {
		t.Fatalf("It should leave %s at once, and await a confirmation: it archives to %s, and is %s.", original, moved, c.ask("DatabaseReady"))
	}
	confirm(c)
	c.settle()
	if !c.ready || c.ask(folder) != moved {
		t.Errorf("It should be Ready in %s, but archives to %s: %s", moved, c.ask(folder), field(c.xr, "status"))
	}
}

func TestLongClusterNames(t *testing.T) {
	const restore = "{" + pinned + ", database: {recovery: {backupRef: {name: b}}}}"
	name := strings.Repeat("a", 45)
	for spec, length := range map[string]int{"": 48, restore: 43} {
		c := newCluster(t, controlPlane, name, spec)
		for _, do := range []action{settle, edit(""), reapply("")} {
			do(c)
			c.settle()
			all := c.named("Cluster")
			if len(all) != 1 || len(all[0]) != length || c.env("CODER_PG_CONNECTION_URL") != all[0]+"-app:uri" || !c.ready {
				t.Fatalf("With %q, Coder should run on one Cluster with a name of %d characters, and there are %q.", spec, length, all)
			}
		}
	}
}
