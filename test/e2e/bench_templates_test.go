//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
)

// BenchmarkPushToActive times a commit through its test and rehearsal, against a script that takes the same steps.
// Ours is timed from the poll that finds the commit. The two take turns.
func BenchmarkPushToActive(b *testing.B) {
	ns := &namespace{t: b, name: sure(createNamespace("bench"))}
	defer func() { must(b, deleteNamespace(ns.name)) }()
	repository, xr, template := ns.followGit("10m")
	xr.waitReady()
	c := ns.coder("coder")
	c.signIn(firstAdmin(xr))

	dir, home := b.TempDir(), b.TempDir()
	command := func(args ...string) error {
		cmd := exec.Command(os.Getenv("CODER"), args...)
		cmd.Env = []string{"HOME=" + home, "CODER_URL=" + c.URL.String(), "CODER_SESSION_TOKEN=" + c.SessionToken()}
		return runCommand(cmd)
	}
	push := func(name, text string, flags ...string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o644), command(append([]string{
			"templates", "push", "scripted", "--yes", "--ignore-lockfile", "--directory", dir, "--name", name,
			"--variable", "namespace=" + ns.name,
		}, flags...)...))
	}
	must(b, push("first", starterTemplate()))

	var ours, scripted time.Duration
	round := 0
	for b.Loop() {
		round++
		name := fmt.Sprint("round-", round)
		text := starterTemplate() + "# " + name

		active, downloads := c.template("pod").ActiveVersionID, repository.Downloads.Load()
		repository.Commit(name, map[string]string{"pod/main.tf": text})
		must(b, poll(func() error { return expect(repository.Downloads.Load() > downloads, "not polled") }))
		start := time.Now()
		must(b, poll(func() error {
			id, err := template.lookup("status.atProvider.activeVersionID")
			return errors.Join(err, expect(id != active.String(), "not active"))
		}))
		o := time.Since(start)

		start = time.Now()
		must(b, push(name, text, "--activate=false"))
		must(b, command("create", name, "--template", "scripted", "--yes"))
		must(b, command("stop", name, "--yes"))
		c.updateTo(name)
		must(b, command("delete", name, "--yes"))
		must(b, command("templates", "versions", "promote", "--template", "scripted", "--template-version", name))
		s := time.Since(start)

		b.Logf("coderplane %.1fs, script %.1fs", o.Seconds(), s.Seconds())
		ours, scripted = ours+o, scripted+s
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()/float64(b.N), "coderplane-s")
	b.ReportMetric(scripted.Seconds()/float64(b.N), "script-s")
	b.ReportMetric(ours.Seconds()/scripted.Seconds(), "ratio")
}

// updateTo takes a workspace to the version of its own name, stopped and then started, until its agent is ready. The
// coder command can update only to the active version, so this asks the API.
func (c *coder) updateTo(name string) {
	w := sure(c.WorkspaceByOwnerAndName(ctx, codersdk.Me, name, codersdk.WorkspaceOptions{}))
	version := sure(c.TemplateVersionByName(ctx, w.TemplateID, name))
	for _, to := range []codersdk.WorkspaceTransition{codersdk.WorkspaceTransitionStop, codersdk.WorkspaceTransitionStart} {
		id := sure(c.CreateWorkspaceBuild(ctx, w.ID, codersdk.CreateWorkspaceBuildRequest{TemplateVersionID: version.ID, Transition: to})).ID
		must(c.ns.t, poll(func() error {
			time.Sleep(200 * time.Millisecond) // Within Coder's rate limit.
			build, err := c.WorkspaceBuild(ctx, id)
			ready := build.Status == codersdk.WorkspaceStatusStopped
			for _, r := range build.Resources {
				ready = ready || len(r.Agents) > 0 && r.Agents[0].LifecycleState == codersdk.WorkspaceAgentLifecycleReady
			}
			return errors.Join(err, expect(ready, "it is %s", build.Status))
		}))
	}
}
