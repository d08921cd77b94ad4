package template_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

var keepInCoder = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate)

func TestRehearsalFaults(t *testing.T) {
	leaves := func(made, active int) func(*ct.Env) {
		return func(e *ct.Env) { versions(made, active)(e); noTestWorkspace(e) }
	}
	midway := func(spec xpv2.ManagedResourceSpec) func(e *ct.Env) reconciler.Managed {
		return func(e *ct.Env) reconciler.Managed {
			cr := live(e, home)
			cr.Spec.ManagedResourceSpec = spec
			edit(e, cr, home+"edited")
			reconcileUntil(e, cr, v1alpha1.TestStepStopping)
			e.Delete(cr)
			return cr
		}
	}
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"FirstVersion": {
			Arrange: func(e *ct.Env) reconciler.Managed { e.Fake.SeedLicense(); return e.Apply(withTest()) },
			Assert:  func(e *ct.Env) { leaves(1, 1)(e); e.Equal("hidden", false, e.Fake.Hidden("starter")) },
		},
		"Passes": {
			Arrange: func(e *ct.Env) reconciler.Managed { return edit(e, live(e, home), home+"edited") },
			Assert:  leaves(2, 2),
		},
		"DestroysData": {
			Arrange: func(e *ct.Env) reconciler.Managed { return edit(e, live(e, home), "codertest_volume.renamed") },
			Want:    v1alpha1.ReasonDestroysData,
			Assert:  leaves(2, 1),
		},
		"Hangs": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := withTest()
				cr.Spec.ForProvider.Test.Timeout = "1s"
				return edit(e, cr, codertest.HangsStart)
			},
			Want:   v1alpha1.ReasonTestFailed,
			Assert: leaves(1, 1),
		},
		"ScriptFails": {
			Arrange: func(e *ct.Env) reconciler.Managed { return edit(e, withTest(), codertest.FailsScript) },
			Want:    v1alpha1.ReasonTestFailed,
			Assert:  leaves(1, 1),
		},
		"Wedged": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := live(e, home)
				e.Expect(edit(e, cr, home+codertest.FailsDelete), v1alpha1.ReasonDeleteFailed)
				e.Advance(time.Minute)
				return cr
			},
			Assert: leaves(2, 2),
		},
		"DeletedMidway":  {Arrange: midway(ct.Spec()), Want: ct.Gone, Assert: noTestWorkspace},
		"RetainedMidway": {Arrange: midway(keepInCoder), Want: ct.Gone, Assert: leaves(2, 1)},
	})
}

func TestRefusals(t *testing.T) {
	const failed = v1alpha1.ReasonTestFailed
	stories := map[string]ct.Story{}
	for text, want := range map[string][]string{
		home + codertest.FailsBuild:         {failed, "fails to stop", "Error: quota exceeded"},
		home + codertest.FailsStart:         {failed, "fails to start", "Error: quota exceeded"},
		home + codertest.HangsStart:         {failed, "didn't start within 10s"},
		home + codertest.FailsScript:        {failed, `script of agent "main" failed`, "editor: not found with [secret]"},
		home + codertest.NeverConnects:      {failed, `After 10s, agent "main" hasn't connected`},
		home + codertest.UnhealthyApp:       {failed, `app "editor"`},
		home + codertest.NoAgent:            {failed, "has no agent"},
		home + codertest.RequiresParameter:  {v1alpha1.ReasonParameterRequired, codertest.RequiresParameter, "test: {parameters:"},
		"codertest_volume.renamed":          {v1alpha1.ReasonDestroysData, "destroys codertest_volume.home,", "allowReplace"},
		"no volume " + codertest.FailsBuild: {v1alpha1.ReasonDestroysData, "codertest_volume.home"},
	} {
		stories[text] = ct.Story{Reason: "The active version stays, and the content is tried once.", Run: func(e *ct.Env) {
			cr := live(e, home)
			secretVariable(e, cr, "printed-by-a-script")
			e.Expect(edit(e, cr, text), want[0], want[1:]...)
			versions(2, 1)(e)
			noTestWorkspace(e)
			tried := tests(e)
			e.Advance(time.Hour)
			e.Expect(cr, want[0])
			e.Equal("further tests", tried, tests(e))
			e.Equal("the generation that concluded", cr.Generation, cr.Status.ObservedGeneration)
			e.ExpectRest(edit(e, cr, home+"repaired"))
			versions(3, 3)(e)
		}}
	}
	ct.Run(t, newEnv, stories)
}

