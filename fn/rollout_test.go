package main

import (
	"fmt"
	"testing"
)

const (
	verbose = "extraArgs: [--verbose]"
	args    = "pod containers[0].args"
)

// tries gives each preflight a pod with a status, or one that passes for "".
func tries(status string) action { return func(c *cluster) { c.preflightPod = status } }

func building(busy bool) action { return func(c *cluster) { c.building = busy } }

// crashes lets the edit roll out, to a pod that has yet to start.
func crashes(c *cluster) {
	before := c.rollouts
	for range maxPasses {
		c.pass()
		if c.rollouts > before {
			fault("Deployment/coder", podsStarting)(c)
			c.runControllers()
			return
		}
		if c.ready {
			break
		}
		c.runControllers()
	}
	c.t.Fatal("the edit rolls nothing")
}

func unscheduled(message string) string {
	return "{conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: '" + message + "'}]}"
}

// upgrade asks for another version and more fields, and confirms that.
func upgrade(fields string) action {
	return func(c *cluster) {
		edit("{image: 'coder:v9.0.0', " + fields + "}")(c)
		set("xr", "metadata.annotations[coder.com/confirm-upgrade]", "v9.0.0")(c)
	}
}

// successorFails lets the edit roll out, to a pod that isn't ready beside the old one.
func successorFails(c *cluster) {
	crashes(c)
	fault("Deployment/coder", "{observedGeneration: $generation, replicas: 2, updatedReplicas: 1, readyReplicas: 1}")(c)
	c.runControllers()
}

const (
	strategy = "Deployment/coder spec.strategy.type"
	preStop  = "pod containers[0].lifecycle.preStop"
	deadline = "Deployment/coder spec.progressDeadlineSeconds"
)

func TestRollingUpdate(t *testing.T) {
	const wrongUser = `error: connect to postgres: role "nobody" does not exist`
	tell(t, controlPlane, map[string]story{
		"GoodEdit": {
			reason: "An edit should roll at once, even during a build, and the old pod should drain.",
			spec:   oneAdmin,
			steps: []step{
				after().expect(facts{strategy: "RollingUpdate", preStop: `{"sleep":{"seconds":3}}`, deadline: absent}),
				after(building(true), tries(exits("no")), set("xr", "spec.podLabels.a", "b")).expect(facts{
					"Ready": "true", "rollouts": "2", strategy: "RollingUpdate", deadline: "50",
				}),
			},
		},
		"OwnHook": {
			reason: "The user's hook should win, and a sleep that the API server refuses should be left out.",
			spec:   "lifecycle: {preStop: {exec: {command: [mine]}}}",
			steps: []step{
				after().expect(facts{preStop: `{"exec":{"command":["mine"]}}`}),
				after(edit("terminationGracePeriodSeconds: 2")).expect(facts{preStop: absent}),
			},
		},
		"Mistake": {
			reason: "A successor that fails should be quoted while the old pod serves, and nothing should be rolled back.",
			steps: []step{
				after(settle, edit(verbose), successorFails, pod(exits(wrongUser))).expect(facts{
					"Ready": "false", "status.phase": "Degraded", "WorkloadReady": "False/CrashLooping", "rollouts": "2",
					"WorkloadReady says": `~The old pods serve, but the new one doesn't. Container "coder" keeps exiting: connect to postgres: role "nobody"`,
				}),
				after(remove("Pod/pod"), heal("Deployment/coder"), edit("")).expect(facts{"Ready": "true", args: `["server"]`}),
			},
		},
		"Invalid": {
			reason: "A pod that the API server calls invalid should show as a fault.",
			steps: []step{after(settle, refuse("Deployment/coder"), edit(verbose)).expect(facts{
				"status.phase": "Degraded", "WorkloadReady says": "~invalid", "rollouts": "1",
			})},
		},
		"SameErrorAgain": {
			reason: "Another port in the same error should cost no write.",
			steps: []step{after(settle, edit(verbose), successorFails, pod(exits("dial :1001")), settle, pod(exits("dial :2002"))).
				expect(facts{"WorkloadReady says": "~dial :1001"})},
		},
		"SpoiltSecret": {
			reason: "The value of a Secret should not be quoted, and nor should one that it no longer holds.",
			spec:   "envFrom: [{secretRef: {name: s}}]",
			steps: []step{
				after(put(secret("s", "A", "1")), settle, put(secret("s", "A", canary)), successorFails, pod(exits("error: cannot parse "+canary))).
					expect(facts{"WorkloadReady says": "~cannot parse [secret]"}),
				after(set("xr", "spec.restartOnSecretChange", false), put(secret("s", "A", "1234"))).
					expect(facts{"WorkloadReady says": "~coderplane status shows its error"}),
			},
		},
		"UpgradeOnTopOfAMistake": {
			reason: "An upgrade that has to wait should not stop the pod that still serves.",
			steps: []step{after(settle, edit(verbose), successorFails, tries(exits("no")), upgrade(verbose)).expect(facts{
				"WorkloadReady": "False/PreflightFailed", strategy: "RollingUpdate",
			})},
		},
		"HeldPort": {
			reason: "Agents should keep the port that the pod gives them for as long as an edit is held.",
			steps: []step{after(settle, edit("{service: {port: 81}, volumes: [{name: v, secret: {secretName: missing}}]}")).expect(facts{
				"Service/coder spec.ports[1].port": "80", "Service/coder spec.ports[1].name": "http", "status.url": inCluster,
			})},
		},
		"KeepsWhatTheOldPodUses": {
			reason: "The ServiceAccount, ports, routes and certificates should stay until the successor is ready.",
			spec:   "{tls: {issuerRef: {name: ca}}, expose: {ingress: {host: issued.example.com}}, " + oneAdmin + "}",
			steps: []step{
				after(settle, edit("{serviceAccount: {name: other}, service: {port: 81}, "+ingress+", "+oneAdmin+"}"), successorFails).expect(facts{
					"deleted": "nothing", "Ingress/coder spec.rules[0].host": "issued.example.com",
					"Service/coder spec.ports[0].port": "81", "Service/coder spec.ports[1].port": "80", "Service/coder spec.ports[2].port": "443",
					"ProviderConfig/coder spec.url": inCluster, "status.url": inCluster,
					"RoleBinding/coder subjects[0].name": "coder", "RoleBinding/coder subjects[1].name": "other",
				}),
				after(put(oldPod), heal("Deployment/coder")).expect(facts{
					"Ready": "true", "Ingress/coder spec.rules[0].host": "a.example.com", "count Certificate": "0", "status.url": inCluster + ":81",
					"count ServiceAccount": "2", "RoleBinding/coder subjects[1].name": "other", "Service/coder spec.ports[1].port": "80",
				}),
				after(remove("Pod/old")).expect(facts{
					"Ready": "true", "count ServiceAccount": "1", "RoleBinding/coder subjects[0].name": "other",
					"Service/coder spec.ports": `[{"name":"http","port":81,"protocol":"TCP","targetPort":"http"}]`,
				}),
			},
		},
	})
}

