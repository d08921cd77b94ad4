package main

import "testing"

const verifies = "database: {backup: {verify: true, objectStore: {destinationPath: 's3://b/p'}}}"

// serves gives the pod that starts Coder on a backup a status, or one that passes for "".
func serves(status string) action { return func(c *cluster) { c.verifierPod = status } }

func TestVerification(t *testing.T) {
	const verified = "status.database.lastVerifiedBackup"
	archived := func(name, day string) action {
		return func(c *cluster) {
			backup(name, day, "completed")(c)
			set("Backup/"+name, "spec.method", "plugin")(c)
			set("Backup/"+name, "status.backupId", "id-"+name)(c)
		}
	}
	first, second := archived("a", "2026-01-01"), archived("b", "2026-01-02")
	overdue := fault("Job", timerEnded)
	noUser := serves(checkExits(42, ""))
	crashes := func(restarts string) action {
		return serves("{containerStatuses: [{name: coder, restartCount: " + restarts + ", lastState: {terminated: {exitCode: 1, message: 'error: dirty'}}}]}")
	}
	forget := func(c *cluster) { c.phases = nil }
	// failed is the state after the second backup was found wanting.
	failed := func(says string) facts {
		return facts{
			"BackupVerified": "False/VerificationFailed", "BackupVerified says": "~" + says, verified: "a",
			"count Scratch": "0", "count Job": "0", "count Verifier": "0", "Ready": "true", "phases": "Ready",
		}
	}
	failure := func(reason, says string, faults ...action) story {
		return story{reason: reason, spec: verifies, steps: []step{
			after(settle, first, settle, forget).expect(facts{verified: "a"}),
			after(append(faults, second)...).expect(failed(says)),
		}}
	}

	tell(t, controlPlane, map[string]story{
		"Passes": {
			reason: "A backup should be restored to its end and no further, by a Cluster that doesn't archive, and that then goes.",
			spec:   verifies,
			steps: []step{
				after(fault(verifier, stalled)).expect(facts{
					"BackupVerified": "False/Verifying", "Ready": "true", verified: absent, "schedule spec.target": "primary",
					"scratch spec.bootstrap.recovery": `{"database":"coder","owner":"coder","recoveryTarget":{"backupID":"first","targetImmediate":true},"source":"source"}`,
					"scratch spec.externalClusters":   `~"barmanObjectName":"coder-db","serverName":"coder-db-`,
					"scratch spec.serviceAccountName": "coder-db", "scratch metadata.ownerReferences[0].kind": controlPlane,
					"job spec.activeDeadlineSeconds": "3600", "count Deployment": "1",
				}),
				after(func(c *cluster) {
					if plugins := c.ask("scratch spec.plugins"); plugins != absent {
						c.t.Errorf("the scratch Cluster archives with %s", plugins)
					}
				}, heal(verifier)).expect(facts{"BackupVerified": "True/Available", verified: "~coder-db-", "count Scratch": "0", "count Job": "0", "count Verifier": "0"}),
				after(forget, first).expect(facts{verified: "a", verified + "Time": "2026-01-01T00:01:00Z", "phases": "Ready", "rollouts": "1"}),
			},
		},
		"Slow": {
			reason: "Neither a newer backup nor an edit should call off a restore, and the last result should stand meanwhile.",
			spec:   verifies,
			steps: []step{
				after(settle, fault(verifier, stalled), first, settle, second, set("xr", "spec.database.backup.verifyTimeoutSeconds", 60)).expect(facts{
					"scratch spec.bootstrap.recovery.recoveryTarget.backupID": "id-a", "job spec.activeDeadlineSeconds": "3600",
					"count Scratch": "1", "BackupVerified": "True/Available",
				}),
				after(heal(verifier)).expect(facts{verified: "b"}),
			},
		},
		"Damaged": failure("A restore that CloudNativePG gives up on should be reported.", `Backup "b" could not be restored`,
			fault(verifier, stalled), fault(scratch, "{phase: Cluster is unrecoverable and needs manual intervention}")),
		"Empty":     failure("A Coder that serves nobody's data should prove nothing.", "has no user", noUser),
		"Overdue":   failure("A restore should not go on for ever.", "within 3600 seconds", fault(scratch, stalled), overdue),
		"NotServed": failure("A restore that Coder can't start on should fail.", "could not serve from it: dirty.", crashes("5")),
		"Forbidden": failure("A forbidden scratch object should not touch Ready.", "it is forbidden", forbid("Job")),
		"Invalid":   failure("Nor should an invalid one.", "it is invalid", refuse("Job")),
		"ServedFrom": {
			reason: "The running version should start on the restore, once that is up, and never on the real database.",
			spec:   verifies,
			steps: []step{
				after(fault(scratch, stalled)).expect(facts{"count Scratch": "1", "count Verifier": "0"}),
				after(heal(scratch), crashes("1")).expect(facts{
					"BackupVerified": "False/Verifying", "Ready": "true",
					"verifier spec.containers[0].args":    "~--postgres-url=postgres:///postgres?host=/rehearsal/shared",
					"verifier spec.initContainers[2].env": `~"name":"PGHOST","valueFrom":{"secretKeyRef":{"key":"host","name":"coder-db-verify-`,
				}),
				after(serves("")).expect(facts{"BackupVerified": "True/Available", "count Verifier": "0", "rollouts": "1"}),
			},
		},
		"DuringAMistake": {
			reason: "A wrong edit of the pods should not be blamed on a backup.",
			spec:   verifies,
			steps: []step{
				after(settle, set("xr", "spec.podLabels.a", "b"), successorFails, first).expect(facts{"count Scratch": "0", "BackupVerified": "True/Available"}),
				after(heal("Deployment/coder")).expect(facts{verified: "a"}),
			},
		},
		"Outage": {
			reason: "An error of the API server that passes should fail no backup.",
			spec:   verifies,
			steps: []step{after(fault(verifier, stalled), settle, func(c *cluster) {
				id := c.named(scratch)[0][len("coder-db-verify-"):]
				c.xr.Object["status"].(map[string]any)["conditions"] = []any{c.parse(`{type: Synced, status: "False", observedGeneration: 1,
					message: 'cannot apply composed resource "coder-scratch-cluster-` + id + `": failed calling webhook'}`).Object}
			}).expect(facts{"BackupVerified": "False/Verifying", "count Scratch": "1"})},
		},
		"Recovers": {
			reason: "A good backup should clear the failure of an earlier one.",
			spec:   verifies,
			steps: []step{
				after(noUser).expect(facts{"BackupVerified": "False/VerificationFailed", verified: absent}),
				after(serves(""), first).expect(facts{"BackupVerified": "True/Available", verified: "a"}),
			},
		},
		"NotTooEarly": {
			reason: "The first backup of a new database should wait for its owner, or it would fail the check.",
			spec:   "{bootstrap: {}, " + verifies + "}",
			steps: []step{
				after(fault(operator, stalled)).expect(facts{"schedule spec.suspend": "true", "BackupVerified": "False/Waiting"}),
				after(heal(operator)).expect(facts{"BackupVerified": "True/Available"}),
			},
		},
		"CalledOff": {
			reason: "Suspending, or turning the field off, should leave no scratch object.",
			spec:   verifies,
			steps: []step{
				after(fault(verifier, stalled), settle, set("xr", "spec.suspended", true)).expect(facts{"count Scratch": "0"}),
				after(set("xr", "spec.suspended", false)).expect(facts{"count Scratch": "1"}),
				after(set("xr", "spec.database.backup.verify", false)).expect(facts{"count Scratch": "0", "BackupVerified": "True/NotApplicable"}),
			},
		},
		"Snapshot": {
			reason: "A snapshot should be restored by the name of its Backup, and shut off like the database.",
			spec:   "{networkPolicy: {enabled: true}, database: {backup: {verify: true, volumeSnapshot: {}}}}",
			steps: []step{after(fault(verifier, stalled)).expect(facts{
				"scratch spec.bootstrap.recovery.backup.name": "~coder-db-", "count NetworkPolicy": "2",
			})},
		},
	})
}