func TestRehearsal(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Steps": {Reason: "The status shows each step, and nothing is active before the last has ended.", Run: func(e *ct.Env) {
			cr := live(e, home)
			edit(e, cr, home+"edited")
			var steps []v1alpha1.TestStep
			for i := 0; i < 50 && (len(steps) == 0 || cr.Status.AtProvider.TestWorkspace != nil); i++ {
				versions(min(i, 1)+1, 1)(e)
				ct.Get(e.Reconcile(cr))(e)
				if e.Reload(cr); cr.Status.AtProvider.TestWorkspace != nil {
					steps = append(steps, cr.Status.AtProvider.TestWorkspace.Step)
					expectCondition(e, cr, xpv2.TypeReady, v1alpha1.ReasonTesting, "the active version stays")
					e.Equal("the generation that concluded", cr.Generation-1, cr.Status.ObservedGeneration)
				}
			}
			want := []v1alpha1.TestStep{"Building", "Stopping", "Updating", "Starting", "Checking", "Deleting"}
			e.Equal("the steps", want, slices.Compact(steps))
			e.ExpectRest(cr)
		}},
		"Tester": {Reason: "A build hands Terraform the owner's token, so that must be good for nothing.", Run: func(e *ct.Env) {
			cr := withTest()
			e.Apply(cr)
			reconcileUntil(e, cr, v1alpha1.TestStepChecking)
			name, _, _ := strings.Cut(cr.Status.AtProvider.TestWorkspace.Name, "/")
			user := ct.Get(e.Admin.User(e.Context(), name))(e)
			e.Equal("its login and roles", []any{codersdk.LoginTypeGithub, 0}, []any{user.LoginType, len(user.Roles)})
			e.ExpectRest(cr)

			ct.Get(e.Admin.UpdateUserRoles(e.Context(), name, codersdk.UpdateRoles{Roles: []string{codersdk.RoleOwner}}))(e)
			e.Expect(edit(e, cr, "edited"), v1alpha1.ReasonNameTaken, name, "has a role")
			e.Equal("tests", 1, tests(e))
		}},
		"Retry": {Reason: "Each value of the annotation, and each edit of the test, gives one more try.", Run: func(e *ct.Env) {
			cr := live(e, home)
			e.Expect(edit(e, cr, "codertest_volume.renamed"), v1alpha1.ReasonDestroysData)
			e.Expect(retryTest(e, cr, "1"), v1alpha1.ReasonDestroysData)
			e.Equal("tests and results", []int{2, 1}, []int{tests(e), len(cr.Status.AtProvider.Rehearsals)})
			cr.Spec.ForProvider.Test.AllowReplace = []string{"codertest_volume.home"}
			e.ExpectRest(e.Apply(cr))
			versions(2, 2)(e)
		}},
		"GoingBack": {Reason: "It reuses the version, and may destroy data like any other change.", Run: func(e *ct.Env) {
			cr := live(e, home)
			e.ExpectRest(edit(e, cr, home+"codertest_volume.data"))
			e.Expect(edit(e, cr, home), v1alpha1.ReasonDestroysData, "codertest_volume.data")
			versions(2, 2)(e)
			cr.Spec.ForProvider.Test.AllowReplace = []string{"codertest_volume"}
			e.ExpectRest(e.Apply(cr))
			versions(2, 1)(e)
		}},
		"Superseded": {Reason: "The workspace of content that is no longer wanted goes, and proves nothing.", Run: func(e *ct.Env) {
			cr := live(e, home)
			edit(e, cr, home+"good")
			reconcileUntil(e, cr, v1alpha1.TestStepChecking)
			e.Expect(edit(e, cr, home+codertest.FailsScript), v1alpha1.ReasonTestFailed)
			edit(e, cr, home+"good")
			reconcileUntil(e, cr, v1alpha1.TestStepUpdating)
			cr.Spec.ForProvider.Test = nil
			e.ExpectRest(edit(e, cr, home))
			versions(3, 1)(e)
			noTestWorkspace(e)
		}},
		"StatusLost": {Reason: "A restored resource can't tell what its workspace has shown.", Run: func(e *ct.Env) {
			cr := live(e, home)
			edit(e, cr, "codertest_volume.renamed")
			reconcileUntil(e, cr, v1alpha1.TestStepDeleting)
			cr.Status = v1alpha1.TemplateStatus{}
			e.Must(e.Kube.Status().Update(e.Context(), cr))
			e.Expect(cr, v1alpha1.ReasonDestroysData)
			noTestWorkspace(e)
		}},
		"Outage": {Reason: "Neither the provider's absence nor a lost job counts against a version.", Run: func(e *ct.Env) {
			cr := live(e, home)
			edit(e, cr, home+"edited")
			reconcileUntil(e, cr, v1alpha1.TestStepStopping)
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = true })
			e.Expect(cr, v1alpha1.ReasonNoProvisioner, "test workspace")
			e.Advance(time.Hour)
			e.Fake.ReapJobs()
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = false })
			e.ExpectRest(cr)
			e.Equal("tests", 2, tests(e))
		}},
		"BrokenActive": {Reason: "A version that can't start may be repaired; one that can't stop shows nothing.", Run: func(e *ct.Env) {
			cr := live(e, home+codertest.HangsStart)
			e.ExpectRest(edit(e, cr, home))
			test := cr.Spec.ForProvider.Test
			cr.Spec.ForProvider.Test = nil
			e.ExpectRest(edit(e, cr, home+codertest.FailsBuild))
			cr.Spec.ForProvider.Test = test
			e.Expect(edit(e, cr, home), v1alpha1.ReasonAwaitingApproval, "can't be rehearsed", "fails to stop")
			approve(e, cr)
		}},
		"Undeletable": {Reason: "A version that can't delete hands over to the active one.", Run: func(e *ct.Env) {
			cr := live(e, home)
			e.Expect(edit(e, cr, home+codertest.FailsDelete), v1alpha1.ReasonDeleteFailed)
			e.Advance(time.Minute)
			e.ExpectRest(cr)
			noTestWorkspace(e)
		}},
		"UndeletableWhileDeleting": {Reason: "Secrets aren't read then, so Terraform isn't quoted.", Run: func(e *ct.Env) {
			cr := live(e, home)
			edit(e, cr, home+codertest.FailsDelete)
			reconcileUntil(e, cr, v1alpha1.TestStepChecking)
			e.Delete(cr)
			e.Expect(cr, v1alpha1.ReasonDeleteFailed, "Coder has the build's log")
			e.Advance(time.Minute)
			e.Expect(cr, ct.Gone)
			noTestWorkspace(e)
		}},
		"EditedMidway": {Reason: "No edit leaves the workspace behind, whatever becomes of the template.", Run: func(e *ct.Env) {
			e.Fake.SeedOrganization("other")
			cr := live(e, home)
			e.Ready(ct.Template("theirs"))
			for i, tc := range []struct {
				change func(*v1alpha1.TemplateParameters)
				want   string
			}{
				{func(p *v1alpha1.TemplateParameters) { p.Files = map[string]string{"README.md": ""} }, v1alpha1.ReasonInvalid},
				{func(p *v1alpha1.TemplateParameters) { p.Name = "theirs" }, v1alpha1.ReasonNameTaken},
				{func(p *v1alpha1.TemplateParameters) { p.Organization = "other" }, ct.Available},
			} {
				cr.Spec.ForProvider.Name = "starter"
				edit(e, cr, fmt.Sprint(home, i))
				reconcileUntil(e, cr, v1alpha1.TestStepChecking)
				tc.change(&cr.Spec.ForProvider)
				e.Expect(e.Apply(cr), tc.want)
				e.Expect(cr, tc.want)
				noTestWorkspace(e)
			}
		}},
		"Deprecated": {Reason: "Coder would refuse the workspace, which says nothing of the version.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			cr := live(e, home)
			cr.Spec.ForProvider.DeprecationMessage = new("Use another.")
			e.Expect(edit(e, cr, home+"edited"), v1alpha1.ReasonAwaitingApproval, "deprecated")
			cr.Spec.ForProvider.DeprecationMessage = new("")
			e.ExpectRest(e.Apply(cr))
		}},
		"Wedged": {Reason: "Nothing is promoted or orphaned until Terraform has deleted the workspace.", Run: func(e *ct.Env) {
			cr := live(e, home)
			edit(e, cr, home+"edited")
			reconcileUntil(e, cr, v1alpha1.TestStepChecking)
			e.Fake.EachWorkspace("test-", func(w *codertest.Workspace) { w.Fails = true })
			e.Expect(cr, v1alpha1.ReasonDeleteFailed, "/test-", "quota exceeded")
			builds := e.Count(http.MethodPost, "/builds")
			e.Expect(cr, v1alpha1.ReasonDeleteFailed)
			e.Equal("builds at once", builds, e.Count(http.MethodPost, "/builds"))
			versions(2, 1)(e)
			e.Fake.EachWorkspace("test-", func(w *codertest.Workspace) { w.Fails = false })
			e.Advance(time.Minute)
			e.ExpectRest(cr)
		}},
		"NewParameter": {Reason: "With a value for the test it passes, and is still reported.", Run: func(e *ct.Env) {
			cr := live(e, home)
			cr.Spec.ForProvider.Test.Parameters = map[string]string{codertest.RequiresParameter: "eu"}
			e.ExpectRest(edit(e, cr, home+codertest.RequiresParameter))
			e.Equal("new", []string{codertest.RequiresParameter}, cr.Status.AtProvider.Rehearsals[0].RequiredParameters)
			e.ExpectRest(edit(e, cr, home+codertest.RequiresParameter+" edited"))
			e.Equal("no longer new", 0, len(cr.Status.AtProvider.Rehearsals[0].RequiredParameters))
		}},
	})
}

