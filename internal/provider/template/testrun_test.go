package template_test

import (
	"net/http"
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
	"github.com/coderplane/coderplane/internal/provider/template"
)

func runEnv(t testing.TB) *ct.Env { return ct.New(t, template.Kind, template.TestRunKind) }

// runOf returns a run of some text in a template, or as a first version if that is nil.
func runOf(e *ct.Env, of *v1alpha1.Template, text string) *v1alpha1.TemplateTestRun {
	run := e.TestRun(of, ct.MainTF+"# "+text)
	run.Spec.ForProvider.Test.Timeout = "10s"
	return run
}

// untouched checks that Coder's one template shows only its first version, which is active.
func untouched(e *ct.Env) {
	e.Helper()
	noTestWorkspace(e)
	all := templates(e)
	if len(all) != 1 {
		e.Fatalf("Coder has %d templates, want 1", len(all))
	}
	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: all[0].ID}
	shown := ct.Get(e.Admin.TemplateVersionsByTemplate(e.Context(), req))(e)
	if len(shown) != 1 || shown[0].ID != all[0].ActiveVersionID || !strings.HasPrefix(shown[0].Message, "Managed") {
		e.Errorf("got %d versions that aren't archived, want the Template's own alone", len(shown))
	}
}

func nothingLeft(e *ct.Env) {
	e.Helper()
	noTestWorkspace(e)
	e.Equal("templates", 0, len(templates(e)))
}

// runUntil stops in the middle of a run.
func runUntil(e *ct.Env, run *v1alpha1.TemplateTestRun, step v1alpha1.TestStep) {
	e.Helper()
	for range 60 {
		ct.Get(e.Reconcile(run))(e)
		if e.Reload(run); run.Status.AtProvider.TestWorkspace != nil && run.Status.AtProvider.TestWorkspace.Step == step {
			return
		}
	}
	e.Fatalf("the run never reaches the step %s", step)
}

func TestRunFaults(t *testing.T) {
	ct.Matrix(t, runEnv, map[string]ct.Scenario{
		"Passes": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(runOf(e, live(e, home), home+"edited")) },
			Assert:  untouched,
		},
		"FirstVersion": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(runOf(e, nil, codertest.FailsScript)) },
			Want:    v1alpha1.ReasonTestFailed,
			Assert:  nothingLeft,
		},
		"DeletedMidway": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				run := runOf(e, live(e, home), home+"edited")
				e.Apply(run)
				runUntil(e, run, v1alpha1.TestStepUpdating)
				e.Delete(run)
				return run
			},
			Want:   ct.Gone,
			Assert: untouched,
		},
	})
}

func TestRunResults(t *testing.T) {
	stories := map[string]ct.Story{}
	for text, want := range map[string][]string{
		"codertest_volume.renamed":            {v1alpha1.ReasonDestroysData, "destroys codertest_volume.home"},
		home + codertest.FailsScript:          {v1alpha1.ReasonTestFailed, "or run the test again", "with [secret]"},
		home + codertest.FailsImport:          {v1alpha1.ReasonImportFailed, "or run the test again", "with [secret]"},
		home + codertest.FailsParse:           {v1alpha1.ReasonImportFailed, "Unclosed"},
		home + codertest.RequiresExternalAuth: {ct.Available},
	} {
		stories[text] = ct.Story{Reason: "The run ends by itself, and then leaves Coder alone.", Run: func(e *ct.Env) {
			cr := live(e, home)
			secretVariable(e, cr, "printed-by-a-script")
			run := runOf(e, cr, text)
			e.Expect(e.Apply(run), want[0], want[1:]...)
			untouched(e)

			calls := len(e.Calls)
			e.Advance(2 * time.Hour)
			e.Expect(run, want[0])
			e.Delete(run)
			e.Expect(run, ct.Gone)
			e.Equal("calls after its completion", calls, len(e.Calls))
		}}
	}
	ct.Run(t, runEnv, stories)
}

