//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

func (c *coder) template(name string) codersdk.Template {
	t := c.ns.t
	t.Helper()
	all, err := c.Templates(ctx, codersdk.TemplateFilter{ExactName: name})
	must(t, err)
	must(t, same("templates named "+name, 1, len(all)))
	return all[0]
}

// createWorkspace starts the first build of a workspace for whoever is signed in.
func (c *coder) createWorkspace(name, template string) codersdk.Workspace {
	c.ns.t.Helper()
	w, err := c.CreateUserWorkspace(ctx, codersdk.Me, codersdk.CreateWorkspaceRequest{Name: name, TemplateID: c.template(template).ID})
	must(c.ns.t, err)
	return w
}

// build starts, stops or deletes a workspace, and waits until that has ended as wanted.
func (c *coder) build(w codersdk.Workspace, transition codersdk.WorkspaceTransition, want codersdk.WorkspaceStatus) {
	c.ns.t.Helper()
	b, err := c.CreateWorkspaceBuild(ctx, w.ID, codersdk.CreateWorkspaceBuildRequest{Transition: transition})
	must(c.ns.t, err)
	c.waitBuild(b.ID, want)
}

// waitBuild waits until a build has ended, and fails with its log unless it ended as wanted.
func (c *coder) waitBuild(id uuid.UUID, want codersdk.WorkspaceStatus) (b codersdk.WorkspaceBuild) {
	t := c.ns.t
	t.Helper()
	eventually(t, "the workspace's build has ended", func() (err error) {
		b, err = c.WorkspaceBuild(ctx, id)
		if err != nil {
			return err
		}
		return expect(b.Job.CompletedAt != nil, "it is %s", b.Job.Status)
	})
	if b.Status != want {
		t.Fatalf("the workspace is %s, not %s: %s\n%s", b.Status, want, b.Job.Error, c.buildLog(id))
	}
	return b
}

// ssh runs a command in a workspace with `coder ssh`, as whoever is signed in, and returns its standard output.
func (c *coder) ssh(workspace, command string) string {
	t := c.ns.t
	t.Helper()
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := c.sshCommand(limited, workspace, command)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("cannot run %q in the workspace %s: %v\n%s", command, workspace, err, &stderr)
	}
	return string(out)
}

func (c *coder) sshCommand(ctx context.Context, workspace, command string) *exec.Cmd {
	t := c.ns.t
	t.Helper()
	if !onNode {
		t.Skip("the coder command can reach a Service only on the test node")
	}
	cmd := exec.CommandContext(ctx, os.Getenv("CODER"), "ssh", "--disable-autostart", workspace, "--", command)
	cmd.Env = []string{"HOME=" + t.TempDir(), "CODER_URL=" + c.URL.String(), "CODER_SESSION_TOKEN=" + c.SessionToken()}
	return cmd
}

// sshDuring keeps one session open while something is done, and opens a new one every second. It returns the
// longest silence in the first, and the longest that a new one took, with its retries.
func (c *coder) sshDuring(workspace string, do func()) (stall, connect time.Duration) {
	running, stop := context.WithCancel(ctx)
	session := c.sshCommand(running, workspace, "while echo; do sleep 0.1; done")
	lines := bufio.NewScanner(sure(session.StdoutPipe()))
	must(c.ns.t, session.Start())
	must(c.ns.t, expect(lines.Scan(), "the session has not begun"))

	var both sync.WaitGroup
	both.Go(func() {
		last := time.Now()
		for lines.Scan() {
			stall, last = max(stall, time.Since(last)), time.Now()
		}
		<-running.Done() // A session that has ended early is silent from then on.
		stall = max(stall, time.Since(last))
	})
	// A new one doesn't wait for the last, or the slowest would depend on where in the rollout that had ended.
	var mu sync.Mutex
	connectAnew := func() error {
		began := time.Now()
		for c.sshCommand(running, workspace, "true").Run() != nil && running.Err() == nil {
			time.Sleep(probeInterval)
		}
		mu.Lock()
		defer mu.Unlock()
		connect = max(connect, time.Since(began))
		return nil
	}
	both.Go(func() {
		// The limit keeps a long outage from filling the machine with clients.
		var attempts errgroup.Group
		attempts.SetLimit(5)
		for running.Err() == nil {
			attempts.TryGo(connectAnew)
			time.Sleep(time.Second)
		}
		_ = attempts.Wait() // None has an error.
	})
	do()
	stop()
	_ = session.Wait() // It has been killed.
	both.Wait()
	return stall, connect
}

func (c *coder) buildLog(id uuid.UUID) string {
	t := c.ns.t
	t.Helper()
	res, err := c.Request(ctx, http.MethodGet, fmt.Sprintf("/api/v2/workspacebuilds/%s/logs", id), nil)
	must(t, err)
	defer res.Body.Close()
	log, err := io.ReadAll(res.Body)
	must(t, err)
	return string(log)
}
