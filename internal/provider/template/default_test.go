package template_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// inUse returns a template with that text and no test, of which a person has a workspace.
func inUse(e *ct.Env, text string) *v1alpha1.Template {
	e.Helper()
	cr := ct.Template("starter")
	e.Expect(edit(e, cr, text), ct.Available)
	e.Fake.SeedExternalAuth(codertest.OwnerUsername)
	ct.Get(e.Admin.CreateUserWorkspace(e.Context(), codersdk.Me, codersdk.CreateWorkspaceRequest{
		Name: "theirs", TemplateID: templates(e)[0].ID,
		RichParameterValues: []codersdk.WorkspaceBuildParameter{{Name: codertest.RequiresParameter, Value: "theirs"}},
	}))(e)
	return cr
}

func TestDefaultRehearsalFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"DestroysDataBehindExternalAuth": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				return edit(e, inUse(e, home+codertest.RequiresExternalAuth), codertest.RequiresExternalAuth)
			},
			Want:   v1alpha1.ReasonDestroysData,
			Assert: func(e *ct.Env) { versions(3, 1)(e); noTestWorkspace(e) },
		},
	})
}

func TestDefaultRehearsal(t *testing.T) {
	stories := map[string]ct.Story{
		"NoWorkspaces": {Reason: "There is nothing to lose.", Run: func(e *ct.Env) {
			cr := ct.Template("starter")
			e.ExpectRest(edit(e, cr, home))
			e.ExpectRest(edit(e, cr, "no volume"))
			e.Equal("tests", 0, tests(e))
		}},
		"AlreadyLive": {Reason: "What is active isn't rehearsed, as after an upgrade of coderplane.", Run: func(e *ct.Env) {
			e.ExpectRest(inUse(e, home))
			e.Equal("tests", 0, tests(e))
		}},
		"DestroysData": {Reason: "An approval doesn't overrule a loss that has been seen.", Run: func(e *ct.Env) {
			cr := inUse(e, home)
			e.Expect(edit(e, cr, "codertest_volume.renamed"), v1alpha1.ReasonDestroysData,
				`test: {allowReplace: ["codertest_volume.home"]}`)
			cr.Spec.ForProvider.ApprovedVersion = cr.Status.AtProvider.PendingVersion
			e.Expect(e.Apply(cr), v1alpha1.ReasonDestroysData)
			versions(2, 1)(e)
			noTestWorkspace(e)

			cr.Spec.ForProvider.SkipRehearsal = true
			e.ExpectRest(e.Apply(cr))
			versions(2, 2)(e)
			e.Equal("tests", 1, tests(e))
		}},
		"ApprovalIsForOneVersion": {Reason: "The next is rehearsed, and waits again.", Run: func(e *ct.Env) {
			cr := inUse(e, home+codertest.RequiresParameter)
			edit(e, cr, home+codertest.RequiresParameter+" second")
			e.Settle(cr)
			approve(e, cr)
			e.Expect(edit(e, cr, home+codertest.RequiresParameter+" third"), v1alpha1.ReasonAwaitingApproval)
			versions(3, 2)(e)
		}},
		"StatusLost": {Reason: "The test workspace is found, though the spec has no test.", Run: func(e *ct.Env) {
			cr := inUse(e, home)
			edit(e, cr, "no volume")
			reconcileUntil(e, cr, v1alpha1.TestStepUpdating)
			cr.Status = v1alpha1.TemplateStatus{}
			e.Must(e.Kube.Status().Update(e.Context(), cr))
			e.Expect(cr, v1alpha1.ReasonDestroysData)
			noTestWorkspace(e)
		}},
	}
	const parameter = home + codertest.RequiresParameter + " "
	for name, texts := range map[string][2]string{
		"Harmless":        {home, home + "edited"},
		"NewImage":        {home + "docker_image.old", home + "docker_image.new"},
		"NoAgent":         {home, home + codertest.NoAgent},
		"AgentIsIgnored":  {home, home + codertest.NeverConnects},
		"Option":          {parameter + codertest.OffersOption, parameter + codertest.OffersOption + " edited"},
		"Preset":          {parameter + codertest.OffersPreset, parameter + codertest.OffersPreset + " edited"},
		"NewOption":       {home, parameter + codertest.OffersOption},
		"ExternalAuth":    {home + codertest.RequiresExternalAuth, home + codertest.RequiresExternalAuth + " edited"},
		"NewExternalAuth": {home, home + codertest.RequiresExternalAuth},
	} {
		stories["Passes/"+name] = ct.Story{Reason: "It loses nothing, and needs no one.", Run: func(e *ct.Env) {
			cr := inUse(e, texts[0])
			first := cr.Status.AtProvider.ActiveVersion
			e.ExpectRest(edit(e, cr, texts[1]))
			e.Equal("tests, and whether the first version is active", []any{1, false},
				[]any{tests(e), cr.Status.AtProvider.ActiveVersion == first})
			noTestWorkspace(e)
		}}
	}
	for name, tc := range map[string]struct{ old, next, why string }{
		"Parameter":    {parameter, parameter + "edited", "no default, no preset and no option"},
		"NewParameter": {home, parameter, "no default, no preset and no option"},
		"OldCantStop":  {home + codertest.FailsBuild, home, "fails to stop"},
		"NewCantStart": {home, home + codertest.FailsStart, "Error: quota exceeded"},
	} {
		stories["Waits/"+name] = ct.Story{Reason: "Only a person's word stands in for the rehearsal.", Run: func(e *ct.Env) {
			cr := inUse(e, tc.old)
			e.Expect(edit(e, cr, tc.next), v1alpha1.ReasonAwaitingApproval, tc.why)
			e.Expect(cr, v1alpha1.ReasonAwaitingApproval, "add approvedVersion: "+cr.Status.AtProvider.PendingVersion)
			versions(2, 1)(e)
			noTestWorkspace(e)
			approve(e, cr)
		}}
	}
	ct.Run(t, newEnv, stories)
}

