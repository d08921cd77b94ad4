package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/coderplane/coderplane/internal/names"
)

const (
	earlier, later = "coder:v2.30.0", "coder:v2.35.2"
	beforeUpgrade  = "{image: '" + earlier + "', " + backups + "}"
	databaseURL    = "env CODER_PG_CONNECTION_URL"
	onFirstCluster = "coder-db-app:uri"
	onRevertedData = "~coder-db-back-"
	keptClusters   = "status.database.keptClusters"
)

// nightly is the Cluster that going back to the Backup "nightly" makes, and nightlyID is its id.
var (
	nightly   = names.RevertedCluster("coder", "", "nightly")
	nightlyID = "Cluster/" + nightly
)

// upgraded brings the control plane to rest, upgrades it, and brings it to rest again.
func upgraded(c *cluster) {
	c.settle()
	set("xr", "spec.image", later)(c)
	c.settle()
}

// goBack makes the edit that `coderplane backup --go-back` prints.
func goBack(c *cluster) {
	for path, from := range map[string]string{
		"image":                            "upgradeBackup.image",
		"database.revertTo.backupRef.name": "upgradeBackup.name",
		"database.revertTo.fromCluster":    "clusterName",
	} {
		set("xr", "spec."+path, field(c.xr, "status.database."+from))(c)
	}
}

// goBackToNightly stores a Backup that says nothing of its data, as a scheduled one does, and names it in the spec.
func goBackToNightly(c *cluster) {
	c.put(`{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: nightly},
		spec: {method: plugin, cluster: {name: coder-db}}, status: {phase: completed, backupId: night}}`)
	set("xr", "spec.database.revertTo.backupRef.name", "nightly")(c)
}

func removeRevert(c *cluster) {
	unstructured.RemoveNestedField(c.xr.Object, "spec", "database", "revertTo")
}

// restoring keeps each Cluster as it is, so that a new one never comes up. restored ends that.
var restoring, restored = fault("Cluster", stalled), heal("Cluster")

func restorePod(name, status string) action {
	return put("{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", labels: {cnpg.io/cluster: " + nightly + "}}, status: " + status + "}")
}

