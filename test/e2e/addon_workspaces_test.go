//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/backup"
	"github.com/coderplane/coderplane/internal/cli/workspaces"
)

// TestAddOnWorkspaces loses Coder's namespace while workspaces run in theirs, and restores it from a backup that some
// of them have moved on from.
func TestAddOnWorkspaces(t *testing.T) {
	t.Parallel()
	needAddOn(t, "the Barman Cloud plugin", kindObjectStore)
	s3, work, ns := newBucket(t), newNamespace(t), newNamespace(t)
	ns.storeBucketPassword(bucketPassword)
	work.apply(`{apiVersion: coder.com/v1alpha1, kind: CoderWorkspaceAccess, metadata: {name: coder},
  spec: {controlPlaneRef: {name: coder, namespace: %s}}}`, ns.name)
	xr := ns.applyFile("examples/templates/xr.yaml",
		"value: coder-workspaces", "value: "+work.name,
		"namespace: coder}", "namespace: "+ns.name+"}",
		`cpu = "250m", memory = "1Gi"`, `cpu = "10m", memory = "64Mi"`,
		"\n  bootstrap:", fmt.Sprintf("\n  database: {backup: {schedule: %q, objectStore: %s}}\n  bootstrap:", distantSchedule(), s3.store()))
	xr.waitReady()
	admin, c := firstAdmin(xr), ns.coder("coder")
	c.signIn(admin)

	nameOf := func(w codersdk.Workspace) string { return "workspace-" + w.ID.String() }
	volumeOf := func(w codersdk.Workspace) string { return work.name + "/" + nameOf(w) }
	create := func(name string) codersdk.Workspace {
		w := c.createWorkspace(name, "pod")
		c.waitAgent(c.waitBuild(w.LatestBuild.ID, codersdk.WorkspaceStatusRunning).ID)
		work.exec(work.pod(nameOf(w)), "sh", "-c", "echo "+name+" > /home/coder/note")
		return w
	}
	waitAgent := func(w codersdk.Workspace) { c.waitAgent(sure(c.Workspace(ctx, w.ID)).LatestBuild.ID) }
	waitList := func(phrases ...string) {
		t.Helper()
		eventually(t, "coderplane workspaces shows "+phrases[0], func() error {
			list, err := runSubcommand(ns, &workspaces.ListCmd{Output: cli.Text}, "")
			return errors.Join(err, hasPhrases(list, phrases))
		})
	}

	var kept, started, lost, made codersdk.Workspace
	var manifest string
	step(t, "A backup is taken while one workspace runs and two are stopped", func() {
		kept, started, lost = create("kept"), create("started"), create("lost")
		c.build(started, codersdk.WorkspaceTransitionStop, codersdk.WorkspaceStatusStopped)
		c.build(lost, codersdk.WorkspaceTransitionStop, codersdk.WorkspaceStatusStopped)
		must(t, same("the note", "kept\n", c.ssh("kept", "cat /home/coder/note")))
		xr.waitCondition("WorkspacesMatch=True")
		must(t, same("the volume's label", kept.ID.String(), work.object(kindVolumeClaim, nameOf(kept)).get().GetLabels()["com.coder.workspace.id"]))

		waitBackedUp(xr, s3, "")
		var err error
		manifest, err = runSubcommand(ns, &backup.Cmd{Promote: true, Timeout: patience}, "")
		must(t, err)
		waitArchived(xr, s3)
	})

	step(t, "Afterwards one is made, one is started, and one loses its volume", func() {
		made = create("made")
		c.build(started, codersdk.WorkspaceTransitionStart, codersdk.WorkspaceStatusRunning)
		work.object(kindVolumeClaim, nameOf(lost)).delete()
		work.object(kindVolumeClaim, nameOf(lost)).waitGone()
	})

	step(t, "Coder's namespace is lost and restored, and the same pod has the same file", func() {
		pod := work.pod(nameOf(kept)).UID
		var credentials corev1.Secret
		must(t, ns.object(kindSecret, "coder-operator").read(&credentials))
		must(t, deleteNamespace(ns.name))

		must(t, kube.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns.name}}))
		saved := metav1.ObjectMeta{Namespace: ns.name, Name: "coder-operator-saved"}
		must(t, kube.Create(ctx, &corev1.Secret{ObjectMeta: saved, Data: credentials.Data}))
		ns.storeBucketPassword(bucketPassword)
		xr = ns.apply(manifest)
		xr.waitReady()

		c = ns.coder(xr.name)
		c.signIn(admin)
		waitAgent(kept)
		must(t, same("the note", "kept\n", c.ssh("kept", "cat /home/coder/note")))
		must(t, same("the pod", pod, work.pod(nameOf(kept)).UID))
	})

	var declared *object
	step(t, "Each mismatch is reported, and no empty volume is made", func() {
		xr.waitCondition("WorkspacesMatch=False/VolumeMissing",
			"admin/lost", "admin/started", "Deployment "+volumeOf(made), "PersistentVolumeClaim "+volumeOf(made))
		waitList("admin/lost: VolumeMissing", "admin/started: Unrecorded", "was made for admin/made")

		declared = ns.apply(`{apiVersion: coder.m.crossplane.io/v1alpha1, kind: Workspace, metadata: {name: lost}, spec: {
  providerConfigRef: {kind: ProviderConfig, name: %s},
  forProvider: {name: lost, user: admin, template: pod, running: true, adoptExisting: true}}}`, xr.name)
		declared.waitCondition("Ready=False/VolumeMissing")
	})

	step(t, "A repair asks first, and keeps every volume that isn't named", func() {
		for _, tc := range []struct {
			answer      string
			deployments int
		}{{"no", 3}, {"yes", 1}} {
			steps, err := runSubcommand(ns, &workspaces.RepairCmd{Timeout: patience}, tc.answer)
			must(t, expect(errors.Is(err, cli.ExitCode(1)), "the repair ends with %v:\n%s", err, steps))
			must(t, same("Deployments after "+tc.answer, tc.deployments, len(work.all(kindDeployment))))
			must(t, same("volumes after "+tc.answer, 3, len(work.all(kindVolumeClaim))))
		}
	})

	step(t, "A full quota is named as the cause, and without it the workspace starts with its file", func() {
		full := work.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: "1"}}}`)
		full.waitField("status.used.pods", "1")
		c.build(started, codersdk.WorkspaceTransitionStart, codersdk.WorkspaceStatusRunning)
		waitList("admin/started: QuotaExceeded", "exceeded quota: team")
		full.delete()
		waitAgent(started)
		must(t, same("the note", "started\n", c.ssh("started", "cat /home/coder/note")))
	})

	step(t, "Once the volumes are named, all matches and the last workspace starts", func() {
		repair := &workspaces.RepairCmd{DeleteVolume: []string{volumeOf(made)}, EmptyVolume: []string{volumeOf(lost)}, Timeout: patience}
		_, err := runSubcommand(ns, repair, "yes")
		must(t, err)
		work.object(kindVolumeClaim, nameOf(made)).waitGone()
		declared.waitReady()
		xr.waitCondition("WorkspacesMatch=True")
	})

	step(t, "A workspace whose Deployment has gone is started anew, with its file", func() {
		work.object(kindDeployment, nameOf(kept)).delete()
		waitList("admin/kept: Drifted")
		_, err := runSubcommand(ns, &workspaces.RepairCmd{Timeout: patience}, "yes")
		must(t, err)
		waitAgent(kept)
		must(t, same("the note", "kept\n", c.ssh("kept", "cat /home/coder/note")))
	})
}

type subcommand interface {
	Run(context.Context, *cli.Env) error
}

// runSubcommand runs one in this process, and returns its results. An error has its progress too.
func runSubcommand(ns *namespace, cmd subcommand, input string) (string, error) {
	var out, progress strings.Builder
	err := cmd.Run(ctx, &cli.Env{Namespace: ns.name, In: strings.NewReader(input), Out: &out, Err: &progress})
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, &progress)
	}
	return out.String(), err
}