func TestExternalAuth(t *testing.T) {
	const needsToken = home + codertest.RequiresExternalAuth + " "
	ct.Run(t, newEnv, map[string]ct.Story{
		"FirstVersion": {Reason: "It is tested like any other, and one blank version serves all tests.", Run: func(e *ct.Env) {
			cr := withTest()
			cr.Spec.ForProvider.KeepVersions = new(int32(0))
			e.ExpectRest(edit(e, cr, needsToken))
			versions(2, 1)(e)
			e.ExpectRest(edit(e, cr, needsToken+"edited"))
			versions(3, 3)(e)
			noTestWorkspace(e)
		}},
		"BlankVersionArchived": {Reason: "Coder's own sweep takes it.", Run: func(e *ct.Env) {
			cr := withTest()
			e.ExpectRest(edit(e, cr, needsToken))
			blank := ct.Get(e.Admin.OrganizationProvisionerJobs(e.Context(), org(e), nil))(e)[0].Input.TemplateVersionID
			e.Must(e.Admin.SetArchiveTemplateVersion(e.Context(), *blank, true))
			e.ExpectRest(edit(e, cr, needsToken+"edited"))
		}},
		"ScriptNeedsTheToken": {Reason: "A failure with no token says nothing of the version.", Run: func(e *ct.Env) {
			cr := withTest()
			e.Expect(edit(e, cr, needsToken+codertest.FailsScript), v1alpha1.ReasonAwaitingApproval, "no token", "editor: not found")
			approve(e, cr)
			e.Equal("untested", false, cr.Status.AtProvider.Untested)
		}},
	})
}

func TestTester(t *testing.T) {
	name := func(e *ct.Env) string { return "coderplane-test-" + org(e).String()[:8] }
	// released makes the account as earlier releases did, and then upgrades Coder.
	released := func(e *ct.Env) uuid.UUID {
		e.Fake.Configure(func(s *codertest.Settings) { s.Version = codertest.Oldest })
		defer e.Fake.Configure(func(s *codertest.Settings) { s.Version = e.Version })
		return ct.Get(e.Admin.CreateUserWithOrgs(e.Context(), codersdk.CreateUserRequestWithOrgs{
			Username: name(e), Email: name(e) + "@coderplane.invalid", UserLoginType: codersdk.LoginTypeNone,
			OrganizationIDs: []uuid.UUID{org(e)},
		}))(e).ID
	}
	ct.Run(t, newEnv, map[string]ct.Story{
		"PasswordsOff": {Reason: "It needs none.", Run: func(e *ct.Env) {
			e.Fake.Configure(func(s *codertest.Settings) { s.DisablePasswordAuth = true })
			e.ExpectRest(e.Apply(withTest()))
			e.Equal("its status", codersdk.UserStatusDormant, ct.Get(e.Admin.User(e.Context(), name(e)))(e).Status)
		}},
		"Released": {Reason: "It is replaced only once Coder has given it a login with a password.", Run: func(e *ct.Env) {
			id := released(e)
			e.ExpectRest(e.Apply(withTest()))
			user := ct.Get(e.Admin.User(e.Context(), name(e)))(e)
			e.Equal("replaced", e.Version == codertest.Newest, user.ID != id)
			e.Equal("has a password", false, user.LoginType == codersdk.LoginTypePassword)
		}},
		"ReleasedWithAWorkspace": {Reason: "No test runs as an account that someone may sign in to.", Run: func(e *ct.Env) {
			released(e)
			cr := live(e, home)
			ct.Get(e.Admin.CreateUserWorkspace(e.Context(), name(e), codersdk.CreateWorkspaceRequest{Name: "left", TemplateID: templates(e)[0].ID}))(e)
			e.Fake.Configure(func(s *codertest.Settings) { s.Version = codertest.Newest })
			e.Expect(edit(e, cr, home+"edited"), v1alpha1.ReasonNameTaken, "delete that workspace")
			e.Equal("tests", 0, tests(e))
		}},
		"Woken": {Reason: "An active account takes a licence seat.", Run: func(e *ct.Env) {
			cr := withTest()
			e.ExpectRest(edit(e, cr, codertest.UsesOwnersToken))
			for _, user := range ct.Get(e.Admin.Users(e.Context(), codersdk.UsersRequest{}))(e).Users {
				e.Equal(user.Username+" is a tester", false, strings.HasPrefix(user.Username, "coderplane-test-"))
			}
			e.ExpectRest(edit(e, cr, "edited"))
			e.Equal("accounts made", 2, e.Count(http.MethodPost, "/users"))
		}},
	})
}
