package main

import "testing"

func backup(name, created, phase string) action {
	return put("{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: " + name + ", creationTimestamp: '" + created +
		"T00:00:00Z', labels: {cnpg.io/cluster: coder-db}}, status: {phase: " + phase + ", stoppedAt: '" + created + "T00:01:00Z'}}")
}

func TestBackupAndRecovery(t *testing.T) {
	const (
		clone  = "bootstrap: {}, service: {type: NodePort}, expose: {ingress: {host: a.example.com}}, extraArgs: [--provisioner-daemons, '5']"
		source = `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: prod-db, annotations: {coder.com/last-image: 'coder:v2.25.0', coder.com/highest-version: v2.25.0}},
			spec: {imageName: 'pg:15', storage: {size: 50Gi}}, status: {readyInstances: 1, conditions: [{type: Ready, status: 'True'}]}}`
	)
	tell(t, controlPlane, map[string]story{
		"Schedule": {
			reason: "The status should show the last good backup, and a failing one should inform without blocking.",
			spec:   backups,
			steps: []step{
				after(fault("Cluster/coder-db", databaseDown)).expect(facts{"ScheduledBackup/coder-db spec.suspend": "true"}),
				after(heal("Cluster/coder-db")).expect(facts{
					"ScheduledBackup/coder-db spec.suspend":  "false",
					"ScheduledBackup/coder-db spec.schedule": "0 30 1 * * *", "ScheduledBackup/coder-db spec.method": "plugin", "ObjectStore/coder-db spec.retentionPolicy": "7d",
					"ObjectStore/coder-db metadata.ownerReferences[0].kind": "Namespace", "BackupReady": "False/Waiting", "Ready": "true",
				}),
				after(backup("b", "2026-01-01", "completed"), backup("a", "2026-01-02", "failed")).expect(facts{"BackupReady": "False/BackupFailed", "status.database.lastBackup": "b", "Ready": "true"}),
				after(backup("c", "2026-01-03", "completed")).expect(facts{"BackupReady": "True/Available", "status.database.lastBackupTime": "2026-01-03T00:01:00Z"}),
			},
		},
		"NewDestination": {
			reason: "Another store should get a new schedule, which backs up at once, and earlier backups should no longer count.",
			spec:   backups,
			steps: []step{
				after(settle, backup("b", "2026-01-01", "completed")).expect(facts{"BackupReady": "True/Available"}),
				after(edit("database: {backup: {objectStore: {destinationPath: 's3://b/p'}}}")).expect(facts{"BackupReady": "True/Available", "deleted": ""}),
				after(edit("database: {backup: {objectStore: {destinationPath: 's3://other/p'}}}"), settle, set("ScheduledBackup/coder-db", "metadata.creationTimestamp", "2026-01-02T00:00:00Z")).
					expect(facts{"deleted": "ScheduledBackup/coder-db", "ScheduledBackup/coder-db spec.suspend": "false", "BackupReady": "False/Waiting", "status.database.lastBackup": ""}),
			},
		},
		"Clone": {
			reason: "A copy should match its source, and stay harmless until it is promoted.",
			spec:   "{database: {recovery: {controlPlaneRef: {name: prod}}}, " + clone + "}",
			steps: []step{
				after().expect(facts{"DatabaseReady": "False/SourceMissing", "Cluster/coder-db": ""}),
				after(put(source)).expect(facts{
					"Ready": "true", "Cluster/coder-db spec.imageName": "pg:15", "Cluster/coder-db spec.storage.size": "50Gi", "pod " + image: "coder:v2.25.0",
					"Cluster/coder-db spec.externalClusters[0].connectionParameters.host": "prod-db-rw", "OperatorAccess/coder spec.forProvider.credentialsSecretRef.name": "prod-operator",
					"env CODER_PROVISIONER_DAEMONS": "0", "pod containers[0].args": `["server"]`, "RoleBinding/coder": "", "Ingress/coder": "", "Service/coder spec.type": "ClusterIP",
				}),
				after(remove("Cluster/prod-db"), edit("{"+clone+"}")).expect(facts{"status.database.copy": "true", "Ingress/coder": "", "Cluster/coder-db spec.bootstrap.pg_basebackup.owner": "coder"}),
				after(edit("{" + external + ", " + clone + "}")).expect(facts{"status.database.copy": "true", "Ingress/coder": "", "RoleBinding/coder": ""}),
				after(edit("{database: {recovery: {controlPlaneRef: {name: prod}, promote: true}}, " + clone + "}")).
					expect(facts{"Ready": "true", "env CODER_PROVISIONER_DAEMONS": "", "RoleBinding/coder": "exists", "Ingress/coder": "exists"}),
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
				after(edit("database: {recovery: {backupRef: {name: b}}}")).expect(facts{"Fatal": "~spec.database.recovery", "SpecValid": "False/RecoveryOutdated"}),
				after(remove("Cluster/coder-db"), heal("Cluster/coder-db")).expect(facts{"Ready": "true", "Cluster/coder-db spec.bootstrap.recovery.backup.name": "b"}),
				after(reapply("database: {recovery: {backupRef: {name: earlier}, promote: true}}")).expect(facts{"Fatal": "~RecoveryOutdated", "RoleBinding/coder": ""}),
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

// TestArchives checks when the log starts over, and so needs a new folder with a first backup of its own.
func TestArchives(t *testing.T) {
	on := func(image string) action {
		return edit("database: {imageName: '" + image + "', backup: {objectStore: {destinationPath: 's3://b/p'}}}")
	}
	for name, tc := range map[string]struct {
		do  []action
		new bool
	}{
		"NewCluster":   {do: []action{remove("Cluster/coder-db"), settle, confirm}, new: true},
		"MajorUpgrade": {do: []action{on("registry:5000/pg:17.1-minimal")}, new: true},
		"MinorUpgrade": {do: []action{on("registry:5000/pg:16.10@sha256:0")}},
		"Reapplied":    {do: []action{reapply(""), on("registry:5000/pg:16.9")}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, controlPlane, "coder", "")
			archiveAfter := func(do ...action) string {
				for _, do := range append(do, settle) {
					do(c)
				}
				folder := c.ask("Cluster/coder-db spec.plugins[0].parameters.serverName")
				if shown := c.ask("status.database.serverName"); folder == "" || shown != folder {
					t.Fatalf("it archives to %q, and the status shows %q", folder, shown)
				}
				return folder
			}
			first, second := archiveAfter(settle, on("registry:5000/pg:16.9")), archiveAfter(tc.do...)
			if rescheduled := c.ask("deleted") == "ScheduledBackup/coder-db"; (first != second) != tc.new || rescheduled != tc.new {
				t.Errorf("it archives to %q and then to %q, with a new schedule: %t", first, second, rescheduled)
			}
		})
	}
}
