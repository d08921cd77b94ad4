//go:build realcoder

package provider_test

import (
	"net/http"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// realWorkspace has no Terraform provider to use, and so neither an agent nor a parameter.
func realWorkspace(e *ct.Env) {
	ctx, owner, tpl := e.Context(), ct.User("developer"), ct.Template("for-workspaces")
	owner.Spec.ForProvider.Roles = nil
	e.Ready(owner)
	publish := func(text string) string {
		tpl.Spec.ForProvider.Files["main.tf"], tpl.Spec.ForProvider.DefaultTTL = ct.MainTF+text, "4h"
		tpl.Spec.ForProvider.SkipRehearsal = true
		e.Ready(tpl)
		return tpl.Status.AtProvider.ActiveVersion
	}
	cr := ct.Workspace("dev", "", "for-workspaces")
	spec, status := &cr.Spec.ForProvider, &cr.Status.AtProvider
	settle := func() string {
		for range 480 {
			reason := e.Settle(cr)
			if reason != v1alpha1.ReasonBuilding && (reason != v1alpha1.ReasonInUse || status.Status == "failed") {
				return reason
			}
			time.Sleep(250 * time.Millisecond)
		}
		return "still building"
	}
	expect := func(reason, state string, builds int32, phrases ...string) {
		e.Helper()
		e.Apply(cr)
		settle()
		e.Expect(cr, reason, phrases...)
		e.Equal("the status and the builds", []any{state, builds}, []any{status.Status, status.BuildNumber})
	}

	publish("resource \"terraform_data\" \"b\" {\n provisioner \"local-exec\" { command = \"echo no luck; false\" }\n}")
	spec.UserRef, spec.TTL = &v1alpha1.Reference{Name: owner.Name}, "0h"
	spec.AutostartSchedule = new("CRON_TZ=Europe/Berlin 30 8 * * 1-5")
	expect(v1alpha1.ReasonBuildFailed, "failed", 1, "no luck")
	first := publish("")
	expect(ct.Available, "running", 2)
	e.ExpectRest(cr)
	e.Equal("the schedule", []string{*spec.AutostartSchedule, ""}, []string{status.AutostartSchedule, status.TTL})
	id := uuid.MustParse(status.ID)

	spec.TemplateVersion, spec.TTL, spec.AutostartSchedule = publish("# edited"), "90m30s", new("")
	expect(ct.Available, "running", 3)
	e.Equal("the schedule", []string{"", "1h30m0s"}, []string{status.AutostartSchedule, status.TTL})

	stop := codersdk.CreateWorkspaceBuildRequest{Transition: codersdk.WorkspaceTransitionStop}
	awaitBuild(e, ct.Get(e.Admin.CreateWorkspaceBuild(ctx, id, stop))(e).ID)
	spec.TemplateVersion = "none"
	expect(v1alpha1.ReasonInputMissing, "stopped", 4, "templateVersion")
	spec.TemplateVersion = first
	expect(v1alpha1.ReasonStopped, "stopped", 5)
	e.Equal("the version", first, status.TemplateVersion)
	spec.Parameters = map[string]string{"size": "large"}
	expect(v1alpha1.ReasonInvalid, "stopped", 5, "size")

	spec.Parameters, spec.DeletionPolicy = nil, v1alpha1.WorkspaceDelete
	e.Delete(e.Apply(cr))
	e.Equal("the resource", ct.Gone, settle())
	_, err := e.Admin.Workspace(ctx, id)
	e.Equal("the workspace is deleted", true, coder.WasDeleted(err))
	e.Equal("builds asked for", 4, e.Count(http.MethodPost, "/builds"))
}

// settleBuilds is Settle for a Workspace, whose builds take real time.
func settleBuilds(e *ct.Env, cr *v1alpha1.Workspace) *v1alpha1.Workspace {
	e.Apply(cr)
	for range 480 {
		if e.Settle(cr) != v1alpha1.ReasonBuilding {
			break
		}
		time.Sleep(250 * time.Millisecond)
	}
	return cr
}

// realPinnedMove tells a home that was kept from a new one by the ID that Terraform gave it.
func realPinnedMove(e *ct.Env) {
	tpl := ct.Template("pinned")
	publish := func(text string) string {
		tpl.Spec.ForProvider.Files = map[string]string{"main.tf": text}
		e.Ready(tpl)
		return tpl.Status.AtProvider.ActiveVersion
	}
	destructive := publish(strings.Replace(homeTF, `"a"`, `"b"`, 1))
	harmless := publish(homeTF + "# edited")
	cr := ct.Workspace("pinned", codersdk.Me, "pinned")
	spec, status := &cr.Spec.ForProvider, &cr.Status.AtProvider
	spec.TemplateVersion = publish(homeTF)
	e.Expect(settleBuilds(e, cr), ct.Available)
	home := homeOf(e, uuid.MustParse(status.ID))

	for _, move := range [][2]string{{harmless, ct.Available}, {destructive, v1alpha1.ReasonDestroysData}} {
		spec.TemplateVersion = move[0]
		e.Expect(settleBuilds(e, cr), v1alpha1.ReasonTesting)
		e.Expect(tpl, ct.Available)
		e.Expect(settleBuilds(e, cr), move[1])
		e.Equal("the version and the home", []string{harmless, home}, []string{status.TemplateVersion, homeOf(e, uuid.MustParse(status.ID))})
	}

	spec.ApprovedVersion = destructive
	e.Expect(settleBuilds(e, cr), ct.Available)
	e.Equal("the home is still the same", false, homeOf(e, uuid.MustParse(status.ID)) == home)
}
