package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/template"
	"github.com/coderplane/coderplane/internal/provider/user"
	"github.com/coderplane/coderplane/internal/provider/workspace"
)

const (
	start   = codersdk.WorkspaceTransitionStart
	stop    = codersdk.WorkspaceTransitionStop
	destroy = codersdk.WorkspaceTransitionDelete

	starter = "codertest_volume.home codertest_mutable.size codertest_mutable.shell codertest_immutable.region "
	weekday = "CRON_TZ=Europe/Berlin 30 8 * * 1-5"
)

func newEnv(t testing.TB) *ct.Env { return ct.New(t, workspace.Kind, template.Kind, user.Kind) }

// publish gives the template starter a new active version, with no rehearsal, and returns its name.
func publish(e *ct.Env, text string) string {
	e.Helper()
	tpl := ct.Template("starter")
	e.Reload(tpl)
	tpl.Spec.ForProvider.Files = map[string]string{"main.tf": ct.MainTF + "# " + starter + text}
	tpl.Spec.ForProvider.DefaultTTL = "4h"
	tpl.Spec.ForProvider.SkipRehearsal = true
	e.Ready(tpl)
	return tpl.Status.AtProvider.ActiveVersion
}

func dev() (*v1alpha1.Workspace, *v1alpha1.WorkspaceParameters) {
	cr := ct.Workspace("dev", codertest.OwnerUsername, "starter")
	return cr, &cr.Spec.ForProvider
}

func running(e *ct.Env) (*v1alpha1.Workspace, *v1alpha1.WorkspaceParameters) {
	e.Helper()
	publish(e, "")
	cr, spec := dev()
	e.Ready(cr)
	return cr, spec
}

// current returns the workspace dev, once its build has had time to end.
func current(e *ct.Env) (w codersdk.Workspace) {
	e.Helper()
	for range 3 {
		w = ct.Get(e.Admin.WorkspaceByOwnerAndName(e.Context(), codersdk.Me, "dev", codersdk.WorkspaceOptions{}))(e)
	}
	return w
}

// is checks the workspace's status, and how many builds it has had.
func is(e *ct.Env, status string, builds int) {
	e.Helper()
	b := current(e).LatestBuild
	e.Equal("the status and the builds", fmt.Sprint(status, " ", builds), fmt.Sprint(b.Status, " ", b.BuildNumber))
}

func hasParameters(e *ct.Env, want string) {
	e.Helper()
	var got []string
	for _, p := range ct.Get(e.Admin.WorkspaceBuildParameters(e.Context(), current(e).LatestBuild.ID))(e) {
		got = append(got, p.Name+"="+p.Value)
	}
	e.Equal("the parameters", want, strings.Join(got, " "))
}

// ownerCreates makes the workspace dev in Coder.
func ownerCreates(e *ct.Env) uuid.UUID {
	org := ct.Get(e.Admin.OrganizationID(e.Context(), ""))(e)
	req := codersdk.CreateWorkspaceRequest{Name: "dev", TemplateID: ct.Get(e.Admin.TemplateByName(e.Context(), org, "starter"))(e).ID}
	ct.Get(e.Admin.CreateUserWorkspace(e.Context(), codersdk.Me, req))(e)
	return current(e).ID
}

func ownerBuilds(e *ct.Env, to codersdk.WorkspaceTransition, values ...codersdk.WorkspaceBuildParameter) {
	e.Helper()
	id, req := current(e).ID, codersdk.CreateWorkspaceBuildRequest{Transition: to, RichParameterValues: values}
	ct.Get(e.Admin.CreateWorkspaceBuild(e.Context(), id, req))(e)
	for range 2 {
		ct.Get(e.Admin.Workspace(e.Context(), id))(e)
	}
}

func failing(e *ct.Env, fails bool) {
	e.Fake.EachWorkspace("dev", func(w *codertest.Workspace) { w.Fails = fails })
}

func volumes(e *ct.Env, want int) {
	e.Helper()
	got := 0
	e.Fake.EachWorkspace("", func(w *codertest.Workspace) {
		got += len(w.Volumes)
		e.Equal("orphaned", false, w.Orphaned)
	})
	e.Equal("volumes", want, got)
}
