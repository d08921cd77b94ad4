package main

import "testing"

const (
	namespaceOwner = "Cluster/coder-db metadata.ownerReferences[0].kind"
	backups        = "database: {backup: {schedule: '30 1 * * *', retention: 7d, objectStore: {destinationPath: 's3://b/p', credentialsSecretRef: {name: s3}}}}"
)

func TestDatabase(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"Retained": {
			reason: "The data and its version should outlive the composite, and be taken back.",
			spec:   "{image: 'coder:v2.25.0', database: {storage: {size: 10Gi}}}",
			steps: []step{
				after().expect(facts{namespaceOwner: "Namespace"}),
				after(reapply("")).expect(facts{"Ready": "true", "pod " + image: "coder:v2.25.0", "Cluster/coder-db spec.storage.size": "10Gi"}),
				after(reapply("image: coder:v2.24.0")).expect(facts{"Fatal": "~DowngradeRefused"}),
			},
		},
		"Released": {
			reason: "deletionPolicy: Delete should release a Cluster that was retained.",
			steps:  []step{after(settle, edit("database: {deletionPolicy: Delete}")).expect(facts{namespaceOwner: controlPlane, "Ready": "true"})},
		},
		"ExternalRecord": {
			reason: "The version that ran on an external database should outlive the composite too.",
			spec:   "{image: 'coder:v2.25.0', " + external + "}",
			steps: []step{
				after().expect(facts{"DatabaseReady": "False/SourceMissing", "Cluster/coder-db": "", "rollouts": "0"}),
				after(ownDatabase, settle, reapply(external)).expect(facts{"Ready": "true", "pod " + image: "coder:v2.25.0", "env CODER_PG_CONNECTION_URL": "db:uri"}),
			},
		},
		"MoveAway": {
			reason: "A change of source should wait for its annotation, and keep the Cluster under the current deletion policy.",
			spec:   "database: {deletionPolicy: Delete}",
			steps: []step{
				after(settle, ownDatabase, edit(external)).expect(facts{"Ready": "false", "DatabaseReady": "False/DatabaseChanged", "rollouts": "1", "deleted": ""}),
				after(annotate("coder.com/confirm-database", "true")).expect(facts{"rollouts": "1"}),
				after(confirm).expect(facts{"Ready": "true", "env CODER_PG_CONNECTION_URL": "db:uri", namespaceOwner: "Namespace"}),
				after(edit("")).expect(facts{"DatabaseReady": "False/DatabaseChanged"}),
			},
		},
		"MoveIn": {
			reason: "Coder should stay on its database until the new one serves.",
			spec:   external,
			steps: []step{
				after(ownDatabase, settle, edit("")).expect(facts{"DatabaseReady": "False/DatabaseChanged", "Cluster/coder-db": ""}),
				after(confirm, fault("Cluster/coder-db", databaseDown)).expect(facts{"Cluster/coder-db": "exists", "env CODER_PG_CONNECTION_URL": "db:uri"}),
				after(heal("Cluster/coder-db")).expect(facts{"Ready": "true", "env CODER_PG_CONNECTION_URL": "coder-db-app:uri"}),
			},
		},
		"MoveWithReplicas": {
			reason: "Pods on two databases should never overlap.",
			spec:   "replicas: 2",
			steps: []step{
				after(settle, pod("{phase: Running}"), ownDatabase, edit("{replicas: 2, "+external+"}"), settle, confirm, fault("Deployment/coder", "{observedGeneration: $generation}")).
					expect(facts{"env CODER_PG_CONNECTION_URL": "db:uri", "Deployment/coder spec.strategy.type": "Recreate"}),
				after(remove("Pod/pod"), heal("Deployment/coder")).expect(facts{"Ready": "true", "Deployment/coder spec.strategy.type": "RollingUpdate"}),
			},
		},
		"ExternalURLChanges": {
			reason: "A new password is no move, but another server is.",
			spec:   external,
			steps: []step{
				after(ownDatabase, settle, put(secret("db", "uri", "postgresql://other:p@ss@db.example.com/coder?sslmode=require"))).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(put(secret("db", "uri", "postgres://db.example.com/coder?user=a@b&password=c"))).expect(facts{"Ready": "true", "rollouts": "3"}),
				after(put(secret("db", "uri", "postgres://other:x@db2.example.com/coder"))).expect(facts{"DatabaseReady": "False/DatabaseChanged", "rollouts": "3"}),
			},
		},
		"Vanished": {
			reason: "A Cluster that is gone should not be replaced by an empty one silently, even if the Deployment is gone too.",
			steps: []step{
				after(settle, remove("Cluster/coder-db")).expect(facts{"DatabaseReady": "False/DatabaseVanished", "Cluster/coder-db": "", "status.phase": "Degraded"}),
				after(remove("Deployment/coder")).expect(facts{"DatabaseReady": "False/DatabaseVanished", "Cluster/coder-db": ""}),
				after(confirm).expect(facts{"Ready": "true"}),
				after(remove("Cluster/coder-db")).expect(facts{"DatabaseReady": "False/DatabaseVanished"}),
			},
		},
		"VanishedBeforeUse": {
			reason: "A Cluster that Coder never ran on holds nothing to lose.",
			steps:  []step{after(fault("Cluster/coder-db", databaseDown), settle, remove("Cluster/coder-db"), heal("Cluster/coder-db")).expect(facts{"Ready": "true"})},
		},
		"Shrink": {
			reason: "Storage should not shrink, also from the default size, which no schema sees.",
			steps:  []step{after(settle, edit("database: {storage: {size: 1Gi}}")).expect(facts{"Fatal": "~spec.database.storage.size: storage cannot shrink"})},
		},
		"PostgresImageStays": {
			reason: "Removing imageName should not hand the choice back to the operator.",
			spec:   "database: {imageName: 'pg:15'}",
			steps:  []step{after(settle, edit("")).expect(facts{"Cluster/coder-db spec.imageName": "pg:15"})},
		},
		"Suspend": {
			reason: "Coder should stop before its database does, and start after it.",
			steps: []step{
				after(settle, pod("{phase: Running}"), edit("suspended: true")).expect(facts{
					"Deployment/coder spec.replicas": "0", "Cluster/coder-db metadata.annotations[cnpg.io/hibernation]": "", "status.phase": "Suspended", "Ready": "false",
				}),
				after(remove("Pod/pod")).expect(facts{"Cluster/coder-db metadata.annotations[cnpg.io/hibernation]": "on", "DatabaseReady": "False/Suspended"}),
				after(fault("Cluster/coder-db", stalled), edit("suspended: false")).expect(facts{"Deployment/coder spec.replicas": "0", "status.phase": "Pending"}),
				after(heal("Cluster/coder-db")).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
	})
}