func TestPromotion(t *testing.T) {
	manual := func(cr *v1alpha1.Template) *v1alpha1.Template {
		cr.Spec.ForProvider.Promotion = v1alpha1.PromotionManual
		return cr
	}
	ct.Run(t, newEnv, map[string]ct.Story{
		"Manual": {Reason: "An approval is for one version, which isn't tested a second time.", Run: func(e *ct.Env) {
			cr := manual(live(e, home))
			e.Expect(edit(e, cr, home+"second"), v1alpha1.ReasonAwaitingApproval)
			versions(2, 1)(e)
			approve(e, cr)
			e.Equal("tests", 1, tests(e))
			e.Expect(edit(e, cr, home+"third"), v1alpha1.ReasonAwaitingApproval)
			versions(3, 2)(e)
		}},
		"ManualDoesNotOverrule": {Reason: "An approval is no pass.", Run: func(e *ct.Env) {
			cr := manual(live(e, home))
			e.Expect(edit(e, cr, "no volume"), v1alpha1.ReasonDestroysData)
			cr.Spec.ForProvider.ApprovedVersion = cr.Status.AtProvider.PendingVersion
			e.Expect(e.Apply(cr), v1alpha1.ReasonDestroysData)
		}},
		"ManualFirst": {Reason: "With no test, the template isn't made before the approval.", Run: func(e *ct.Env) {
			cr := manual(ct.Template("starter"))
			e.Expect(e.Apply(cr), v1alpha1.ReasonAwaitingApproval)
			e.Equal("templates", 0, len(templates(e)))
			approve(e, cr)
		}},
		"FirstHidden": {Reason: "With a licence no one sees a first version before it has passed.", Run: func(e *ct.Env) {
			e.Fake.SeedLicense()
			cr := manual(withTest())
			e.Expect(edit(e, cr, codertest.FailsBuild), v1alpha1.ReasonTestFailed, "untested, and hidden")
			e.Expect(edit(e, cr, "repaired"), v1alpha1.ReasonAwaitingApproval)
			e.Equal("hidden", true, e.Fake.Hidden("starter"))
			approve(e, cr)
			e.Equal("hidden", false, e.Fake.Hidden("starter"))
		}},
		"FirstUntested": {Reason: "Without one it can't be shown again, so it is only reported, by any later resource too.", Run: func(e *ct.Env) {
			cr := withTest()
			cr.Spec.ManagedResourceSpec = keepInCoder
			e.Expect(edit(e, cr, home+codertest.FailsScript), v1alpha1.ReasonTestFailed, "untested")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			cr = withTest()
			e.Expect(edit(e, cr, home+codertest.FailsScript), v1alpha1.ReasonTestFailed, "untested")
			s := cr.Status.AtProvider
			e.Equal("hidden, untested, active", []any{false, true, ""}, []any{e.Fake.Hidden("starter"), s.Untested, s.ActiveVersionID})

			workspace(e, "eager")
			e.Expect(edit(e, cr, "no volume"), v1alpha1.ReasonDestroysData)
			e.ExpectRest(edit(e, cr, home))
			first := ct.Get(e.Admin.TemplateVersion(e.Context(), uuid.MustParse(s.PendingVersionID)))(e)
			e.Equal("untested", []bool{false, false}, []bool{cr.Status.AtProvider.Untested, strings.Contains(first.Message, "Untested")})
		}},
	})
}
