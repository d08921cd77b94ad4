package main

import (
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/coderplane/coderplane/internal/function/part/workload"
)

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
				after().expect(facts{
					"DatabaseReady": "False/SourceMissing", "Cluster/coder-db": absent, "rollouts": "0",
				}),
				after(ownDatabase, settle, reapply(external)).expect(facts{"Ready": "true", "pod " + image: "coder:v2.25.0", "env CODER_PG_CONNECTION_URL": "db:uri"}),
			},
		},
		"MoveAway": {
			reason: "A change of source should wait for its annotation, and keep the Cluster under the current deletion policy.",
			spec:   "database: {deletionPolicy: Delete}",
			steps: []step{
				after(settle, ownDatabase, edit(pinnedExternal)).expect(facts{
					"Ready": "false", "DatabaseReady": "False/DatabaseChanged", "rollouts": "1", "deleted": "nothing",
				}),
				after(annotate("coder.com/confirm-database", "true")).expect(facts{"rollouts": "1"}),
				after(confirm).expect(facts{"Ready": "true", "env CODER_PG_CONNECTION_URL": "db:uri", namespaceOwner: "Namespace"}),
				after(edit("")).expect(facts{"DatabaseReady": "False/DatabaseChanged"}),
			},
		},
		"MoveIn": {
			reason: "Coder should stay on its database until the new one serves.",
			spec:   pinnedExternal,
			steps: []step{
				after(ownDatabase, settle, edit("")).expect(facts{
					"DatabaseReady": "False/DatabaseChanged", "Cluster/coder-db": absent,
				}),
				after(confirm, fault("Cluster/coder-db", databaseDown)).expect(facts{"Cluster/coder-db": "exists", "env CODER_PG_CONNECTION_URL": "db:uri"}),
				after(heal("Cluster/coder-db")).expect(facts{"Ready": "true", "env CODER_PG_CONNECTION_URL": "coder-db-app:uri"}),
			},
		},
		"MoveWithReplicas": {
			reason: "Pods on two databases should never overlap.",
			spec:   "replicas: 2",
			steps: []step{
				after(settle, pod("{phase: Running}"), ownDatabase, edit("{replicas: 2, "+pinned+", "+external+"}"), settle, confirm, fault("Deployment/coder", "{observedGeneration: $generation}")).
					expect(facts{"env CODER_PG_CONNECTION_URL": "db:uri", "Deployment/coder spec.strategy.type": "Recreate"}),
				after(remove("Pod/pod"), heal("Deployment/coder")).expect(facts{"Ready": "true", "Deployment/coder spec.strategy.type": "RollingUpdate"}),
			},
		},
		"ExternalURLChanges": {
			reason: "A new password is no move, but another server is.",
			spec:   pinnedExternal,
			steps: []step{
				after(ownDatabase, settle, put(secret("db", "uri", "postgresql://other:p@ss@db.example.com/coder?sslmode=require"))).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(put(secret("db", "uri", "postgres://db.example.com/coder?user=a@b&password=c"))).expect(facts{"Ready": "true", "rollouts": "3"}),
				after(put(secret("db", "uri", "postgres://other:x@db2.example.com/coder"))).expect(facts{"DatabaseReady": "False/DatabaseChanged", "rollouts": "3"}),
			},
		},
		"Vanished": {
			reason: "A Cluster that is gone should not be replaced by an empty one silently, even if the Deployment is gone too.",
			steps: []step{
				after(settle, remove("Cluster/coder-db")).expect(facts{
					"DatabaseReady": "False/DatabaseVanished", "Cluster/coder-db": absent, "status.phase": "Degraded",
				}),
				after(remove("Deployment/coder")).expect(facts{
					"DatabaseReady": "False/DatabaseVanished", "Cluster/coder-db": absent,
				}),
				after(confirm).expect(facts{"Ready": "true"}),
				after(remove("Cluster/coder-db")).expect(facts{"DatabaseReady": "False/DatabaseVanished"}),
			},
		},
		"Replaced": {
			reason: "Coder should stop while another Cluster has the name of its own, since a restart would move it there.",
			steps: []step{
				after(settle, set("Cluster/coder-db", "metadata.uid", "other")).expect(facts{
					"DatabaseReady": "False/DatabaseVanished", "Deployment/coder spec.replicas": "0",
					"deleted": "nothing",
				}),
				after(confirm).expect(facts{"Ready": "true", "Deployment/coder spec.replicas": "1"}),
			},
		},
		"SuspendWhileFrozen": {
			reason: "A wait for a confirmation should not keep anyone from stopping Coder.",
			steps: []step{
				after(settle, remove("Cluster/coder-db")).expect(facts{"Deployment/coder spec.replicas": "1"}),
				after(edit("suspended: true")).expect(facts{"DatabaseReady": "False/DatabaseVanished", "Deployment/coder spec.replicas": "0", "rollouts": "1"}),
			},
		},
		"Orphaning": {
			reason: "A Cluster that is being deleted without its volumes should not be deleted again, which would take them.",
			steps: []step{after(settle, set("Cluster/coder-db", "metadata.deletionTimestamp", "2026-01-01T00:00:00Z"), set("Cluster/coder-db", "metadata.finalizers", []any{"orphan"})).
				expect(facts{"Fatal": "~DatabaseVanished", "deleted": "nothing"})},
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
					"Deployment/coder spec.replicas":                             "0",
					"Cluster/coder-db metadata.annotations[cnpg.io/hibernation]": absent, "status.phase": "Suspended",
					"Ready": "false", "requeue": "10s",
				}),
				after(remove("Pod/pod")).expect(facts{"Cluster/coder-db metadata.annotations[cnpg.io/hibernation]": "on", "DatabaseReady": "False/Suspended", "requeue": "5m0s"}),
				after(fault("Cluster/coder-db", stalled), edit("suspended: false")).expect(facts{"Deployment/coder spec.replicas": "0", "status.phase": "Pending", "requeue": "10s"}),
				after(heal("Cluster/coder-db")).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
		"ResumeAfterReapply": {
			reason: "Hibernation should be turned off, not left out: the field manager of an earlier claim would keep it on.",
			steps:  []step{after(settle, edit("suspended: true"), settle, reapply("")).expect(facts{"Ready": "true", "Cluster/coder-db metadata.annotations[cnpg.io/hibernation]": "off"})},
		},
		"EarlierPods": {
			reason: "A server should not start beside a pod that is still finishing builds, be it resumed or applied again.",
			steps: []step{
				after(settle, pod("{phase: Running}"), edit("suspended: true"), settle, set("Pod/pod", "metadata.deletionTimestamp", "2026-01-01T00:00:00Z"), edit("")).
					expect(facts{"Deployment/coder spec.replicas": "0", "WorkloadReady says": "~earlier pods"}),
				after(anyUpgrade, reapply("image: 'coder:v9.0.0'")).expect(facts{"Deployment/coder spec.paused": "true", "WorkloadReady says": "~earlier pods"}),
				after(remove("Pod/pod")).expect(facts{"Ready": "true"}),
			},
		},
	})
}

