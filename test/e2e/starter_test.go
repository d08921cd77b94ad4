//go:build e2e

package e2e

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
)

// TestStarterTemplate follows the README, from one manifest to a workspace whose agent is connected.
func TestStarterTemplate(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.applyFile("examples/templates/xr.yaml", "value: coder", "value: "+ns.name)
	xr.waitReady()
	ns.offerAgent()
	c := ns.coder("coder")
	c.signIn(firstAdmin(xr))

	workspace := c.createWorkspace("first", "pod")
	name := "workspace-" + workspace.ID.String()
	pod, home := ns.object(kindPod, name), ns.object(kindVolumeClaim, name)
	inWorkspace := func(command string) string {
		p := &corev1.Pod{}
		must(t, pod.read(p))
		return ns.exec(p, "sh", "-c", command)
	}

	step(t, "The workspace runs as a pod, and its agent connects", func() {
		c.waitAgent(c.waitBuild(workspace.LatestBuild.ID, codersdk.WorkspaceStatusRunning).ID)
		inWorkspace("echo kept > /home/coder/note")
	})

	step(t, "A stop removes the pod, and the home folder outlasts it", func() {
		c.build(workspace, codersdk.WorkspaceTransitionStop, codersdk.WorkspaceStatusStopped)
		pod.waitGone()
		c.build(workspace, codersdk.WorkspaceTransitionStart, codersdk.WorkspaceStatusRunning)
		must(t, same("the note", "kept\n", inWorkspace("cat /home/coder/note")))
	})

	step(t, "Deleting the workspace deletes its volume", func() {
		c.build(workspace, codersdk.WorkspaceTransitionDelete, codersdk.WorkspaceStatusDeleted)
		pod.waitGone()
		home.waitGone()
	})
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

// Built without its front end, Coder has no agent to hand out but what lies in its cache.
func (ns *namespace) offerAgent() {
	ns.t.Helper()
	if onNode {
		ns.exec(ns.pod("coder"), "sh", "-c", `ln -s /opt/coder ~/.cache/coder/site/bin/coder-linux-"$(dpkg --print-architecture)"`)
	}
}
