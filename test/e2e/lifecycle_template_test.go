//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
)

// greeter returns a list of one template, whose builds log a greeting. It needs no Terraform provider.
func greeter(greeting string) string {
	return fmt.Sprintf(`[{name: greeter, variables: [{name: team, value: blue}], files: {main.tf: %q}}]`, `
variable "team" {
  type = string
}

resource "terraform_data" "workspace" {
  provisioner "local-exec" {
    command = "printf '%s\\n' \"$GREETING\""
    environment = {
      GREETING = "`+greeting+`"
    }
  }
  input = "`+greeting+`"
}
`)
}

func editTemplate(t *testing.T, xr *object) {
	c, rolled := operator(xr), rollouts(xr.ns)
	first := c.template("greeter").ActiveVersionID

	step(t, "A broken edit is shown, and takes nothing away", func() {
		xr.patch(`spec: {templates: %s}`, greeter("Welcome, ${var.taem}"))
		checkMessage(t, xr.waitCondition("CoderSynced=False/ImportFailed"), "greeter", "taem")
		consistently(t, 3*time.Second, "it is Ready", func() error {
			_, err := xr.hasCondition("Ready=True")
			return err
		})
		must(t, same("phase", "Ready", xr.field("status.phase")))
		must(t, same("the active version", first, c.template("greeter").ActiveVersionID))
	})

	step(t, "Its repair becomes the active version", func() {
		xr.patch(`spec: {templates: %s}`, greeter("Welcome, ${var.team}"))
		eventually(t, "another version is active", func() error {
			return expect(c.template("greeter").ActiveVersionID != first, "the first one is")
		})
		xr.waitCondition("CoderSynced=True")
		xr.waitReady()
		checkBuilds(xr, "second", "Welcome, blue")
		must(t, same("versions, one for each content", 3, c.countVersions("greeter")))
		checkRollouts(xr.ns, rolled)
	})
}

// checkBuilds has the administrator create a workspace from the greeter, and finds the greeting in its log.
func checkBuilds(xr *object, name, greeting string) {
	t := xr.ns.t
	t.Helper()
	c := xr.ns.coder(xr.name)
	c.signIn(firstAdmin(xr))
	workspace, err := c.CreateUserWorkspace(ctx, codersdk.Me, codersdk.CreateWorkspaceRequest{Name: name, TemplateID: c.template("greeter").ID})
	must(t, err)

	build := workspace.LatestBuild
	eventually(t, "the build of workspace "+name+" has ended", func() error {
		if build, err = c.WorkspaceBuild(ctx, workspace.LatestBuild.ID); err != nil {
			return err
		}
		return expect(build.Job.CompletedAt != nil, "it is %s", build.Job.Status)
	})
	res, err := c.Request(ctx, http.MethodGet, fmt.Sprintf("/api/v2/workspacebuilds/%s/logs", build.ID), nil)
	must(t, err)
	defer res.Body.Close()
	log, err := io.ReadAll(res.Body)
	must(t, err)
	must(t, expect(build.Status == codersdk.WorkspaceStatusRunning, "the workspace is %s: %s\n%s", build.Status, build.Job.Error, log))
	must(t, expect(strings.Contains(string(log), "(local-exec): "+greeting), "Terraform didn't say %q:\n%s", greeting, log))
}

func (c *coder) template(name string) codersdk.Template {
	t := c.ns.t
	t.Helper()
	all, err := c.Templates(ctx, codersdk.TemplateFilter{ExactName: name})
	must(t, err)
	must(t, same("templates named "+name, 1, len(all)))
	return all[0]
}

func (c *coder) countVersions(template string) int {
	c.ns.t.Helper()
	all, err := c.TemplateVersionsByTemplate(ctx, codersdk.TemplateVersionsByTemplateRequest{TemplateID: c.template(template).ID, IncludeArchived: true})
	must(c.ns.t, err)
	return len(all)
}
