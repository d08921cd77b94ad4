package template_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const rolledOut = v1alpha1.ConditionRolledOut

// rollOut edits a template whose workspaces were last used long ago.
func rollOut(e *ct.Env, cr *v1alpha1.Template, text string, parallel int32) reconciler.Managed {
	e.Advance(time.Hour)
	cr.Spec.ForProvider.Rollout = &v1alpha1.TemplateRollout{Strategy: v1alpha1.RolloutStopped, MaxParallel: &parallel}
	return edit(e, cr, text)
}

// states says of each workspace how it is, and how many builds it has had.
func states(e *ct.Env, ids ...uuid.UUID) (all []string) {
	for _, id := range ids {
		w := built(e, id)
		all = append(all, fmt.Sprintf("%s outdated=%t %d", w.LatestBuild.Status, w.Outdated, w.LatestBuild.BuildNumber))
	}
	e.Fake.EachWorkspace("", func(w *codertest.Workspace) { e.Equal("volumes lost", 0, len(w.Lost)) })
	return all
}

const (
	moved   = "stopped outdated=false 3"
	left    = "stopped outdated=true 2"
	running = "running outdated=true 1"
)

func counts(e *ct.Env, cr *v1alpha1.Template, current, outdated, failed int32) {
	e.Helper()
	want := &v1alpha1.WorkspaceCounts{Current: current, Outdated: outdated, Failed: failed}
	e.Equal("the counts", want, cr.Status.AtProvider.Workspaces)
}

func archived(e *ct.Env) (all []bool) {
	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: templates(e)[0].ID, IncludeArchived: true}
	for _, v := range ct.Get(e.Admin.TemplateVersionsByTemplate(e.Context(), req))(e) {
		all = append(all, v.Archived)
	}
	return all
}

func TestRolloutFaults(t *testing.T) {
	var ids []uuid.UUID
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"MoveAndArchive": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := live(e, home)
				ids = []uuid.UUID{workspace(e, "a", stop), workspace(e, "b", stop)}
				e.Expect(edit(e, cr, home+"edited"), ct.Available)
				cr.Spec.ForProvider.KeepVersions = new(int32(0))
				return rollOut(e, cr, home+"edited", 1)
			},
			Assert: func(e *ct.Env) {
				e.Equal("the workspaces", []string{moved, moved}, states(e, ids...))
				e.Equal("archived", []bool{true, false}, archived(e))
			},
		},
		"Halts": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := live(e, home)
				ids = []uuid.UUID{workspace(e, "a", stop), workspace(e, "b", stop)}
				e.Fake.EachWorkspace("a", func(w *codertest.Workspace) { w.Fails = true })
				e.Expect(edit(e, cr, home+"edited"), ct.Available)
				return rollOut(e, cr, home+"edited", 1)
			},
			Assert: func(e *ct.Env) {
				e.Equal("the workspaces", []string{"failed outdated=false 3", left}, states(e, ids...))
			},
		},
		"Unarchive": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ct.Template("starter")
				cr.Spec.ForProvider.KeepVersions = new(int32(0))
				e.Expect(edit(e, cr, "first"), ct.Available)
				e.Expect(edit(e, cr, "second"), ct.Available)
				return edit(e, cr, "first")
			},
			Assert: func(e *ct.Env) { versions(2, 1)(e); e.Equal("archived", []bool{false, true}, archived(e)) },
		},
	})
}