// oldPod has been told to stop, and finishes its builds.
const oldPod = "{apiVersion: v1, kind: Pod, metadata: {name: old, labels: {coder.com/deployment: coder}, deletionTimestamp: '2026-01-01T00:00:00Z'}}"

func TestPreflight(t *testing.T) {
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
				"preflight spec.containers[0].args": `["server","--postgres-url=postgres://[preflight"]`,
				"preflight spec.containers[0].env":  `~{"name":"CODER_PG_CONNECTION_URL","value":"postgres://[preflight"}]`,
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
		"Repair": {
			reason: "A Coder that is down should get its edit at once, unless that very edit has failed its preflight.",
			steps: []step{
				after(failing, upgrade("extraArgs: [--bogus]"), settle, fault("Deployment/coder", podsStarting)).expect(facts{"rollouts": "1"}),
				after(nil, upgrade(verbose)).expect(facts{"rollouts": "2", "count Preflight": "0"}),
			},
		},
		"Evicted": {
			reason: "An edit that has failed should not go on because its preflight has lost its pod.",
			steps: []step{after(failing, upgrade("extraArgs: [--bogus]"), settle, tries(unscheduled("1 Insufficient cpu."))).
				expect(facts{"WorkloadReady says": "~unknown flag", "rollouts": "1"})},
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
			reason: "Lack of room should block only an edit that needs more.",
			steps: []step{
				after([]action{settle}, tries(unscheduled("1 Insufficient cpu.")), upgrade("resources: {requests: {cpu: 64}}")).
					expect(facts{"WorkloadReady says": "~Insufficient cpu", "rollouts": "1"}),
				after(nil, upgrade(verbose)).expect(facts{"Ready": "true", "rollouts": "2"}),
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

func webhookDown(name string) action {
	return func(c *cluster) {
		c.forbidden = name
		c.forbiddenMessage = `failed calling webhook "a": no endpoints available`
	}
}

func TestBuildsFirst(t *testing.T) {
	const recreated = "{rollout: {strategy: Recreate}, " + oneAdmin + "}"
	tell(t, controlPlane, map[string]story{
		"Busy": {
			reason: "A pod that must stop first should serve until its builds have ended, where we can ask.",
			spec:   recreated,
			steps: []step{
				after(settle, building(true), set("xr", "spec.podLabels.a", "1")).expect(facts{
					"WorkloadReady": "False/WaitingForBuilds", "WorkloadReady says": "~up to 15m", "status.phase": "Pending", "rollouts": "1",
				}),
				after(building(false)).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(building(true), set("xr", "spec.podLabels.a", "2"), settle, set("xr", "spec.rollout.buildWaitSeconds", 0)).expect(facts{"rollouts": "3"}),
				after(fault(operator, failing("LockedOut")), edit(recreated)).expect(facts{"rollouts": "4"}),
			},
		},
		"NoRoomForASecondPod": {
			reason: "So should one whose rolling update is cured by Recreate.",
			spec:   oneAdmin,
			steps: []step{
				after(settle, set("xr", "spec.podLabels.a", "1"), successorFails, building(true), set("xr", "spec.rollout.strategy", "Recreate")).
					expect(facts{"WorkloadReady": "False/WaitingForBuilds", strategy: "RollingUpdate"}),
				after(building(false)).expect(facts{strategy: "Recreate"}),
			},
		},
	})
}

func TestReleaseChangesNoPod(t *testing.T) {
	load := func(name string) action { return func(c *cluster) { c.load("testdata/released/" + name + ".yaml") } }
	wiped := func(c *cluster) {
		for i := 0; field(c.xr, fmt.Sprintf("status.conditions[%d]", i)) != ""; i++ {
			if at := fmt.Sprintf("status.conditions[%d].", i); field(c.xr, at+"type") != "Ready" {
				set("xr", at+"status", "Unknown")(c)
				set("xr", at+"reason", "FatalError")(c)
			}
		}
	}
	forgetPreflight := func(c *cluster) { delete(c.objects, "Deployment/"+c.named(preflight)[0]) }
	tell(t, controlPlane, map[string]story{
		"NextEdit": {
			reason: "What a release adds should cost no restart and no readiness, and come with the next edit of the pods.",
			steps: []step{
				after(load("published")).expect(facts{"rollouts": "0", "phases": "Ready", preStop: absent, strategy: "RollingUpdate"}),
				after(set("xr", "spec.service.labels.a", "b")).expect(facts{"rollouts": "0", "Ready": "true"}),
				after(set("xr", "spec.podLabels.a", "b")).expect(facts{"rollouts": "1", preStop: "~sleep"}),
			},
		},
		"FunctionWasAway": {
			reason: "It should not matter that Crossplane has wiped the conditions.",
			steps:  []step{after(load("published"), wiped).expect(facts{"rollouts": "0", "phases": "Ready"})},
		},
		"EditMeanwhile": {
			reason: "An edit that comes with the release should not be lost.",
			steps:  []step{after(load("published"), set("xr", "spec.podLabels.a", "b")).expect(facts{"rollouts": "1"})},
		},
		"EditThatWaited": {
			reason: "Nor should one that the last release had accepted, and left no trace of on the Deployment.",
			steps:  []step{after(load("in-preflight"), forgetPreflight, wiped).expect(facts{args: "~--verbose"})},
		},
		"SecretMeanwhile": {
			reason: "Nor should a new password.",
			steps:  []step{after(load("published"), put(secret("coder-db-app", "uri", "postgresql://coder:new@coder-db-rw:5432/coder"))).expect(facts{"rollouts": "1"})},
		},
		"HeldAndUndone": {
			reason: "An edit that never reached the pods should restart nothing.",
			steps: []step{after(load("published"), settle, set("xr", "spec.volumes", []any{map[string]any{"name": "v", "secret": map[string]any{"secretName": "missing"}}}),
				settle, set("xr", "spec.volumes", nil)).expect(facts{"rollouts": "0", "Ready": "true"})},
		},
		"HandEdit": {
			reason: "A template of an earlier release should still be repaired.",
			steps: []step{after(load("published"), settle, set("Deployment/coder", "spec.template.spec.containers[0].args[0]", "other")).
				expect(facts{args: `["server"]`})},
		},
		"WrongPeople": {
			reason: "A setting that lets the world in should be corrected at once.",
			steps:  []step{after(load("public-issuer")).expect(facts{"rollouts": "1", "env CODER_OIDC_ALLOW_SIGNUPS": "false"})},
		},
		"InAPreflight": {
			reason: "An edit that the last release was trying should roll out, and leave nothing behind.",
			steps: []step{after(load("in-preflight"), wiped).expect(facts{
				"Ready": "true", args: "~--verbose", "count Preflight": "0", "Deployment/coder metadata.annotations[coder.com/rollout]": absent,
			})},
		},
		"RolledBack": {
			reason: "So should one that it had rolled back, now beside the pod that serves.",
			steps: []step{after(load("rolled-back"), wiped).expect(facts{
				"Ready": "true", args: "~--verbose", strategy: "RollingUpdate", "Deployment/coder metadata.annotations[coder.com/rollout]": absent,
			})},
		},
	})
}
