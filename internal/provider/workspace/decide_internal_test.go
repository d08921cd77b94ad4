package workspace

import (
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func TestDecide(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	pinned := uuid.UUID{2}
	type build = codersdk.CreateWorkspaceBuildRequest
	type want struct {
		Build   *build
		Waiting string
		Paused  bool
	}
	type edit = func(*updateFacts)
	var (
		wantsStop = func(f *updateFacts) { f.spec.Running = new(false) }
		hadStop   = func(f *updateFacts) { f.memory.Applied = map[string]string{string(v1alpha1.FieldRunning): hash(stop)} }
		enforced  = func(f *updateFacts) { f.spec.Enforce = []v1alpha1.WorkspaceField{v1alpha1.FieldRunning} }
		building  = func(f *updateFacts) { f.workspace.LatestBuild.Job.Status = codersdk.ProvisionerJobRunning }
		fails     = func(f *updateFacts) { f.workspace.LatestBuild.Job.Status = codersdk.ProvisionerJobFailed }
		ours      = func(f *updateFacts) {
			f.memory.Asked = request{First: 1, Last: 1, Since: 1, Key: requestKey(f.facts, start)}
		}
		later     = func(f *updateFacts) { f.now = now.Add(firstPause) }
		wantsSize = func(f *updateFacts) { f.spec.Parameters = map[string]string{"size": "large"} }
		hasSize   = func(f *updateFacts) {
			f.parameters = []codersdk.WorkspaceBuildParameter{{Name: "size", Value: "small"}}
		}
		approved = func(f *updateFacts) { f.move.approved = true }
		pins     = func(f *updateFacts) {
			f.spec.TemplateVersion = "v2"
			f.move = &moveFacts{to: pinned}
		}
	)
	large := []codersdk.WorkspaceBuildParameter{{Name: "size", Value: "large"}}

	// Each case edits a workspace that its owner has started.
	for name, tc := range map[string]struct {
		given []edit
		want  want
	}{
		"AtRest":              {nil, want{}},
		"Edit":                {[]edit{wantsStop}, want{Build: &build{Transition: stop}}},
		"OwnersChangeStays":   {[]edit{wantsStop, hadStop}, want{}},
		"Enforced":            {[]edit{wantsStop, hadStop, enforced}, want{Build: &build{Transition: stop}}},
		"OneBuildAtATime":     {[]edit{wantsStop, building}, want{}},
		"OwnersFailureStays":  {[]edit{fails}, want{}},
		"OurFailurePauses":    {[]edit{fails, ours}, want{Paused: true}},
		"OurFailureIsRetried": {[]edit{fails, ours, later}, want{Build: &build{Transition: start}}},
		"Parameter":           {[]edit{wantsSize, hasSize}, want{Build: &build{Transition: start, RichParameterValues: large}}},
		"UnknownParameter":    {[]edit{wantsSize}, want{Waiting: v1alpha1.ReasonInvalid}},
		"MoveIsHeld":          {[]edit{pins, wantsSize, hasSize}, want{Waiting: v1alpha1.ReasonAwaitingApproval}},
		"StopDoesNotWait":     {[]edit{pins, wantsSize, hasSize, wantsStop}, want{Build: &build{Transition: stop}}},
		"MoveIsApproved":      {[]edit{pins, approved}, want{Build: &build{Transition: start, TemplateVersionID: pinned}}},
	} {
		t.Run(name, func(t *testing.T) {
			f := updateFacts{facts: facts{now: now}}
			f.workspace.LatestBuild = codersdk.WorkspaceBuild{
				BuildNumber: 1, Transition: start, CreatedAt: now,
				Job: codersdk.ProvisionerJob{Status: codersdk.ProvisionerJobSucceeded},
			}
			for _, change := range tc.given {
				change(&f)
			}
			d := decide(f)
			got := want{Waiting: ptr.Deref(d.waiting, reconciler.Problem{}).Reason, Paused: !d.retryAt.IsZero()}
			if d.build != nil {
				got.Build = &d.build.request
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want, +got:\n%s", diff)
			}
		})
	}
}
