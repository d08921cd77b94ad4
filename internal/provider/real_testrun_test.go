//go:build realcoder

package provider_test

import (
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// realTestRun needs no provider, and so has no agent: files that do no harm fail only for that.
func realTestRun(e *ct.Env) {
	ctx, tpl := e.Context(), ct.Template("proposed")
	tpl.Spec.ForProvider.Files = map[string]string{"main.tf": homeTF}
	e.Ready(tpl)
	templates := func() int { return len(ct.Get(e.Admin.Templates(ctx, codersdk.TemplateFilter{}))(e)) }
	before := templates()

	e.Expect(e.Apply(e.TestRun(tpl, strings.Replace(homeTF, `"a"`, `"b"`, 1))), v1alpha1.ReasonDestroysData, "terraform_data.home")
	e.Expect(e.Apply(e.TestRun(tpl, `resource "terraform_data" "a" { no = 1 }`)), v1alpha1.ReasonImportFailed, "Unsupported argument")
	e.Expect(e.Apply(e.TestRun(nil, homeTF)), v1alpha1.ReasonTestFailed, "has no agent")

	// This one is deleted during its import, which Coder must end before it archives the version.
	interrupted := e.Apply(e.TestRun(tpl, homeTF+"# interrupted"))
	ct.Get(e.Reconcile(interrupted))(e)
	e.Delete(interrupted)
	e.Expect(interrupted, ct.Gone)

	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: uuid.MustParse(tpl.Status.AtProvider.ID)}
	shown := ct.Get(e.Admin.TemplateVersionsByTemplate(ctx, req))(e)
	e.Equal("versions that aren't archived", 1, len(shown))
	e.Equal("that version", activeVersion(tpl), shown[0].ID)
	e.Equal("templates", before, templates())
	e.Equal("workspaces", 0, ct.Get(e.Admin.Workspaces(ctx, codersdk.WorkspaceFilter{Template: "proposed"}))(e).Count)
}