func TestUpgrade(t *testing.T) {
	noSchedule := fault("ScheduledBackup", stalled) // So that each Backup is that of an upgrade.
	tell(t, controlPlane, map[string]story{
		"Steps": {
			reason: "An upgrade should wait for its backup, stop the old pods first, and show each step.",
			spec:   "{replicas: 2, image: 'coder:v2.30.0', " + backups + "}",
			steps: []step{
				after(noSchedule, settle, fault("Backup", "{phase: running}"), edit("{replicas: 2, image: 'coder:v2.31.0', "+backups+"}")).
					expect(facts{"count Backup": "1", "Upgrading": "True/BackingUp", "pod " + image: "coder:v2.30.0", "Ready": "false"}),
				after(fault("Backup", "{phase: failed}")).expect(facts{"Upgrading": "True/BackupFailed", "pod " + image: "coder:v2.30.0", "status.phase": "Degraded"}),
				after(heal("Backup"), fault("Deployment/coder", podsStarting)).
					expect(facts{"Upgrading": "True/StoppingOldVersion", "pod " + image: "coder:v2.31.0", "Deployment/coder spec.strategy.type": "Recreate"}),
				after(pod("{containerStatuses: [{name: coder, state: {running: {}}}]}")).expect(facts{"Upgrading": "True/Migrating"}),
				after(heal("Deployment/coder")).expect(facts{"Upgrading": "False/NotApplicable", "Ready": "true", "count Backup": "1", "rollouts": "2", "status.image": "coder:v2.31.0"}),
			},
		},
		"StartsWhileFrozen": {
			reason: "A migration that begins while a source is missing should still show afterwards.",
			spec:   "{image: 'coder:v2.30.0', envFrom: [{secretRef: {name: env}}]}",
			steps: []step{after(
				anyUpgrade, put(secret("env", "A", "a")), settle, fault("Deployment/coder", podsStarting), set("xr", "spec.image", "coder:v2.31.0"), settle,
				remove("Secret/env"), pod("{containerStatuses: [{name: coder, state: {running: {}}}]}"), settle, put(secret("env", "A", "a")),
			).expect(facts{"Upgrading": "True/Migrating"})},
		},
		"RestoreAfterUpgrade": {
			reason: "A restore in place should keep its Backup, and stop the pods that would migrate the restored data.",
			spec:   "{image: 'coder:v2.30.0', " + backups + "}",
			steps: []step{
				after(noSchedule, settle, edit("{image: 'coder:v8.0.0', "+backups+"}"), settle, remove("Cluster/coder-db"), fault("Cluster/coder-db", databaseDown),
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
				after(noSchedule, settle, edit("{image: 'coder:v8.0.0', "+backups+"}"), settle, fault("Deployment/coder", podsStarting), edit("{image: 'coder:v9.0.0', "+backups+"}")).
					expect(facts{"count Backup": "2"}),
				after(fault("Backup", "{phase: running}"), edit("{image: 'coder:v9.0.1', "+backups+"}")).expect(facts{"count Backup": "3"}),
				after(pod("{phase: Pending}"), edit(backups)).expect(facts{"count Backup": "1"}),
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
			reason: "A lower version should be refused, whatever its digest, until an annotation names it, which counts once.",
			spec:   "image: coder:v2.30.0",
			steps: []step{
				after(settle, edit("image: coder:v2.9.0@sha256:0")).expect(facts{"Fatal": "~coder.com/allow-downgrade=v2.9.0", "SpecValid": "False/DowngradeRefused", "rollouts": "1"}),
				after(annotate("coder.com/allow-downgrade", "v2.9.0")).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(anyUpgrade, edit("image: coder:v2.30.0"), settle, edit("image: coder:v2.9.0")).expect(facts{"Fatal": "~it has lapsed", "rollouts": "3"}),
				after(edit("image: coder:v2.30.0"), annotate("other", "x"), settle, edit("image: coder:v2.9.0"), annotate("coder.com/allow-downgrade", "v2.9.0")).
					expect(facts{"Ready": "true", "rollouts": "4"}),
				after(annotate("other", "x")).expect(facts{"Ready": "true"}),
			},
		},
		"NeverStarted": {
			reason: "Going back from an image that never started is no downgrade, even by removing the field.",
			steps: []step{after(
				anyUpgrade, settle, fault("Deployment/coder", podsStarting), edit("image: coder:v9.0.0"), settle,
				pod("{containerStatuses: [{name: coder, state: {waiting: {reason: ImagePullBackOff}}}]}"), settle, edit(""),
			).expect(facts{"pod " + image: workload.DefaultImage, "Upgrading": "False/NotApplicable"})},
		},
		"StartedButNeverReady": {
			reason: "A pod that started may have migrated the database.",
			steps: []step{after(
				anyUpgrade, settle, fault("Deployment/coder", podsStarting), edit("image: coder:v9.0.0"), settle,
				pod("{containerStatuses: [{name: coder, lastState: {terminated: {exitCode: 1}}}]}"), settle, edit("image: coder:v2.30.0"),
			).expect(facts{"Fatal": "~DowngradeRefused"})},
		},
		"NeverReported": {
			reason: "So may one of which the provider has told nothing, until it does.",
			spec:   "image: coder:v2.30.0",
			steps: []step{
				after(anyUpgrade, settle, fault("Deployment/coder", podsStarting), edit("image: coder:v9.0.0"), settle, edit("image: coder:v2.30.0")).
					expect(facts{"Fatal": "~nothing is known of its pod", "pod " + image: "coder:v9.0.0"}),
				after(pod("{containerStatuses: [{name: coder, state: {waiting: {reason: ImagePullBackOff}}}]}")).
					expect(facts{"pod " + image: "coder:v2.30.0"}),
			},
		},
		"OtherTag": {
			reason: "A tag that is no version should get a warning, not a guess.",
			steps:  []step{after(anyUpgrade, settle, edit("image: registry:5000/coder:latest")).expect(facts{"Ready": "true", "Warnings says": "~is not a version"})},
		},
		"PinnedByWebhook": {
			reason: "An image that a webhook rewrites is no other version, and no reason to restart.",
			spec:   "image: coder:stable",
			steps: []step{after(func(c *cluster) {
				c.patch = func(o *object) {
					c.must(fieldpath.Pave(o.Object).SetValue("spec.template.spec."+image, "mirror.example.com:5000/coder:stable@sha256:0"))
				}
			}, settle, edit("")).expect(facts{
				"Ready": "true", "Upgrading": absent, "status.image": "coder:stable", "rollouts": "1",
			})},
		},
		"HandEditThatRan": {
			reason: "A version that was set by hand and rolled out has migrated the database.",
			spec:   "image: coder:v2.30.0",
			steps:  []step{after(settle, set("Deployment/coder", "spec.template.spec."+image, "coder:v9.0.0")).expect(facts{"Fatal": "~DowngradeRefused"})},
		},
		"HandEdit": {
			reason: "An image that was set by hand should be reverted, not pinned.",
			steps: []step{after(settle, set("Deployment/coder", "spec.template.spec."+image, "other:v9.0.0"), set("Deployment/coder", "metadata.generation", 9)).
				expect(facts{"pod " + image: workload.DefaultImage})},
		},
	})
}
