//go:build e2e

package e2e

import (
	"fmt"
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
		xr.waitCondition("CoderSynced=False/ImportFailed", "greeter", "taem")
		xr.waitReady()
		consistently(t, 3*time.Second, "it is Ready", func() error {
			_, err := xr.hasCondition("Ready=True")
			return err
		})
		must(t, same("phase", "Ready", xr.field("status.phase")))
		must(t, same("the active version", first, c.template("greeter").ActiveVersionID))
	})

	step(t, "Its repair becomes the active version", func() {
		xr.patch(`spec: {templates: %s}`, greeter("Welcome, ${var.team}"))
		xr.waitReady()
		must(t, expect(c.template("greeter").ActiveVersionID != first, "it is Ready, and the first version is still active"))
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
	build := c.waitBuild(c.createWorkspace(name, "greeter").LatestBuild.ID, codersdk.WorkspaceStatusRunning)
	log := c.buildLog(build.ID)
	must(t, expect(strings.Contains(log, "(local-exec): "+greeting), "Terraform didn't say %q:\n%s", greeting, log))
}

func (c *coder) countVersions(template string) int {
	c.ns.t.Helper()
	all, err := c.TemplateVersionsByTemplate(ctx, codersdk.TemplateVersionsByTemplateRequest{TemplateID: c.template(template).ID, IncludeArchived: true})
	must(c.ns.t, err)
	return len(all)
}