func TestRun(t *testing.T) {
	ct.Run(t, runEnv, map[string]ct.Story{
		"DeletedAtAnyTime": {Reason: "An interrupt may come after any reconcile.", Run: func(e *ct.Env) {
			cr := live(e, home)
			for _, of := range []*v1alpha1.Template{cr, nil} {
				for reconciles, completed := 0, false; !completed; reconciles++ {
					run := runOf(e, of, home+codertest.RequiresExternalAuth)
					e.Apply(run)
					for range reconciles {
						ct.Get(e.Reconcile(run))(e)
					}
					e.Reload(run)
					completed = run.Status.AtProvider.CompletionTime != nil
					e.Delete(run)
					e.Expect(run, ct.Gone)
					untouched(e)
				}
			}
		}},
		"SeveralAtOnce": {Reason: "Runs meet neither each other nor the Template's own test.", Run: func(e *ct.Env) {
			cr := live(e, home)
			good, same, bad := runOf(e, cr, home+"good"), runOf(e, cr, home+"good"), runOf(e, cr, "codertest_volume.renamed")
			for _, run := range []*v1alpha1.TemplateTestRun{good, same, bad} {
				e.Apply(run)
				runUntil(e, run, v1alpha1.TestStepUpdating)
			}
			e.ExpectRest(edit(e, cr, home+"merged"))
			e.Equal("people's workspaces", &v1alpha1.WorkspaceCounts{}, cr.Status.AtProvider.Workspaces)

			e.Expect(good, ct.Available)
			e.Expect(same, ct.Available)
			e.Expect(bad, v1alpha1.ReasonDestroysData)
			e.Equal("the version that it updated from", cr.Status.AtProvider.ActiveVersion, good.Status.AtProvider.Result.From)
			noTestWorkspace(e)
		}},
		"Rollout": {Reason: "A rollout neither moves a run's workspace nor waits for it.", Run: func(e *ct.Env) {
			cr := live(e, home)
			cr.Spec.ForProvider.Rollout = &v1alpha1.TemplateRollout{Strategy: v1alpha1.RolloutStopped}
			workspace(e, "theirs")
			run := runOf(e, cr, home+"proposed")
			e.Apply(run)
			runUntil(e, run, v1alpha1.TestStepStopping)
			e.ExpectRest(edit(e, cr, home+"merged"))

			builds := e.Count(http.MethodPost, "/builds")
			e.Advance(10 * time.Minute)
			e.ExpectRest(cr)
			e.Equal("builds", builds, e.Count(http.MethodPost, "/builds"))
			e.Equal("people's workspaces", &v1alpha1.WorkspaceCounts{Outdated: 1}, cr.Status.AtProvider.Workspaces)
		}},
		"SkipRehearsal": {Reason: "The workspace must still work.", Run: func(e *ct.Env) {
			run := runOf(e, live(e, home), "codertest_volume.renamed")
			run.Spec.ForProvider.SkipRehearsal = true
			e.Expect(e.Apply(run), ct.Available)
			e.Equal("tests", 1, tests(e))
			untouched(e)
		}},
		"Timeout": {Reason: "The run of a killed command doesn't wait for a provisioner for ever.", Run: func(e *ct.Env) {
			run := runOf(e, live(e, home), home+"edited")
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = true })
			e.Expect(e.Apply(run), v1alpha1.ReasonNoProvisioner)
			e.Advance(time.Hour)
			e.Expect(run, v1alpha1.ReasonNotRehearsed, "no result after 1h", "no running provisioner")
			untouched(e)
		}},
		"InputsVanish": {Reason: "The cleanup needs none of them.", Run: func(e *ct.Env) {
			cr := live(e, home)
			secretVariable(e, cr, "soon-gone")
			run := runOf(e, cr, home+"edited")
			e.Apply(run)
			runUntil(e, run, v1alpha1.TestStepStarting)
			e.DeleteSecret("greeting")
			run.Spec.ForProvider.TemplateID = uuid.NewString()
			e.Expect(e.Apply(run), v1alpha1.ReasonNotRehearsed, "greeting")
			untouched(e)
		}},
		"BadInput": {Reason: "Nothing reaches Coder.", Run: func(e *ct.Env) {
			noArchive, noTemplate := runOf(e, nil, ""), runOf(e, nil, "")
			noArchive.Spec.ForProvider.Archive = []byte("main.tf is no archive")
			noTemplate.Spec.ForProvider.TemplateID = uuid.NewString()
			e.Expect(e.Apply(noArchive), v1alpha1.ReasonNotRehearsed, "the archive can't be read")
			e.Expect(e.Apply(noTemplate), v1alpha1.ReasonNotRehearsed, "no template with the ID")
			nothingLeft(e)
		}},
		"CoderIsDown": {Reason: "A deleted run isn't given up after two minutes, as other resources are.", Run: func(e *ct.Env) {
			run := runOf(e, live(e, home), home+"edited")
			e.Apply(run)
			runUntil(e, run, v1alpha1.TestStepChecking)
			e.Delete(run)
			e.Down = true
			e.Advance(time.Hour)
			ct.Get(e.Reconcile(run))(e)
			e.Equal("it is held", true, e.Reload(run))
			e.Equal("the reason", v1alpha1.ReasonInUse, string(run.GetCondition(xpv2.TypeReady).Reason))
			e.Down = false
			e.Expect(run, ct.Gone)
			untouched(e)
		}},
	})
}
