package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDatabaseEdits(t *testing.T) {
	const (
		image       = "Cluster/coder-db spec.imageName"
		parameters  = "Cluster/coder-db spec.postgresql.parameters"
		plugins     = "Cluster/coder-db spec.plugins"
		generation  = "Cluster/coder-db metadata.generation"
		ready, says = "DatabaseReady", "DatabaseReady says"

		start       = "database: {imageName: 'postgres:16'}"
		typo        = "database: {imageName: 'postgre:16'}"
		connections = "database: {parameters: {max_connections: '200'}}"
		tooFew      = "database: {parameters: {max_connections: '3'}}"
		backup      = "database: {backup: {objectStore: {destinationPath: 's3://b/p', credentialsSecretRef: {name: s3}}}}"

		unpullable = "{containerStatuses: [{name: postgres, state: {waiting: {reason: ErrImagePull, message: not found}}}]}"
		noRoom     = "{conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: 1 Insufficient memory}]}"
		serving    = "{conditions: [{type: Ready, status: 'True'}]}"
		hung       = "{containerStatuses: [{name: postgres, started: true, state: {running: {}}}]}"
	)
	trialPod := func(status string) action { return func(c *cluster) { c.trialPod = status } }
	crashes := func(log string) action {
		return trialPod(fmt.Sprintf("{containerStatuses: [{name: postgres, restartCount: 1, started: true, state: {running: {}}, lastState: {terminated: {exitCode: 1, message: %q}}}]}", log))
	}
	instance := func(status string) action {
		return put("{apiVersion: v1, kind: Pod, metadata: {name: coder-db-1, labels: {cnpg.io/cluster: coder-db, cnpg.io/podRole: instance}}, status: " + status + "}")
	}
	archiving := func(status, message string) action {
		return fault(trialCluster, "{conditions: [{type: ContinuousArchiving, status: '"+status+"', message: "+message+"}]}")
	}
	forget := func(c *cluster) { c.phases = nil }
	// held is an edit that never reaches the Cluster, and whose undoing leaves no trace.
	held := func(reason, spec, quoted string, faults ...action) story {
		return story{reason: reason, spec: start, steps: []step{
			after(settle, forget),
			after(append(faults, edit(spec))...).expect(facts{
				generation: "1", ready: "False/PreflightFailed", says: "~" + quoted, "Ready": "false", "status.phase": "Degraded",
			}),
			after(edit(start)).expect(facts{
				generation: "1", "Ready": "true", "rollouts": "1", "count Trial": "0", "count TrialCluster": "0", "count Timer": "0",
			}),
		}}
	}

	tell(t, controlPlane, map[string]story{
		"Image": held("An image that can't be pulled should be quoted.", typo, "not found. Correct spec.database.imageName", trialPod(unpullable)),
		"Parameter": held("PostgreSQL's own error should be quoted, without its time.", tooFew, "with it: too few. Correct",
			crashes("2026-01-01 00:00:00 UTC [1] FATAL:  too few\n2026-01-01 00:00:00 UTC [1] LOG:  database system is shut down\n")),
		"Request": held("Lack of room should stop an edit that asks for more.", "database: {resources: {requests: {memory: 1Ti}}}",
			"Insufficient memory", trialPod(noRoom)),
		"Placement": held("And one that moves the instance.", "database: {nodeSelector: {a: b}}", "Insufficient memory", trialPod(noRoom)),
		"Hangs": held("A trial with no result should end as a failure.", typo, "no result after 300 seconds",
			fault(trial, "{conditions: [{type: Progressing, status: 'False'}]}")),
		"Forbidden":   held("A trial that the cluster forbids should not be asked for again.", typo, "it is forbidden", forbid(trial)),
		"Store":       held("A store that refuses should never get the log.", backup, "exit status 4", archiving("False", "exit status 4")),
		"StoreIsDeaf": held("Nor should one that never answers.", backup, "no result after", fault(trialCluster, "{phase: Cluster in healthy state}")),
		"StoreUnseen": held("While no pod is reported, a store's trial should not pass for one that got no pod.", backup,
			"no result after", fault(trialCluster, "{phase: Setting up primary}")),
		"StoreHasNoPod": {
			reason: "A full quota, which leaves a store's trial without a pod, should not stop backups from being added.",
			spec:   start,
			steps: []step{after(settle, instance(serving), fault(trialCluster, "{phase: Setting up primary}"), edit(backup)).
				expect(facts{plugins: "~barman"})},
		},
		"ClusterSaysNo": held("Settings that CloudNativePG refuses should be taken back.", connections, "it is forbidden", forbid("Cluster")),
		"RefusalStays": {
			reason: "Crossplane raises the generation when it drops the refused object, which should start no other try.",
			spec:   start,
			steps: []step{
				after(settle, forbid(trial), edit(typo), settle, forbid(""), edit(typo)).expect(facts{image: "postgres:16", says: "~it is forbidden"}),
				after(annotate("coder.com/retry-rollout", "again")).expect(facts{image: "postgre:16"}),
			},
		},
		"Good": {
			reason: "A good edit should be tried, then applied, and be Ready only once it can be in effect.",
			spec:   start,
			steps: []step{
				after(fault(trial, stalled)).expect(facts{"Ready": "true", "count Trial": "0", "count Timer": "0"}),
				after(forget, edit(connections)).expect(facts{
					parameters: absent, ready: "False/Preflight", "Trial spec.template.spec.containers[0].image": "postgres:16",
					"Trial spec.template.spec.containers[0].args[1]": "max_connections=200",
				}),
				after(fault(timer, stalled), heal(trial)).expect(facts{parameters: "~200", ready: "False/RollingOut", "count Trial": "0"}),
				after(heal(timer), fault("Cluster", "{phase: Primary instance is being restarted in-place, readyInstances: 1, "+
					"currentPrimary: a, instancesStatus: {healthy: [a]}}"), pass).expect(facts{ready: "False/RollingOut"}),
				after(heal("Cluster")).expect(facts{"phases": "Pending Ready", "count Timer": "0", "rollouts": "1"}),
			},
		},
		"GoodStore": {
			reason: "A store should be tried in a folder of its own, and pass by itself once its Secret is corrected.",
			spec:   start,
			steps: []step{
				after(settle, archiving("False", "denied"), edit(backup)).expect(facts{
					plugins: absent, "ObjectStore/coder-db": absent, "count Trial": "0",
					"TrialCluster spec.plugins[0].parameters.serverName": "~coder-db-trial-",
				}),
				after(heal(trialCluster), fault(timer, stalled)).expect(facts{plugins: "~barman", "Ready": "false", "count ObjectStore": "1"}),
				after(heal(timer)).expect(facts{"Ready": "true", "BackupReady": "True/Available"}),
				after(archiving("False", "denied"), edit(start)).expect(facts{plugins: absent, "Ready": "true"}),
			},
		},
		"CloudIdentity": {
			reason: "A store that only the instances' identity can reach should not wait for a trial that can't pass.",
			spec:   start,
			steps: []step{after(settle, archiving("False", "denied"), edit("database: {backup: {objectStore: {destinationPath: 's3://b/p'}}}")).
				expect(facts{plugins: "~barman", "Ready": "true"})},
		},
		"NoRoom": {
			reason: "Lack of room should not stop an edit that asks for no more.",
			spec:   start,
			steps: []step{after(settle, trialPod(noRoom), fault(timer, stalled), edit(connections)).expect(facts{
				parameters: "~200", "Warnings says": "~no room to try: 1 Insufficient memory",
			})},
		},
		"Blip": {
			reason: "Neither an outage nor the loss of Coder's Deployment should let a failed edit through.",
			spec:   start,
			steps: []step{after(settle, trialPod(unpullable), edit(typo), settle, remove("Deployment/coder"), settle, fault("Cluster", databaseDown)).
				expect(facts{image: "postgres:16"})},
		},
		"Suspends": {
			reason: "A failed edit should not hold up a suspension.",
			spec:   start,
			steps: []step{after(settle, trialPod(unpullable), edit("{suspended: true, "+typo+"}")).expect(facts{
				image: "postgres:16", "Cluster/coder-db metadata.annotations[cnpg.io/hibernation]": "on",
			})},
		},
		"Policy": {
			reason: "A trial should run no image that the policy refuses.",
			spec:   "{}",
			steps: []step{after(settle, policy("{imagePrefixes: [ghcr.io/]}"), fault(trial, stalled), edit(typo)).
				expect(facts{"Fatal": "~spec.database.imageName", "count Trial": "0"})},
		},
		"EarlierRelease": {
			reason: "A Cluster that remembers no settings should get no trial and no restart.",
			spec:   connections,
			steps: []step{after(settle, forget, fault(trial, stalled), fault(timer, stalled),
				set("Cluster/coder-db", "metadata.annotations[coder.com/edits]", "")).
				expect(facts{generation: "1", "phases": "Ready"})},
		},
		"UpgradeWaits": {
			reason: "An upgrade should wait for the backup that comes with it.",
			spec:   "{image: 'coder:v2.30.0'}",
			steps: []step{
				after(settle, fault(trialCluster, stalled), fault(timer, stalled), annotate("coder.com/confirm-upgrade", "v2.31.0"),
					edit("{image: 'coder:v2.31.0', "+backup+"}")).expect(facts{"pod containers[0].image": "coder:v2.30.0"}),
				after(heal(trialCluster), heal(timer)).expect(facts{"pod containers[0].image": "coder:v2.31.0", "status.database.upgradeBackup.image": "coder:v2.30.0"}),
			},
		},
		"ImageSlipsThrough": {
			reason: "Removing an image that never served should bring back the last that did, with no trial, in a new pod.",
			spec:   start,
			steps: []step{
				after(settle, instance(serving), fault(timer, stalled), edit(typo), settle, remove("Pod/coder-db-1"), instance(unpullable),
					fault("Cluster", databaseDown), heal(timer)).expect(facts{image: "postgre:16", "count Job": "0"}),
				after(fault(trial, stalled), fault(timer, stalled), edit("{}")).expect(facts{
					image: "postgres:16", "job spec.template.spec.containers[0].env[1].value": "coder-db-1",
				}),
				after(remove("Pod/coder-db-1"), instance(hung), heal(timer)).expect(facts{"count Job": "0"}),
				after(instance(serving), heal("Cluster")).expect(facts{image: "postgres:16", "Ready": "true"}),
			},
		},
		"ReportedLate": {
			reason: "A stuck instance should be replaced even if the provider was down when the edit was undone.",
			spec:   start,
			steps: []step{
				after(settle, fault(timer, stalled), edit(typo), settle, fault("Cluster", databaseDown), heal(timer), settle, edit(start)).
					expect(facts{image: "postgres:16", "count Job": "0"}),
				after(instance(unpullable)).expect(facts{"job spec.template.spec.containers[0].env[1].value": "coder-db-1"}),
			},
		},
		"ParameterSlipsThrough": {
			reason: "An instance that hangs should be replaced after the edit is undone, and one that serves never.",
			spec:   start,
			steps: []step{
				after(settle, instance(serving), edit(connections)).expect(facts{"Ready": "true", "deleted": "~-restart-", "count Job": "0"}),
				after(instance(hung), fault("Cluster", databaseDown)).expect(facts{"count Job": "0"}),
				after(fault(timer, stalled), edit(start)).expect(facts{parameters: absent, "count Job": "0"}),
				after(heal(timer), func(c *cluster) {
					c.runControllers()
					before := len(c.named("RoleBinding"))
					c.pass()
					if len(c.named("RoleBinding")) != before {
						c.t.Error("the RoleBinding comes with its Role, and may be refused")
					}
				}).expect(facts{"count Job": "1", says: `~Pod "coder-db-1" is stuck`}),
			},
		},
		"MajorVersionCalledOff": {
			reason: "A major version that has waited for its backup should never come once the spec names another.",
			spec:   "database: {imageName: 'postgres:16', backup: {volumeSnapshot: {}}}",
			steps: []step{
				after(settle, fault("Backup", stalled), set("xr", "spec.database.imageName", "postgres:17"), set("xr", "spec.database.parameters.transaction_timeout", "1s")).
					expect(facts{image: "postgres:16", parameters: absent, ready: "False/BackingUp", "count Trial": "0"}),
				after(fault(trial, stalled), set("xr", "spec.database.imageName", "postgres:16.9"), settle, heal("Backup")).expect(facts{image: "postgres:16"}),
				after(heal(trial), set("xr", "spec.database.imageName", "postgres:17")).expect(facts{image: "postgres:17", parameters: "~transaction_timeout", "Ready": "true"}),
			},
		},
		"Anyway": {
			reason: "A person should be able to overrule a trial, as to give memory back where there is no room for two.",
			spec:   start,
			steps: []step{
				after(settle, trialPod(noRoom), edit("database: {priorityClassName: high, resources: {requests: {memory: 4Gi}}}")).
					expect(facts{generation: "1", "Trial spec.template.spec": "~4Gi"}),
				after(func(c *cluster) {
					if strings.Contains(c.ask("Trial spec.template.spec"), "high") {
						c.t.Error("the trial has a priority, with which it could evict the database")
					}
				}, confirm).expect(facts{"Cluster/coder-db spec.resources.requests.memory": "4Gi", "Ready": "true"}),
			},
		},
		"SlowRestart": {
			reason: "An instance that takes its time over a good edit should be left alone.",
			spec:   start,
			steps: []step{after(settle, instance(serving), fault(timer, stalled), edit(connections), settle, instance(hung), fault("Cluster", databaseDown), heal(timer)).
				expect(facts{"count Job": "0", parameters: "~200"})},
		},
		"ImageThatServed": {
			reason: "Removing an image that has served should change nothing.",
			spec:   start,
			steps: []step{after(settle, edit("database: {imageName: 'postgres:16.2'}"), settle, fault(trial, stalled), fault(timer, stalled), edit("{}")).
				expect(facts{image: "postgres:16.2", "Ready": "true"})},
		},
	})
}
