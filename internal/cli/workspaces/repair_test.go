package workspaces

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// afterRestore has a workspace with each mismatch, and one that is well.
func afterRestore(t *testing.T) *world {
	w := newWorld(t)
	w.running("well", labelled)
	w.forget(w.running("made", labelled))
	w.running("started", labelled).record("stop", "stopped", "")
	w.stopped("stopped", labelled).record("start", "running", "disconnected")
	w.remove("PersistentVolumeClaim", w.stopped("lost", labelled))
	return w
}

// An answer is a user who types a line, after something else has happened.
type answer struct {
	line      string
	meanwhile func()
}

func (a answer) Read(p []byte) (int, error) {
	if a.meanwhile != nil {
		a.meanwhile()
	}
	return copy(p, a.line+"\n"), nil
}

func TestRepairShowsItsSteps(t *testing.T) {
	w := afterRestore(t)
	text, err := w.run(&RepairCmd{Timeout: time.Minute}, strings.NewReader(""))
	w.equal("the error", exitUnrepaired, err)
	w.equal("the output", `The records of the control plane coder/coder differ from the cluster.

Steps
  1. Delete the Deployment work/made, which belongs to no workspace.
  2. Delete the Deployment work/started, which is not in Coder's record of alice/started.
  3. Repeat the last start of alice/stopped, which replaces its pods.

Left as it is
  alice/lost: The PersistentVolumeClaim work/lost is gone, and the next build would make an empty one. Restore it under that name, delete the workspace, or accept an empty one with --empty-volume work/lost.
  The PersistentVolumeClaim work/made was made for alice/made, which Coder doesn't know. To delete it with its data, add --delete-volume work/made.

Type yes to take these steps:
Nothing was changed.
`, text)
	w.equal("the changes", []string(nil), w.changes)
}

func TestRepair(t *testing.T) {
	harmless := []string{"delete Deployment made", "delete Deployment started", "start stopped"}
	named := func(w *world, name string) *workspace { return w.builds["build-"+name] }
	for name, tc := range map[string]struct {
		cmd       RepairCmd
		before    func(*world)
		meanwhile func(*world)
		line      string
		changes   []string
		err       string
	}{
		"Declined":       {line: "y", err: "exit code 1"},
		"VolumesAreKept": {line: "yes", changes: harmless, err: "exit code 1"},
		"YesNamesNone":   {cmd: RepairCmd{Yes: true}, changes: harmless, err: "exit code 1"},
		"VolumesAreNamed": {
			cmd:     RepairCmd{Yes: true, DeleteVolume: []string{"work/made"}, EmptyVolume: []string{"work/lost"}},
			changes: append([]string{"delete PersistentVolumeClaim made", "stop lost"}, harmless...), err: "<nil>",
		},
		"VolumeOfAWorkspace": {cmd: RepairCmd{Yes: true, DeleteVolume: []string{"work/started"}}, err: "--delete-volume work/started: that is not"},
		"VolumeIsNotMissing": {cmd: RepairCmd{Yes: true, EmptyVolume: []string{"work/well"}}, err: "--empty-volume work/well: no workspace"},
		"LabelledForAnotherButInAState": {
			before: func(w *world) {
				w.object("PersistentVolumeClaim", named(w, "well")).SetLabels(map[string]string{"com.coder.workspace.id": "gone"})
			},
			cmd: RepairCmd{Yes: true, DeleteVolume: []string{"work/well"}}, err: "--delete-volume work/well: that is not",
		},
		"NoBuildWithoutVolume": {
			before: func(w *world) { w.remove("PersistentVolumeClaim", named(w, "stopped")) },
			line:   "yes", changes: harmless[:2], err: "exit code 1",
		},
		"NoDeletionIsRepeated": {
			before: func(w *world) { named(w, "lost").record("delete", "failed", "") },
			cmd:    RepairCmd{Yes: true, EmptyVolume: []string{"work/lost"}}, changes: harmless, err: "exit code 1",
		},
		"WorkloadOwnsAVolume": {
			before: func(w *world) {
				owner := metav1.OwnerReference{UID: w.object("Deployment", named(w, "made")).GetUID()}
				w.object("PersistentVolumeClaim", named(w, "made")).SetOwnerReferences([]metav1.OwnerReference{owner})
			},
			line: "yes", changes: harmless[1:], err: "exit code 1",
		},
		"ReplacedWhileAsking": {
			meanwhile: func(w *world) { w.object("Deployment", named(w, "started")).SetUID("another") },
			line:      "yes", err: "have changed since",
		},
		"StartedWhileAsking": {
			meanwhile: func(w *world) { named(w, "started").record("start", "running", "connected") },
			line:      "yes", err: "have changed since",
		},
		"Copy": {
			before: func(w *world) {
				w.controlPlane("coder", "operatorTokenSecretRef: {name: operator}, database: {copy: true}")
			},
			line: "yes", err: "is a copy",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := afterRestore(t)
			if tc.before != nil {
				tc.before(w)
			}
			in := answer{line: tc.line}
			if tc.meanwhile != nil {
				in.meanwhile = func() { tc.meanwhile(w) }
			}
			tc.cmd.Timeout = time.Minute
			_, err := w.run(&tc.cmd, in)
			w.says(fmt.Sprint(err), tc.err)
			w.equal("the changes", slices.Sorted(slices.Values(tc.changes)), slices.Sorted(slices.Values(w.changes)))
		})
	}
}

