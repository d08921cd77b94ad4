package main

import "testing"

func TestRehearsal(t *testing.T) {
	const typo = `parsing flags ([server --bogus]) for "coder server": unknown flag: --bogus`
	failing := []action{settle, tries(exits(typo))}
	after := func(first []action, more ...action) step {
		return after(append(first[:len(first):len(first)], more...)...)
	}
	tell(t, controlPlane, map[string]story{
		"Mistake": {
			reason: "The old pod should serve while the new one fails. An undo should restart nothing, and a correction should roll out.",
			steps: []step{
				after(failing, upgrade("extraArgs: [--bogus]")).expect(facts{
					"Ready": "false", "WorkloadReady": "False/PreflightFailed", "WorkloadReady says": "~: unknown flag: --bogus.", "rollouts": "1",
					"status.phase": "Degraded", "status.readyReplicas": "1", "preflight metadata.labels[app.kubernetes.io/name]": "coder-control-plane-preflight",
				}),
				after(nil, edit("")).expect(facts{"Ready": "true", "rollouts": "1", "count Preflight": "0"}),
				after(nil, upgrade("extraArgs: [--bogus]"), settle, tries(""), upgrade(verbose), crashes).expect(facts{"rollouts": "2", strategy: "Recreate"}),
				after(nil, heal("Deployment/coder")).expect(facts{"Ready": "true", "rollouts": "2", "count Preflight": "0", strategy: "RollingUpdate"}),
			},
		},
		"NeverTheRealDatabase": {
			reason: "No source of the URL should reach the preflight.",
			spec:   "{image: 'coder:v2.35.2', extraArgs: [--postgres-url, 'postgres://a/b'], extraEnv: [{name: CODER_PG_CONNECTION_URL, value: 'postgres://c/d'}]}",
			steps: []step{after(failing, annotate("coder.com/confirm-upgrade", "v9.0.0"), set("xr", "spec.image", "coder:v9.0.0")).expect(facts{
				"preflight spec.containers[0].args":        `~["server","--postgres-url=postgres:///postgres?host=/rehearsal/shared`,
				"preflight spec.containers[0].env":         `~{"name":"CODER_PG_CONNECTION_URL","value":"postgres:///postgres?host=/rehearsal/shared`,
				"preflight spec.initContainers[2].envFrom": `~"name":"coder-preflight-`,
			})},
		},
		"BeforeTheBackup": {
			reason: "A new version should be tried before its backup is taken.",
			spec:   "database: {backup: {volumeSnapshot: {}}}",
			steps: []step{
				after(failing, set("xr", "spec.image", "coder:v9.0.0")).expect(facts{"count Backup": "1", "Upgrading": "True/PreflightFailed"}),
				after(nil, tries(""), fault("Backup", stalled)).expect(facts{"count Backup": "2", "Upgrading": "True/BackingUp", "count Preflight": "0", "rollouts": "1"}),
				after(nil, heal("Backup")).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"WhileDown": {
			reason: "A migration should be rehearsed even if Coder is down, or is suspended when the version changes.",
			steps: []step{
				after(failing, fault("Deployment/coder", podsStarting), upgrade("")).expect(facts{"rollouts": "1", "Upgrading": "True/PreflightFailed"}),
				after(nil, heal("Deployment/coder"), upgrade("suspended: true")).expect(facts{"rollouts": "1", "count Preflight": "0"}),
				after(nil, upgrade("")).expect(facts{"rollouts": "1", "Upgrading": "True/PreflightFailed", "status.readyReplicas": "1"}),
				after(nil, tries("")).expect(facts{"rollouts": "2", "Ready": "true"}),
			},
		},
		"Correction": {
			reason: "Once the old version has stopped, a correction of the new pod should wait for nothing.",
			steps: []step{
				after([]action{settle}, upgrade(""), crashes, tries(exits("no")), upgrade(verbose)).expect(facts{"rollouts": "3", "count Preflight": "0"}),
			},
		},
		"Progress": {
			reason: "Each step should show, and at the end the downtime to expect.",
			spec:   "{" + oneAdmin + "}",
			steps: []step{
				after([]action{settle}, tries("{}"), upgrade(oneAdmin)).expect(facts{
					"Upgrading": "True/Preflight", "Upgrading says": "~waiting for its pod", "status.phase": "Pending",
					"preflight spec.initContainers[2].env": `~"name":"OPERATOR_TOKEN"`,
				}),
				after(nil, tries("{initContainerStatuses: [{name: rehearsal-copy, state: {running: {}}}]}")).expect(facts{"Upgrading says": "~copying the database"}),
				after(nil, tries("{phase: Running}")).expect(facts{"Upgrading says": "~migrating the copy"}),
				after(nil, tries(""), building(true)).expect(facts{"Upgrading": "True/WaitingForBuilds", "Upgrading says": "~migration took 1.5s"}),
				after(nil, building(false)).expect(facts{
					"Ready": "true", "status.lastRehearsal": `{"copiedData":true,"image":"coder:v9.0.0","migrationMilliseconds":1500}`,
				}),
			},
		},
		"Manual": {
			reason: "A person should pick the hour, after the rehearsal and before the backup, and it should not run again.",
			spec:   "{rollout: {approval: Manual}, database: {backup: {volumeSnapshot: {}}}}",
			steps: []step{
				after([]action{settle}, set("xr", "spec.image", "coder:v9.0.0")).expect(facts{
					"Upgrading": "True/AwaitingApproval", "Upgrading says": "~coder.com/confirm-upgrade=v9.0.0. On a copy of the data the migration took 1.5s",
					"status.phase": "Pending", "count Backup": "1", "count Preflight": "0", "rollouts": "1",
				}),
				after(nil, tries(exits("no")), annotate("coder.com/confirm-upgrade", "v8.0.0"), set("xr", "spec.rollout.buildWaitSeconds", 0)).
					expect(facts{"Upgrading": "True/AwaitingApproval"}),
				after(nil, annotate("coder.com/confirm-upgrade", "v9.0.0")).expect(facts{"Ready": "true", "count Backup": "2", "rollouts": "2"}),
			},
		},
		"NoCopy": {
			reason: "An upgrade should wait where no copy can be made, and without one should still be tried.",
			steps: []step{
				after([]action{settle}, tries(copyFails("1")), upgrade("")).expect(facts{
					"WorkloadReady says": "~permission denied. Correct that, perhaps in spec.rollout.rehearsal. To go on without a copy, set spec.rollout.rehearsal.copyData to false.",
					"status.phase":       "Degraded", "rollouts": "1",
				}),
				after(nil, tries(exits("no")), upgrade("rollout: {rehearsal: {copyData: false}}")).expect(facts{
					"rollouts": "1", "preflight spec.initContainers[2]": absent, "preflight spec.volumes": `~{"emptyDir":{},"name":"rehearsal-data"}`,
				}),
				after(nil, tries("")).expect(facts{"Ready": "true", "status.lastRehearsal.copiedData": "false"}),
			},
		},
		"Abandoned": {
			reason: "A copy that fails for good should go, and leave its error.",
			steps: []step{
				after([]action{settle}, tries(copyFails("8")), upgrade("")).expect(facts{
					"WorkloadReady says": "~permission denied", "count Preflight": "0", "rollouts": "1",
				}),
				after(nil, tries("")).expect(facts{"WorkloadReady says": "~To try again", "rollouts": "1"}),
				after(nil, set("xr", "metadata.annotations[coder.com/retry-rollout]", "1")).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"Isolated": {
			reason: "The database's NetworkPolicy should let the rehearsal in, and only while there is one.",
			spec:   "networkPolicy: {enabled: true}",
			steps: []step{
				after(failing, upgrade("networkPolicy: {enabled: true}")).expect(facts{
					"NetworkPolicy/coder-db spec.ingress[0].from[3].podSelector": `~"coder.com/deployment":"coder-preflight-`,
				}),
				after(nil, tries("")).expect(facts{"Ready": "true", "NetworkPolicy/coder-db spec.ingress[0].from[3].podSelector": absent}),
			},
		},
		"Evicted": {
			reason: "An edit that has failed should not go on because its preflight has lost its pod.",
			steps: []step{after(failing, upgrade("extraArgs: [--bogus]"), settle, tries(unscheduled("1 Insufficient cpu."))).
				expect(facts{"WorkloadReady says": "~no room", "rollouts": "1"})},
		},
		"CorrectedSecret": {
			reason: "An error that has an earlier value in it should not be quoted again.",
			spec:   "{restartOnSecretChange: false, envFrom: [{secretRef: {name: s}}]}",
			steps: []step{
				after([]action{put(secret("s", "A", canary)), settle}, tries(exits("error: cannot parse "+canary)),
					upgrade("restartOnSecretChange: false, envFrom: [{secretRef: {name: s}}]")).expect(facts{"WorkloadReady says": "~cannot parse [secret]"}),
				after(nil, tries(""), put(secret("s", "A", "1"))).expect(facts{"Ready": "true"}),
			},
		},
		"Move": {
			reason: "The way in should close only when the old pods leave their database.",
			spec:   "{image: 'coder:v2.35.2', service: {type: NodePort}, " + oneAdmin + "}",
			steps: []step{
				after(failing, ownDatabase, set("xr", "spec.database.external.urlSecretRef.name", "db"), settle, confirm).expect(facts{
					"WorkloadReady": "False/PreflightFailed", "Service/coder spec.selector": `~"coder-control-plane"}`, "deleted": "nothing",
				}),
				after(nil, tries(""), fault(operator, stalled)).expect(facts{"rollouts": "2", "Service/coder spec.selector": "~waiting-for-owner"}),
				after(nil, heal(operator)).expect(facts{"Ready": "true"}),
			},
		},
		"SomeoneElsesServiceAccount": {
			reason: "No pod should run as it, not even for a trial.",
			steps: []step{after(failing, put("{apiVersion: v1, kind: ServiceAccount, metadata: {name: theirs}}"), upgrade("serviceAccount: {name: theirs}")).
				expect(facts{"WorkloadReady": "False/NameTaken", "count Preflight": "0", "rollouts": "1"})},
		},
		"NotNeeded": {
			reason: "Recreate at the same version has no trial, and a user may do without one.",
			steps: []step{
				after(failing, edit("{rollout: {strategy: Recreate}, "+verbose+"}")).expect(facts{"rollouts": "2", strategy: "Recreate", "Ready": "true"}),
				after(nil, upgrade("rollout: {preflight: false}")).expect(facts{"rollouts": "3", "Ready": "true"}),
			},
		},
		"NoRoom": {
			reason: "Lack of room should keep the old version, and offer a way on only for a pod that would fit in its place.",
			steps: []step{
				after([]action{settle}, tries(unscheduled("1 Insufficient cpu.")), upgrade("resources: {requests: {cpu: 64}}")).
					expect(facts{"WorkloadReady says": "~Insufficient cpu. Correct that, or undo the edit.", "rollouts": "1"}),
				after(nil, upgrade(verbose)).expect(facts{"WorkloadReady says": "~set spec.rollout.preflight to false", "rollouts": "1"}),
			},
		},
		"DeploymentForbidden": {
			reason: "A policy that forbids the preflight's Deployment should be quoted, and be asked again only on request.",
			steps: []step{
				after([]action{settle}, forbid(preflight), upgrade("")).expect(facts{"WorkloadReady": "False/PreflightFailed", "WorkloadReady says": "~it is forbidden", "rollouts": "1"}),
				after(nil, forbid("")).expect(facts{"rollouts": "1"}),
				after(nil, set("xr", "metadata.annotations[coder.com/retry-rollout]", "1")).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"WebhookDown": {
			reason: "An error that passes should need no annotation.",
			steps: []step{
				after([]action{settle}, webhookDown(preflight), upgrade("")).expect(facts{"Ready": "false", "status.applyError": "~failed calling webhook", "rollouts": "1"}),
				after(nil, forbid("")).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"DeploymentInvalid": {
			reason: "So should one that calls it invalid, though Crossplane keeps the message to its events.",
			steps:  []step{after([]action{settle}, refuse(preflight), upgrade("")).expect(facts{"WorkloadReady": "False/PreflightFailed", "rollouts": "1"})},
		},
		"SameErrorAgain": {
			reason: "Another port in the same error should cost no write.",
			steps: []step{after([]action{settle}, tries(exits("dial :1001")), upgrade(""), settle, tries(exits("dial :2002"))).
				expect(facts{"WorkloadReady says": "~dial :1001"})},
		},
	})
}

// copyFails is the status of a rehearsal's pod that may not read the database, after some restarts.
func copyFails(restarts string) string {
	return "{initContainerStatuses: [{name: rehearsal-copy, restartCount: " + restarts +
		", lastState: {terminated: {exitCode: 1, message: 'error: permission denied'}}}]}"
}

func webhookDown(name string) action {
	return func(c *cluster) {
		c.forbidden = name
		c.forbiddenMessage = `failed calling webhook "a": no endpoints available`
	}
}
