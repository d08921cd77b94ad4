package main

import (
	"testing"

	"github.com/coderplane/coderplane/internal/function/part/workload"
)

const (
	// pinned names the image, which a first start on existing data needs.
	pinned         = "image: '" + workload.DefaultImage + "'"
	pinnedExternal = "{" + pinned + ", " + external + "}"
)

func confirmUpgrade(version string) action { return annotate("coder.com/confirm-upgrade", version) }

// anyUpgrade confirms them all, for a story that is about something else.
var anyUpgrade = settings("confirmUpgrade: any")

func TestUpgradeWithoutBackup(t *testing.T) {
	const (
		old, next   = "image: 'coder:v2.34.1'", "image: 'coder:v2.38.6'"
		unconfirmed = "True/UpgradeUnconfirmed"
	)
	waits := facts{
		"Upgrading": unconfirmed, "WorkloadReady": "False/UpgradeUnconfirmed", "Ready": "false",
		"WorkloadReady says": "~annotation coder.com/confirm-upgrade=v2.38.6.",
		"pod " + image:       "coder:v2.34.1", "Deployment/coder spec.replicas": "1", "rollouts": "1", "deleted": "nothing",
	}
	upgraded := facts{"Ready": "true", "status.image": "coder:v2.38.6", "rollouts": "2"}

	tell(t, controlPlane, map[string]story{
		"Confirmed": {
			reason: "The old pods should serve until a confirmation names that very version.",
			spec:   old,
			steps: []step{
				after(settle, edit(next)).expect(waits),
				after(confirmUpgrade("true")).expect(waits),
				after(confirmUpgrade("any")).expect(waits),
				after(confirmUpgrade("v2.38.5")).expect(waits),
				after(confirmUpgrade("v2.38.6")).expect(upgraded),
				after(edit("image: 'coder:v2.38.7'")).expect(facts{"Upgrading": unconfirmed, "rollouts": "2"}),
			},
		},
		"CalledOff": {
			reason: "Undoing the edit should restart nothing.",
			spec:   old,
			steps: []step{
				after(settle, edit(next)).expect(facts{"Upgrading says": "~set spec.image to coder:v2.34.1."}),
				after(edit(old)).expect(facts{"Ready": "true", "Upgrading": "False/NotApplicable", "rollouts": "1"}),
			},
		},
		"BackupInstead": {
			reason: "A backup should do as well, and no confirmation should skip it.",
			spec:   old,
			steps: []step{
				after(settle, edit(next)).expect(waits),
				after(anyUpgrade, fault("Backup", stalled), edit("{"+next+", "+backups+"}")).expect(facts{"Upgrading": "True/BackingUp", "rollouts": "1"}),
				after(heal("Backup")).expect(upgraded),
			},
		},
		"External": {
			reason: "A default backup should not pass for one of the user's own database.",
			spec:   "{" + old + ", extraEnv: [{name: CODER_PG_CONNECTION_URL, valueFrom: {secretKeyRef: {name: db, key: uri}}}]}",
			steps: []step{
				after(ownDatabase, settings("defaults: {"+backups+"}"), settle, set("xr", "spec.image", "coder:v2.38.6")).expect(waits),
				after().expect(facts{"Upgrading says": "~back it up"}),
				after(confirmUpgrade("2.38.6")).expect(upgraded),
			},
		},
		"Fleet": {
			reason: "A new default should wait too, until the platform team names its version.",
			steps: []step{
				after(settings("defaults: {"+old+"}"), settle, settings("defaults: {"+next+"}")).expect(waits),
				after(settings("confirmUpgrade: v2.34.1, defaults: {" + next + "}")).expect(waits),
				after(settings("confirmUpgrade: v2.38, defaults: {" + next + "}")).expect(facts{"Fatal": "~InvalidSettings: the Composition's input: confirmUpgrade: "}),
				after(settings("confirmUpgrade: v2.38.6, defaults: {" + next + "}")).expect(upgraded),
			},
		},
		"NoVersion": {
			reason: "Another digest of one version should need no word, and an image with no version should be named whole.",
			spec:   old,
			steps: []step{
				after(settle, edit("image: 'mirror/coder:v2.34.1@sha256:0'")).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(edit("image: 'coder@sha256:1'")).expect(facts{"Upgrading says": "~confirm-upgrade=coder@sha256:1.", "rollouts": "2"}),
				after(confirmUpgrade("coder@sha256:1")).expect(facts{"Ready": "true", "rollouts": "3"}),
				after(edit("image: 'coder@sha256:2'")).expect(facts{"Upgrading": unconfirmed, "rollouts": "3"}),
			},
		},
		"Suspended": {
			reason: "An image that was changed during a suspension should not start with the resumption.",
			spec:   old,
			steps: []step{
				after(settle, edit("{suspended: true, "+next+"}"), settle, edit(next)).expect(waits),
				after(confirmUpgrade("v2.38.6")).expect(upgraded),
			},
		},
		"Retained": {
			reason: "Deleting the control plane should be no way around the confirmation.",
			spec:   old,
			steps: []step{
				after(settle, reapply(next)).expect(facts{"Upgrading": unconfirmed, "Deployment/coder spec.paused": "true"}),
				after(confirmUpgrade("v2.38.6")).expect(upgraded),
			},
		},
		"NeverRan": {
			reason: "Correcting the image of a first start is no upgrade.",
			spec:   "image: 'coder:typo'",
			steps:  []step{after(fault("Deployment/coder", podsStarting), settle, edit(next), settle, heal("Deployment/coder")).expect(upgraded)},
		},
		"UnderWay": {
			reason: "An upgrade whose old pods are gone, with no confirmation as under an earlier coderplane, should go on and take corrections.",
			spec:   old,
			steps: []step{
				after(settle, confirmUpgrade("v2.38.6"), edit(next), crashes, annotate("other", "x")).expect(facts{"Upgrading": "True/StoppingOldVersion"}),
				after(edit("image: 'mirror/coder:v2.38.6'")).expect(facts{"pod " + image: "mirror/coder:v2.38.6"}),
				after(edit("image: 'mirror/coder:v2.39.0'")).expect(facts{"Upgrading": unconfirmed, "pod " + image: "mirror/coder:v2.38.6"}),
			},
		},
	})
}

