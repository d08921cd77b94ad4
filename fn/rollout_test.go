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
