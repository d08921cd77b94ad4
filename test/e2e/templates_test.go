//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/uuid"
)

// TestTemplates pushes commits of the starter template, as its operators would, while someone has work in a workspace.
func TestTemplates(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	repository, xr, template := ns.followGit("90s")
	xr.waitReady()
	c := ns.coder("coder")
	c.signIn(firstAdmin(xr))

	const agent = `resource "coder_agent" "dev" {`
	push := func(message string, replacements ...string) (commit string) {
		text := replace(t, "the starter template", starterTemplate(), replacements...)
		must(t, expect(text != starterTemplate(), "the commit %q changes nothing", message))
		commit = repository.Commit(message, map[string]string{"pod/main.tf": text})
		template.waitField("status.atProvider.source.revision", commit)
		return commit
	}
	workspace := c.createWorkspace("first", "pod")
	name := "workspace-" + workspace.ID.String()
	inWorkspace := func(command string) string { return ns.exec(ns.pod(name), "sh", "-c", command) }
	onlyItsVolume := func() {
		t.Helper()
		template.waitField("status.atProvider.testWorkspace", absent)
		eventually(t, "the test has left no volume", func() error {
			return same("volumes, with that of the database", 2, len(ns.all(kindVolumeClaim)))
		})
	}

	step(t, "Someone writes a file in a workspace, and stops it", func() {
		c.waitAgent(c.waitBuild(workspace.LatestBuild.ID, codersdk.WorkspaceStatusRunning).ID)
		inWorkspace("echo kept > /home/coder/note")
		c.build(workspace, codersdk.WorkspaceTransitionStop, codersdk.WorkspaceStatusStopped)
		ns.object(kindDeployment, name).waitGone()
	})

	var good uuid.UUID
	step(t, "A good commit goes live", func() {
		commit := push("Greet", agent, agent+"\nstartup_script = \"echo hello\"")
		template.waitReady()
		good = c.template("pod").ActiveVersionID
		version := sure(c.TemplateVersion(ctx, good))
		must(t, expect(strings.HasPrefix(version.Name, commit[:7]) && strings.Contains(version.Message, commit+" Greet"),
			"the active version is %s: %s", version.Name, version.Message))
		onlyItsVolume()
	})

	for _, bad := range []struct {
		message, reason, says string
		replacements          []string
	}{
		{"Name a missing image", "TestFailed", `agent "dev" hasn't connected`, []string{"base:ubuntu", "base:missing"}},
		{"Break the script", "TestFailed", "out of luck", []string{agent, agent + "\nstartup_script = \"echo out of luck; exit 1\""}},
		{"Rename the volume", "DestroysData", "kubernetes_persistent_volume_claim_v1.home", []string{`"home" {`, `"data" {`, "_v1.home.", "_v1.data."}},
	} {
		step(t, "A bad commit doesn't: "+bad.message, func() {
			push(bad.message, bad.replacements...)
			template.waitCondition("Ready=False/"+bad.reason, bad.says)
			xr.waitCondition("CoderSynced=False/" + bad.reason)
			xr.waitReady()
			onlyItsVolume()
			must(t, same("the active version", good, c.template("pod").ActiveVersionID))
		})
	}

	step(t, "The workspace has been moved to the good commit, and still has the file", func() {
		template.waitCondition("RolledOut=True")
		template.waitField("status.atProvider.workspaces", "map[current:1 failed:0 outdated:0]")
		last := sure(c.Workspace(ctx, workspace.ID)).LatestBuild
		must(t, same("the workspace", fmt.Sprint(good, " stopped"), fmt.Sprint(last.TemplateVersionID, " ", last.Status)))
		c.build(workspace, codersdk.WorkspaceTransitionStart, codersdk.WorkspaceStatusRunning)
		must(t, same("the note", "kept\n", inWorkspace("cat /home/coder/note")))
	})

	step(t, "A Git server that is down only warns", func() {
		repository.Down.Store(true)
		template.waitCondition("SourceAvailable=False/SourceUnavailable")
		xr.waitCondition("Warnings=True")
		xr.waitReady()
	})

	step(t, "A Template alone takes its files from the registry", func() {
		image := fmt.Sprintf("%s/templates/%s:v1", os.Getenv("REGISTRY"), ns.name)
		must(t, crane.Push(sure(crane.Image(map[string][]byte{"plain/main.tf": []byte(`resource "terraform_data" "a" {}`)})), image))
		alone := ns.apply(`
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Template
metadata: {name: plain}
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider: {name: plain, oci: {image: %q, path: plain}}`, image)
		alone.waitReady()
		must(t, same("the revision", sure(crane.Digest(image)), alone.field("status.atProvider.source.revision")))
		alone.delete()
		alone.waitGone()
	})

	step(t, "Deleting the workspace deletes its volume", func() {
		c.build(workspace, codersdk.WorkspaceTransitionDelete, codersdk.WorkspaceStatusDeleted)
		ns.object(kindVolumeClaim, name).waitGone()
	})

	checkWorkspaceResource(ns)
}

func (c *coder) waitAgent(build uuid.UUID) {
	c.ns.t.Helper()
	eventually(c.ns.t, "the agent is connected", func() error {
		b, err := c.WorkspaceBuild(ctx, build)
		if err != nil {
			return err
		}
		var status codersdk.WorkspaceAgentStatus
		for _, r := range b.Resources {
			for _, a := range r.Agents {
				status = a.Status
			}
		}
		return expect(status == codersdk.WorkspaceAgentConnected, "it is %q", status)
	})
}