func TestRepairSparesAWorkspaceThatWasBuiltMeanwhile(t *testing.T) {
	w := newWorld(t)
	ws := w.stopped("lost", labelled)
	w.remove("PersistentVolumeClaim", ws)
	w.afterList = func() { ws.Build.ID = "the owner's start" }
	_, err := w.run(&RepairCmd{Yes: true, EmptyVolume: []string{"work/lost"}, Timeout: time.Minute}, nil)
	w.says(fmt.Sprint(err), "someone has built the workspace meanwhile")
	w.equal("the changes", []string(nil), w.changes)
}

func TestRepairSaysWhyItFailsAfterItsSteps(t *testing.T) {
	w := afterRestore(t)
	text, err := w.run(&RepairCmd{Yes: true, Timeout: time.Minute}, nil)
	w.equal("the error", exitUnrepaired, err)
	w.says(text, msgSomeLeft)
}

func TestNothingToRepair(t *testing.T) {
	w := newWorld(t)
	w.running("well", labelled)
	text, err := w.run(&RepairCmd{Timeout: time.Minute}, nil)
	w.must(err)
	w.equal("the output", msgAllMatch+"\n", text)
}

func TestRepairSparesWhatMayBeAnothers(t *testing.T) {
	for name, tc := range map[string]struct {
		arrange func(*world)
		says    string
	}{
		"A workload with an ID in its name, and no agent": {says: msgAllMatch, arrange: func(w *world) {
			w.apply(`{apiVersion: apps/v1, kind: Deployment, spec: {},
  metadata: {namespace: work, name: runner-11111111-0000-4000-8000-000000000000, managedFields: [{manager: HashiCorp}]}}`)
		}},
		"A volume that another pod mounts": {says: msgAllMatch, arrange: func(w *world) {
			w.forget(w.stopped("data", labelled))
			w.apply(`{apiVersion: v1, kind: Pod, metadata: {namespace: work, name: reader},
  spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]}}`)
		}},
		"A pod that a clone may have started": {says: msgMayBeAnothers, arrange: func(w *world) {
			w.access("work", "clone")
			w.running("started", labelled).record("stop", "stopped", "")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			tc.arrange(w)
			text, _ := w.run(&RepairCmd{Timeout: time.Minute, Yes: true}, nil)
			w.says(text, tc.says)
			w.equal("the changes", []string(nil), w.changes)
		})
	}
}