func TestRollout(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"None": {Reason: "Workspaces are counted with no rollout, and none is touched.", Run: func(e *ct.Env) {
			cr := ready(e)
			old := workspace(e, "old", stop)
			e.Advance(time.Hour)
			e.ExpectRest(edit(e, cr, "edited"))
			workspace(e, "fresh")
			broken := workspace(e, "broken")
			e.Fake.EachWorkspace("broken", func(w *codertest.Workspace) { w.Fails = true })
			build(e, broken, stop)
			e.ExpectRest(cr)
			counts(e, cr, 1, 1, 1)
			e.Equal("the workspace", []string{left}, states(e, old))
			expectCondition(e, cr, rolledOut, "")
		}},
		"Stopped": {Reason: "Only a workspace that no one is using, or about to use, is moved.", Run: func(e *ct.Env) {
			cr := live(e, home)
			ids := []uuid.UUID{workspace(e, "idle", stop), workspace(e, "busy"), workspace(e, "dormant", stop), workspace(e, "due", stop)}
			used := workspace(e, "used", stop)
			e.Fake.EachWorkspace("used", func(w *codertest.Workspace) { w.LastUsedAt = e.Now().Add(time.Hour) })
			e.Fake.EachWorkspace("dormant", func(w *codertest.Workspace) { w.DormantAt = new(e.Now()) })
			e.Fake.EachWorkspace("due", func(w *codertest.Workspace) { w.NextStartAt = new(e.Now().Add(61 * time.Minute)) })
			e.Expect(rollOut(e, cr, home+"edited", 5), ct.Available)
			e.Equal("the workspaces", []string{moved, running, left, left, left}, states(e, append(ids, used)...))
			expectCondition(e, cr, rolledOut, v1alpha1.ReasonWorkspacesInUse)
			counts(e, cr, 1, 4, 0)

			build(e, ids[1], stop)
			e.ExpectRest(cr)
			e.Equal("one that its owner has just stopped", []string{left}, states(e, ids[1]))
			e.Advance(5 * time.Minute)
			e.ExpectRest(cr)
			e.Equal("the workspaces", []string{moved, moved, left, moved}, states(e, ids...))
			e.Equal("tests", 1, tests(e))

			e.Fake.EachWorkspace("dormant", func(w *codertest.Workspace) { w.DormantAt = nil })
			e.ExpectRest(cr)
			expectCondition(e, cr, rolledOut, ct.Available)
		}},
		"MaxParallel": {Reason: "The limit holds across reconciles and pages.", Run: func(e *ct.Env) {
			cr := live(e, home)
			for i := range 110 {
				workspace(e, fmt.Sprint("w", i), stop)
				e.Fake.EachWorkspace(fmt.Sprint("w", i), func(w *codertest.Workspace) {
					if i < 98 {
						w.DormantAt = new(e.Now())
					}
				})
			}
			e.Expect(edit(e, cr, home+"edited"), ct.Available)
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = true })
			before := e.Count(http.MethodPost, "/builds")
			rollOut(e, cr, home+"edited", 4)
			for range 3 {
				ct.Get(e.Reconcile(cr))(e)
			}
			e.Equal("builds at once", 4, e.Count(http.MethodPost, "/builds")-before)
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = false })
			e.ExpectRest(cr)
			counts(e, cr, 12, 98, 0)
		}},
		"OlderVersions": {Reason: "An update that is safe from the last version may not be from the one before.", Run: func(e *ct.Env) {
			cr := live(e, "codertest_volume.ancient")
			ancient := workspace(e, "ancient", stop)
			cr.Spec.ForProvider.Test, cr.Spec.ForProvider.SkipRehearsal = nil, true
			e.ExpectRest(edit(e, cr, home+"second"))
			older := workspace(e, "older", stop)
			e.ExpectRest(edit(e, cr, home+"third"))
			recent := workspace(e, "recent", stop)
			cr.Spec.ForProvider.Test, cr.Spec.ForProvider.SkipRehearsal = withTest().Spec.ForProvider.Test, false
			e.ExpectRest(rollOut(e, cr, home+"fourth", 1))
			e.Equal("the workspaces", []string{left, moved, moved}, states(e, ancient, older, recent))
			expectCondition(e, cr, rolledOut, v1alpha1.ReasonDestroysData, "owner/ancient", "codertest_volume.ancient")
			e.Equal("tests", 3, tests(e))
			noTestWorkspace(e)
		}},
		"RefusedCandidate": {Reason: "Workspaces go on to the active version, and never to a refused one.", Run: func(e *ct.Env) {
			cr := live(e, home)
			id := workspace(e, "busy")
			e.ExpectRest(rollOut(e, cr, home+"good", 1))
			e.Expect(edit(e, cr, "no volume"), v1alpha1.ReasonDestroysData)
			build(e, id, stop)
			e.Advance(time.Hour)
			e.Expect(cr, v1alpha1.ReasonDestroysData)
			e.Equal("the workspace", []string{moved}, states(e, id))
		}},
		"FailedBuild": {Reason: "It halts the rollout until that workspace is well again.", Run: func(e *ct.Env) {
			cr := live(e, home)
			a, b := workspace(e, "a", stop), workspace(e, "b", stop)
			e.Fake.EachWorkspace("a", func(w *codertest.Workspace) { w.Fails = true })
			e.ExpectRest(rollOut(e, cr, home+"edited", 1))
			expectCondition(e, cr, rolledOut, v1alpha1.ReasonHalted, "owner/a", "quota exceeded")
			e.Equal("the workspaces", []string{"failed outdated=false 3", left}, states(e, a, b))
			counts(e, cr, 0, 1, 1)
			build(e, a, start)
			e.ExpectRest(cr)
			e.Equal("after a start that fails too", []string{left}, states(e, b))
			e.Fake.EachWorkspace("a", func(w *codertest.Workspace) { w.Fails = false })
			build(e, a, start)
			e.ExpectRest(cr)
			counts(e, cr, 2, 0, 0)
		}},
		"RefusedBuild": {Reason: "It halts the rollout too, and isn't asked for in a loop.", Run: func(e *ct.Env) {
			cr := live(e, home)
			a, b := workspace(e, "a", stop), workspace(e, "b", stop)
			e.Fake.EachWorkspace("a", func(w *codertest.Workspace) { w.Refuses = true })
			e.ExpectRest(rollOut(e, cr, home+"edited", 2))
			expectCondition(e, cr, rolledOut, v1alpha1.ReasonHalted, "owner/a", "Unable to validate")
			e.Equal("the workspaces", []string{left, left}, states(e, a, b))
			e.Equal("requests", 1, e.Count(http.MethodPost, a.String()+"/builds"))
			e.Fake.EachWorkspace("a", func(w *codertest.Workspace) { w.Refuses = false })
			e.ExpectRest(retryTest(e, cr, "1"))
			e.Equal("the workspaces", []string{moved, moved}, states(e, a, b))
		}},
		"NewParameter": {Reason: "The test's value is not for people's workspaces.", Run: func(e *ct.Env) {
			cr := live(e, home)
			id := workspace(e, "a", stop)
			cr.Spec.ForProvider.Test.Parameters = map[string]string{codertest.RequiresParameter: "eu"}
			e.ExpectRest(rollOut(e, cr, home+codertest.RequiresParameter, 1))
			expectCondition(e, cr, rolledOut, v1alpha1.ReasonParameterRequired, codertest.RequiresParameter)
			e.Equal("the workspace", []string{left}, states(e, id))
		}},
		"KeepVersions": {Reason: "What is active, in use or a candidate stays, and doesn't count.", Run: func(e *ct.Env) {
			cr := ready(e)
			workspace(e, "a")
			for _, text := range []string{"second", "third", "fourth", "fifth"} {
				e.ExpectRest(edit(e, cr, text))
			}
			cr.Spec.ForProvider.KeepVersions, cr.Spec.ForProvider.Promotion = new(int32(1)), v1alpha1.PromotionManual
			e.Expect(edit(e, cr, "sixth"), v1alpha1.ReasonAwaitingApproval)
			e.Equal("archived", []bool{false, true, true, false, false, false}, archived(e))
			e.Equal("requests", 2, e.Count(http.MethodPost, "/archive"))
		}},
	})
}