func TestGoBack(t *testing.T) {
	const (
		published = "{image: '" + earlier + "', bootstrap: {}, expose: {ingress: {host: a.example.com}}, " + backups + "}"
		open      = `{"app.kubernetes.io/instance":"coder","app.kubernetes.io/name":"coder-control-plane"}`
		failedPod = "{phase: Failed, containerStatuses: [{name: full-recovery, state: {terminated: {exitCode: 1, message: no such backup}}}]}"
	)
	tell(t, controlPlane, map[string]story{
		"Steps": {
			reason: "Coder should serve until the backup is restored, tried and no build runs, and keep its routes and its data.",
			spec:   published,
			steps: []step{
				after(upgraded, restoring, goBack).expect(facts{
					"DatabaseReady": "False/Restoring", "status.phase": "Pending", "rollouts": "2", "count Cluster": "2", "deleted": "nothing",
					"status.database.clusterName": "coder-db", keptClusters: absent, "BackupReady": "True/Available",
					"Initialized": "True/Available", "status.operatorTokenSecretRef.name": "coder-operator",
				}),
				after(restored, func(c *cluster) { c.preflightPod = exits("no migration found") }).expect(facts{
					"DatabaseReady": "True/Switching", "WorkloadReady": "False/PreflightFailed", "rollouts": "2",
				}),
				after(func(c *cluster) { c.preflightPod, c.building = "", true }).expect(facts{
					"WorkloadReady": "False/WaitingForBuilds", databaseURL: onFirstCluster,
				}),
				after(pod("{phase: Running}"), func(c *cluster) { c.building = false }, fault("Deployment/coder", podsStarting)).expect(facts{
					databaseURL: onRevertedData, "pod " + image: earlier, "Deployment/coder spec.strategy.type": "Recreate",
					"Exposed": "True/Available", "OperatorAccess/coder": absent,
				}),
				after(remove("Pod/pod"), heal("Deployment/coder")).expect(facts{
					"Ready": "true", "rollouts": "3", "status.image": earlier, "status.database.copy": absent, "OperatorAccess/coder": "exists",
					keptClusters: `["coder-db"]`, "Warnings says": "~kubectl delete clusters.postgresql.cnpg.io/coder-db -n team",
					"present spec.bootstrap.recovery.recoveryTarget": `{"backupID":"id","targetImmediate":true}`,
					"schedule spec.cluster.name":                     onRevertedData, "BackupReady": "True/Available",
				}),
				after(remove("Cluster/coder-db")).expect(facts{"Ready": "true", "count Cluster": "1", keptClusters: absent, "rollouts": "3"}),
			},
		},
		"UndoneBeforeTheSwitch": {
			reason: "To call it off should restart nothing and drop no Cluster, and to ask again should go on from there.",
			spec:   published,
			steps: []step{
				after(upgraded, restoring, goBack, settle, removeRevert, set("xr", "spec.image", later), restored).expect(facts{
					"Ready": "true", "rollouts": "2", databaseURL: onFirstCluster, keptClusters: onRevertedData, "schedule spec.cluster.name": "coder-db",
				}),
				after(goBack).expect(facts{"Ready": "true", databaseURL: onRevertedData, "count Cluster": "2"}),
			},
		},
		"UndoneAfterTheSwitch": {
			reason: "No edit should move Coder to the data that it has left. The later image is an upgrade like any other.",
			spec:   beforeUpgrade,
			steps: []step{
				after(upgraded, goBack, settle, removeRevert).expect(facts{"Ready": "true", databaseURL: onRevertedData, "rollouts": "3"}),
				after(fault("Backup", "{phase: running}"), set("xr", "spec.image", later)).expect(facts{"Upgrading": "True/BackingUp"}),
				after(heal("Backup")).expect(facts{"Ready": "true", databaseURL: onRevertedData, "pod " + image: later}),
			},
		},
		"Twice": {
			reason: "A second going back should work, and the manifest of the first should then lose nothing.",
			spec:   beforeUpgrade,
			steps: []step{
				after(settle, goBackToNightly, upgraded, set("xr", "spec.image", "coder:v2.36.0"), settle, goBack).expect(facts{
					"Ready": "true", "count Cluster": "3", keptClusters: `["coder-db","` + nightly + `"]`, "pod " + image: later,
					"present metadata.annotations[coder.com/succession]": "2",
				}),
				after(removeRevert, goBackToNightly).expect(facts{"Fatal": "~spec.database.revertTo.fromCluster", "count Cluster": "3"}),
				after(func(c *cluster) {
					set("xr", "spec.database.revertTo.fromCluster", field(c.xr, "status.database.clusterName"))(c)
				}).expect(facts{"Ready": "true", "count Cluster": "4", "present spec.bootstrap.recovery.recoveryTarget.backupID": "night"}),
			},
		},
		"Retained": {
			reason: "Both Clusters should outlive the composite, and the next should run on the one that was in use.",
			spec:   beforeUpgrade,
			steps: []step{
				after(upgraded, goBack, settle, reapply(backups)).expect(facts{
					"Ready": "true", databaseURL: onRevertedData, "pod " + image: earlier, keptClusters: `["coder-db"]`,
				}),
				after(remove("Cluster/coder-db"), reapply(backups)).expect(facts{"Ready": "true", databaseURL: onRevertedData, "count Cluster": "1"}),
			},
		},
		"RetainedBeforeTheSwitch": {
			reason: "A Cluster that Coder was never switched to should not pass for the present one.",
			spec:   beforeUpgrade,
			steps: []step{after(upgraded, restoring, goBack, settle, restored, reapply(backups)).expect(facts{
				"Ready": "true", databaseURL: onFirstCluster, "pod " + image: later, "count Cluster": "2",
			})},
		},
		"ReappliedWithTheEdit": {
			reason: "A new composite has all to look up, which should fit in the calls that Crossplane allows one pass.",
			spec:   beforeUpgrade,
			steps: []step{
				after(settle, put(secret("env", "A", "a")), reapply("{envFrom: [{secretRef: {name: env}}], image: '"+earlier+"', "+backups+"}"), goBackToNightly).
					expect(facts{"Ready": "true", databaseURL: onRevertedData, keptClusters: `["coder-db"]`}),
				after(remove("Secret/env")).expect(facts{"status.database.clusterName": nightly, "count Cluster": "2"}),
				after(put(secret("env", "A", "a"))).expect(facts{"Ready": "true", databaseURL: onRevertedData}),
			},
		},
		"Fails": {
			reason: "A restore that fails should leave Coder serving and say why, and be tried anew once its Cluster is deleted.",
			spec:   beforeUpgrade,
			steps: []step{
				after(settle, restoring, goBackToNightly, restorePod("a", failedPod)).expect(facts{"DatabaseReady": "False/Restoring"}),
				after(restorePod("b", failedPod)).expect(facts{
					"DatabaseReady": "False/RestoreFailed", "DatabaseReady says": "~no such backup", "status.phase": "Degraded",
					"rollouts": "1", "Deployment/coder spec.replicas": "1",
				}),
				after(remove("Pod/a"), remove("Pod/b"), remove(nightlyID), restored).expect(facts{"Ready": "true", databaseURL: onRevertedData}),
			},
		},
		"WrongBackups": {
			reason: "A Backup that is missing, another's or of another PostgreSQL should cost nothing, and name the cure.",
			spec:   "{image: '" + earlier + "', database: {imageName: 'pg:17', backup: {objectStore: {destinationPath: 's3://b/p'}}}}",
			steps: []step{
				after(settle, goBackToNightly, remove("Backup/nightly")).expect(facts{
					"DatabaseReady says": `~Backup "nightly" can't be found`, "count Cluster": "1", "rollouts": "1", "deleted": "nothing",
				}),
				after(goBackToNightly, set("Backup/nightly", "spec.cluster.name", "prod-db")).expect(facts{"Fatal": "~isn't this control plane's"}),
				after(goBackToNightly, set("Backup/nightly", "status.majorVersion", 16)).expect(facts{"Fatal": "~spec.database.imageName"}),
				after(removeRevert).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
		"UnknownData": {
			reason: "A backup that doesn't say what wrote it should wait for a version, and be closed until it shows an owner.",
			spec:   "{bootstrap: {}, expose: {ingress: {host: a.example.com}}, " + backups + "}",
			steps: []step{
				after(settle, goBackToNightly).expect(facts{"WorkloadReady": "False/VersionUnknown", "Service/coder spec.selector": open, "rollouts": "1"}),
				after(set("xr", "spec.image", earlier), fault("Deployment/coder", podsStarting)).expect(facts{databaseURL: onRevertedData, "Exposed": "False/WaitingForOwner"}),
				after(heal("Deployment/coder")).expect(facts{"Ready": "true", "Service/coder spec.selector": open}),
			},
		},
		"WithoutPasswords": {
			reason: "The operator should be able to sign in, since the backup may be older than its token.",
			spec:   "{image: '" + earlier + "', bootstrap: {}, extraEnv: [{name: CODER_DISABLE_PASSWORD_AUTH, value: 'true'}], " + backups + "}",
			steps: []step{
				after(upgraded, goBack, fault("Deployment/coder", podsStarting)).expect(facts{databaseURL: onRevertedData, "env CODER_DISABLE_PASSWORD_AUTH": "false"}),
				after(heal("Deployment/coder")).expect(facts{"Ready": "true", "env CODER_DISABLE_PASSWORD_AUTH": "true"}),
			},
		},
		"Postgres": {
			reason: "The backup before a major upgrade should be gone back to, though the plugin has deleted its Backup.",
			spec:   "database: {imageName: 'pg:16', backup: {objectStore: {destinationPath: 's3://b/p'}}}",
			steps: []step{
				after(settle, set("xr", "spec.database.imageName", "pg:17"), settle, pruneBackups, goBack).expect(facts{"Fatal": "~written by PostgreSQL 16"}),
				after(set("xr", "spec.database.imageName", "pg:16")).expect(facts{
					"Ready": "true", "present spec.imageName": "pg:16", "Cluster/coder-db spec.imageName": "pg:17",
				}),
			},
		},
		"Snapshots": {
			reason: "A snapshot should be restored into a volume as large as the present one, behind a NetworkPolicy of its own.",
			spec:   "{image: '" + earlier + "', networkPolicy: {enabled: true}, database: {storage: {size: 20Gi}, backup: {volumeSnapshot: {}}}}",
			steps: []step{
				after(upgraded, edit("{networkPolicy: {enabled: true}, database: {backup: {volumeSnapshot: {}}}}"), goBack).expect(facts{
					"Ready": "true", "present spec.bootstrap.recovery.backup.name": "~coder-db-before-", "present spec.storage.size": "20Gi",
					"count NetworkPolicy": "2",
				}),
				after(remove("Cluster/coder-db")).expect(facts{"NetworkPolicy/coder-db": absent, "count NetworkPolicy": "1"}),
			},
		},
		"BackupsTurnedOff": {
			reason: "The store should stay for the Clusters that name it, and the operator's credentials should outlive either.",
			spec:   published,
			steps: []step{after(upgraded, goBack, settle, edit("bootstrap: {}")).expect(facts{
				"Ready": "true", "ObjectStore/coder-db": "exists", "OperatorAccess/coder spec.forProvider.secretOwner": absent,
			})},
		},
		"PresentClusterIsGone": {
			reason: "The edit should also work for someone who has deleted the Cluster first.",
			spec:   beforeUpgrade,
			steps: []step{after(upgraded, remove("Cluster/coder-db"), settle, goBack).expect(facts{
				"Ready": "true", databaseURL: onRevertedData, "count Cluster": "1", "status.database.copy": absent,
			})},
		},
		"RevertedClusterVanishes": {
			reason: "Coder should never fall back on the data that it has left, even with a confirmation.",
			spec:   beforeUpgrade,
			steps: []step{
				after(settle, goBackToNightly, settle, removeRevert, remove(nightlyID)).expect(facts{"DatabaseReady": "False/DatabaseVanished", "count Cluster": "1"}),
				after(confirm).expect(facts{"Ready": "true", databaseURL: nightly + "-app:uri"}),
				after(reapply(backups)).expect(facts{databaseURL: nightly + "-app:uri"}),
			},
		},
		"KeptClusterIsDeleted": {
			reason: "A kept Cluster should not be applied while a person deletes it, nor be deleted again if they keep its volumes.",
			spec:   beforeUpgrade,
			steps: []step{
				after(upgraded, goBack, settle, set("Cluster/coder-db", "metadata.deletionTimestamp", "2026-01-01T00:00:00Z"),
					set("Cluster/coder-db", "metadata.finalizers", []any{"orphan"}), pass).expect(facts{"Cluster/coder-db": "exists"}),
				after(set("Cluster/coder-db", "metadata.deletionTimestamp", "2026-01-01T00:00:00Z")).expect(facts{"Cluster/coder-db": absent, "Ready": "true"}),
			},
		},
		"RestoredEarlier": {
			reason: "A control plane that a recovery has filled should go back with that field in place, and a copy stay one.",
			spec:   "{image: '" + earlier + "', database: {backup: {volumeSnapshot: {}}, recovery: {backupRef: {name: b}}}}",
			steps: []step{
				after(upgraded, goBack).expect(facts{"Ready": "true", databaseURL: onRevertedData, "status.database.copy": "true"}),
				after(set("xr", "spec.database.recovery.promote", true)).expect(facts{"Ready": "true", "status.database.copy": absent}),
			},
		},
		"Clone": {
			reason: "A clone should be made from the data that its original runs on, and outlast that going back again.",
			spec:   "database: {recovery: {controlPlaneRef: {name: prod}}}",
			steps: []step{
				after(revertedOriginal("a", 1), revertedOriginal("abandoned", 0)).expect(facts{
					"Ready": "true", "Cluster/coder-db spec.externalClusters[0].connectionParameters.host": names.RevertedCluster("prod", "", "a") + "-rw",
				}),
				after(revertedOriginal("b", 2)).expect(facts{"Ready": "true"}),
			},
		},
	})
}

// revertedOriginal stores a Cluster that the control plane "prod" has got by going back to a Backup.
func revertedOriginal(backup string, succession int) action {
	return put(fmt.Sprintf(`{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: %s, labels: {app.kubernetes.io/instance: prod},
		annotations: {coder.com/succession: '%d', coder.com/last-image: %q}}, status: {readyInstances: 1, conditions: [{type: Ready, status: 'True'}]}}`,
		names.RevertedCluster("prod", "", backup), succession, earlier))
}

// TestGoBackFolders deletes the restored Cluster before the switch, so that it is made twice under one name.
func TestGoBackFolders(t *testing.T) {
	const path = " spec.plugins[0].parameters.serverName"
	c := newCluster(t, controlPlane, "coder", beforeUpgrade)
	var folders []string
	for _, do := range []action{settle, restoring, goBackToNightly, settle} {
		do(c)
	}
	folders = append(folders, c.ask("Cluster/coder-db"+path), c.ask(nightlyID+path))
	for _, do := range []action{remove(nightlyID), restored, settle} {
		do(c)
	}
	folders = append(folders, c.ask(nightlyID+path))

	slices.Sort(folders)
	if distinct := slices.Compact(slices.Clone(folders)); len(distinct) != 3 || !strings.HasPrefix(folders[0], "coder-db-") {
		t.Errorf("Each of three Clusters should archive to a folder of its own, and they have %q.", folders)
	}
}

// TestGoBackInterrupted lets one pass of going back apply only a part of its work, for each pass and each part. The end
// must be the same, and the Cluster that is left must be as it was.
func TestGoBackInterrupted(t *testing.T) {
	const passes = 9
	want := facts{"Ready": "true", databaseURL: onRevertedData, "pod " + image: earlier, "rollouts": "3", keptClusters: `["coder-db"]`, "count Cluster": "2"}
	for _, lost := range []string{"status", "Cluster", "Deployment"} {
		for crash := range passes {
			t.Run(fmt.Sprint(lost, "/", crash), func(t *testing.T) {
				t.Parallel()
				c := newCluster(t, controlPlane, "coder", "{image: '"+earlier+"', bootstrap: {}, "+backups+"}")
				upgraded(c)
				left := c.ask("Cluster/coder-db spec") + c.ask("Cluster/coder-db metadata.annotations")
				goBack(c)
				for range crash {
					c.pass()
					c.runControllers()
				}

				status := c.xr.DeepCopy().Object["status"]
				c.refused[lost] = true
				c.pass()
				clear(c.refused)
				c.xr.Object["status"] = status
				c.settle()

				if diff := cmp.Diff(want, c.answers(want)); diff != "" {
					t.Errorf("-want, +got:\n%s", diff)
				}
				if diff := cmp.Diff(left, c.ask("Cluster/coder-db spec")+c.ask("Cluster/coder-db metadata.annotations")); diff != "" {
					t.Errorf("The Cluster that is left has changed: -before, +after:\n%s", diff)
				}
			})
		}
	}
}