func TestUpgrade(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"Steps": {
			reason: "An upgrade should wait for its backup, stop the old pods first, and show each step.",
			spec:   "{replicas: 2, image: 'coder:v2.30.0', " + backups + "}",
			steps: []step{
				after(settle, fault("Backup", "{phase: running}"), edit("{replicas: 2, image: 'coder:v2.31.0', "+backups+"}")).
					expect(facts{"count Backup": "1", "Upgrading": "True/BackingUp", "pod " + image: "coder:v2.30.0", "Ready": "false"}),
				after(fault("Backup", "{phase: failed}")).expect(facts{"Upgrading": "True/BackupFailed", "pod " + image: "coder:v2.30.0", "status.phase": "Degraded"}),
				after(heal("Backup"), fault("Deployment/coder", podsStarting)).
					expect(facts{"Upgrading": "True/StoppingOldVersion", "pod " + image: "coder:v2.31.0", "Deployment/coder spec.strategy.type": "Recreate"}),
				after(pod("{containerStatuses: [{name: coder, state: {running: {}}}]}")).expect(facts{"Upgrading": "True/Migrating"}),
				after(heal("Deployment/coder")).expect(facts{"Upgrading": "False/NotApplicable", "Ready": "true", "count Backup": "1", "rollouts": "2", "status.image": "coder:v2.31.0"}),
			},
		},
		"WayBack": {
			reason: "A restore in place should keep its Backup, and stop the pods that would migrate the restored data.",
			spec:   "{image: 'coder:v2.30.0', " + backups + "}",
			steps: []step{
				after(settle, edit("{image: 'coder:v2.31.0', "+backups+"}"), settle, remove("Cluster/coder-db"), fault("Cluster/coder-db", databaseDown),
					func(c *cluster) {
						edit("{image: 'coder:v2.30.0', database: {recovery: {backupRef: {name: " + c.named("Backup")[0] + "}}}}")(c)
					}, settle, confirm).
					expect(facts{"count Backup": "1", "Deployment/coder spec.replicas": "0"}),
				after(heal("Cluster/coder-db"), put("{apiVersion: v1, kind: Service, metadata: {name: coder-metrics}}"), set("xr", "spec.metrics.enabled", true)).
					expect(facts{"Deployment/coder spec.replicas": "0"}),
				after(fault("Deployment/coder", podsStarting), remove("Service/coder-metrics")).expect(facts{"pod " + image: "coder:v2.30.0"}),
				after(heal("Deployment/coder")).expect(facts{"Ready": "true"}),
			},
		},
		"FreshBackups": {
			reason: "Each upgrade that begins should keep its backup, and one that is called off should not.",
			spec:   backups,
			steps: []step{
				after(settle, edit("{image: 'coder:v2.31.0', "+backups+"}"), settle, fault("Deployment/coder", podsStarting), edit("{image: 'coder:v9.0.0', "+backups+"}")).
					expect(facts{"count Backup": "2"}),
				after(fault("Backup", "{phase: running}"), edit("{image: 'coder:v9.0.1', "+backups+"}")).expect(facts{"count Backup": "3"}),
				after(edit(backups)).expect(facts{"count Backup": "1"}),
			},
		},
		"VersionUnknown": {
			reason: "An adopted database should not get the default version unasked.",
			spec:   "{adoptExisting: true, " + external + "}",
			steps: []step{
				after(ownDatabase).expect(facts{"WorkloadReady": "False/VersionUnknown", "rollouts": "0"}),
				after(edit("{adoptExisting: true, image: 'coder:v2.20.0', " + external + "}")).expect(facts{"Ready": "true"}),
			},
		},
		"Downgrade": {
			reason: "A lower version should be refused, whatever its digest, until an annotation names it.",
			spec:   "image: coder:v2.30.0",
			steps: []step{
				after(settle, edit("image: coder:v2.9.0@sha256:0")).expect(facts{"Fatal": "~coder.com/allow-downgrade=v2.9.0", "SpecValid": "False/DowngradeRefused", "rollouts": "1"}),
				after(annotate("coder.com/allow-downgrade", "v2.9.0")).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(annotate("other", "x")).expect(facts{"Ready": "true"}),
			},
		},
		"NeverStarted": {
			reason: "Going back from an image that never started is no downgrade, even by removing the field.",
			steps: []step{after(
				settle, fault("Deployment/coder", podsStarting), edit("image: coder:v9.0.0"), settle,
				pod("{containerStatuses: [{name: coder, state: {waiting: {reason: ImagePullBackOff}}}]}"), settle, edit(""),
			).expect(facts{"pod " + image: "ghcr.io/coder/coder:v2.30.0", "Upgrading": "False/NotApplicable"})},
		},
		"StartedButNeverReady": {
			reason: "A pod that started may have migrated the database.",
			steps: []step{after(
				settle, fault("Deployment/coder", podsStarting), edit("image: coder:v9.0.0"), settle,
				pod("{containerStatuses: [{name: coder, lastState: {terminated: {exitCode: 1}}}]}"), settle, edit("image: coder:v2.30.0"),
			).expect(facts{"Fatal": "~DowngradeRefused"})},
		},
		"OtherTag": {
			reason: "A tag that is no version should get a warning, not a guess.",
			steps:  []step{after(settle, edit("image: registry:5000/coder:latest")).expect(facts{"Ready": "true", "Warnings says": "~is not a version"})},
		},
		"HandEdit": {
			reason: "An image that was set by hand should be reverted, not pinned.",
			steps: []step{after(settle, set("Deployment/coder", "spec.template.spec."+image, "other:v9.0.0"), set("Deployment/coder", "metadata.generation", 9)).
				expect(facts{"pod " + image: "ghcr.io/coder/coder:v2.30.0"})},
		},
	})
}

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
			reason: "A correction that the Cluster would ignore should say so.",
			spec:   "database: {recovery: {backupRef: {name: typo}}}",
			steps: []step{
				after(fault("Cluster/coder-db", databaseDown)).expect(facts{"DatabaseReady": "False/Waiting"}),
				after(edit("database: {recovery: {backupRef: {name: b}}}")).expect(facts{"DatabaseReady": "False/RecoveryOutdated"}),
				after(remove("Cluster/coder-db")).expect(facts{"Cluster/coder-db spec.bootstrap.recovery.backup.name": "b"}),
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

func TestEachClusterHasItsOwnArchive(t *testing.T) {
	c := newCluster(t, controlPlane, "coder", "")
	for _, do := range []action{settle, edit(backups), settle} {
		do(c)
	}
	first := c.ask("status.database.serverName")
	for _, do := range []action{remove("Cluster/coder-db"), settle, confirm, settle} {
		do(c)
	}
	if second := c.ask("status.database.serverName"); first == "" || second == "" || first == second {
		t.Errorf("a Cluster and its successor archive to %q and %q", first, second)
	}
}