func TestFirstStartOnExistingData(t *testing.T) {
	const restore = "database: {recovery: {objectStore: {destinationPath: 's3://b/p', serverName: s}}}"
	waits := facts{
		"WorkloadReady": "False/VersionUnknown", "WorkloadReady says": "~Set spec.image",
		"Deployment/coder spec.paused": "true", "rollouts": "0",
	}
	name := set("xr", "spec.image", "coder:v2.34.1")
	runs := facts{"Ready": "true", "status.image": "coder:v2.34.1"}

	tell(t, controlPlane, map[string]story{
		"External": {
			reason: "The default version should not migrate a database that the user brings, and the image is needed only once.",
			spec:   external,
			steps: []step{
				after(ownDatabase).expect(waits),
				after(name).expect(runs),
				after(edit(external)).expect(facts{"Ready": "true", "status.image": "coder:v2.34.1", "rollouts": "1"}),
			},
		},
		"Restore": {
			reason: "A backup doesn't say which Coder wrote it.",
			spec:   restore,
			steps:  []step{after().expect(waits), after(name).expect(runs)},
		},
		"Clone": {
			reason: "Nor does a Cluster that no control plane has run on.",
			spec:   "database: {recovery: {controlPlaneRef: {name: prod}}}",
			steps: []step{
				after(put("{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: prod-db}, status: {readyInstances: 1, " +
					"conditions: [{type: Ready, status: 'True'}]}}")).expect(waits),
				after(name).expect(runs),
			},
		},
		"DefaultImage": {
			reason: "A Composition's default was not chosen for this database, unless someone confirms it.",
			spec:   external,
			steps: []step{
				after(ownDatabase, anyUpgrade).expect(waits),
				after(settings("defaults: {image: 'coder:v2.34.1'}")).expect(waits),
				after(settings("confirmUpgrade: v2.34.1, defaults: {image: 'coder:v2.34.1'}")).expect(runs),
			},
		},
		"Move": {
			reason: "Coder should stay on its database until the version of the next one is named.",
			steps: []step{
				after(settle, ownDatabase, edit(external), settle, confirm).expect(facts{
					"WorkloadReady": "False/VersionUnknown", "env CODER_PG_CONNECTION_URL": "coder-db-app:uri",
					"Deployment/coder spec.replicas": "1", "rollouts": "1",
				}),
				after(name).expect(runs),
			},
		},
		"ImageRemoved": {
			reason: "Removing an image that never started should not hand the database to the default.",
			spec:   "{image: 'coder:typo', " + external + "}",
			steps: []step{
				after(ownDatabase, fault("Deployment/coder", podsStarting), settle, edit(external)).
					expect(facts{"WorkloadReady": "False/VersionUnknown", "pod " + image: "coder:typo"}),
			},
		},
		"Starting": {
			reason: "A start that an earlier coderplane began with no image should go on.",
			spec:   pinnedExternal,
			steps: []step{
				after(ownDatabase, fault("Deployment/coder", podsStarting), settle, edit(external)).expect(facts{"WorkloadReady": "False/RollingOut"}),
				after(heal("Deployment/coder")).expect(facts{"Ready": "true", "rollouts": "1"}),
			},
		},
		"SuspendedFromTheStart": {
			reason: "A Deployment that has the default image, but never had a pod, should not start with the resumption.",
			spec:   "{suspended: true, " + pinned + ", " + external + "}",
			steps: []step{
				after(ownDatabase, settle, edit(external)).expect(facts{"WorkloadReady": "False/VersionUnknown", "Deployment/coder spec.replicas": "0"}),
				after(name).expect(runs),
			},
		},
	})
}
