package template

import (
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// rollingOut has the new version active, its rehearsal passed, and two stopped workspaces on the old one.
func rollingOut() rolloutFacts {
	f := rolloutFacts{facts: editedTemplate(), counts: &v1alpha1.WorkspaceCounts{Outdated: 2}}
	f.active = *f.candidate
	f.spec.Rollout = &v1alpha1.TemplateRollout{Strategy: v1alpha1.RolloutStopped}
	storeResult(&f.facts, v1alpha1.ReasonPassed)
	onOld := codersdk.WorkspaceBuild{TemplateVersionID: oldVersion.id, TemplateVersionName: oldVersion.name}
	f.stopped = []codersdk.Workspace{{ID: uuid.UUID{'a'}, LatestBuild: onOld}, {ID: uuid.UUID{'b'}, LatestBuild: onOld}}
	return f
}

func TestDecideRollout(t *testing.T) {
	type want struct {
		stage     rolloutStage
		steps     []step
		waiting   string
		rehearsal string
	}
	updates := func(names ...byte) want {
		w := want{stage: rolloutUpdating, waiting: v1alpha1.ReasonUpdating}
		for _, name := range names {
			w.steps = append(w.steps, updateWorkspace{id: uuid.UUID{name}})
		}
		return w
	}
	rehearses := want{stage: rolloutRehearsing, waiting: v1alpha1.ReasonTesting, rehearsal: "old-1 > new-1"}
	halted := want{stage: rolloutHalted, waiting: v1alpha1.ReasonHalted}
	haltedEarlier := func(f *rolloutFacts) {
		f.haltedBy = &codersdk.Workspace{}
		f.stored.FailedUpdate = newFailedUpdate(f.facts, *f.haltedBy, "it failed")
	}
	testWorkspace := func(f *rolloutFacts) {
		f.testWorkspace = &codersdk.Workspace{}
		f.stored.TestWorkspace = newRecord(rehearsalFacts{facts: f.facts, wanted: updateOf(f.facts, f.stopped[0])})
	}

	for name, tc := range map[string]struct {
		given func(*rolloutFacts)
		want  want
	}{
		"NotAskedFor":     {func(f *rolloutFacts) { f.spec.Rollout = nil }, want{stage: rolloutOff}},
		"ActiveNotOurs":   {func(f *rolloutFacts) { f.active.Message = "" }, want{stage: rolloutOff}},
		"ActiveUntested":  {func(f *rolloutFacts) { f.active.Message += lineUntested }, want{stage: rolloutOff}},
		"TemplateChanges": {func(f *rolloutFacts) { f.templateChanges = true }, want{stage: rolloutPaused}},

		"OneAtATime":  {func(*rolloutFacts) {}, updates('a')},
		"MaxParallel": {func(f *rolloutFacts) { f.spec.Rollout.MaxParallel = new(int32(2)) }, updates('a', 'b')},
		"NoRoom":      {func(f *rolloutFacts) { f.building = 1 }, want{stage: rolloutBuilding, waiting: v1alpha1.ReasonUpdating}},
		"Dormant":     {func(f *rolloutFacts) { f.stopped[0].DormantAt = &longAgo }, updates('b')},
		"Prebuilt":    {func(f *rolloutFacts) { f.stopped[0].IsPrebuild = true }, updates('b')},
		"JustUsed":    {func(f *rolloutFacts) { f.stopped[0].LastUsedAt = testNow }, updates('b')},
		"StartsSoon":  {func(f *rolloutFacts) { f.stopped[0].NextStartAt = new(testNow.Add(time.Minute)) }, updates('b')},
		"AllRun":      {func(f *rolloutFacts) { f.stopped = nil }, want{stage: rolloutHeld, waiting: v1alpha1.ReasonWorkspacesInUse}},
		"Done": {func(f *rolloutFacts) {
			f.stopped = nil
			f.counts.Outdated = 0
		}, want{stage: rolloutDone}},

		"NeedsRehearsal": {func(f *rolloutFacts) { f.stored.Rehearsals = nil }, rehearses},
		"RehearsalGoesOn": {func(f *rolloutFacts) {
			f.stored.Rehearsals = nil
			testWorkspace(f)
		}, rehearses},
		"RehearsalHasEnded": {testWorkspace, want{stage: rolloutRehearsing, waiting: v1alpha1.ReasonTesting}},
		"RehearsalFailed": {func(f *rolloutFacts) {
			storeResult(&f.facts, v1alpha1.ReasonDestroysData)
		}, want{stage: rolloutHeld, waiting: v1alpha1.ReasonDestroysData}},
		"OwnersMustChoose": {func(f *rolloutFacts) {
			f.stored.Rehearsals[0].RequiredParameters = []string{"region"}
		}, want{stage: rolloutHeld, waiting: v1alpha1.ReasonParameterRequired}},

		"StopFails":   {func(f *rolloutFacts) { f.failedStop = &codersdk.Workspace{} }, halted},
		"StaysHalted": {haltedEarlier, halted},
		"HaltingWorkspaceRecovers": {func(f *rolloutFacts) {
			haltedEarlier(f)
			f.haltedBy.LatestBuild.ID = uuid.UUID{9}
			f.haltedBy.LatestBuild.Job.Status = codersdk.ProvisionerJobSucceeded
		}, updates('a')},
		"HaltingWorkspaceIsDeleted": {func(f *rolloutFacts) {
			haltedEarlier(f)
			f.haltedBy = nil
		}, updates('a')},
		"FailureAfterTheEnd": {func(f *rolloutFacts) {
			f.rolledOut = true
			f.counts.Outdated = 0
			f.failedStop = &codersdk.Workspace{}
		}, want{stage: rolloutDone}},
	} {
		t.Run(name, func(t *testing.T) {
			f := rollingOut()
			tc.given(&f)
			got := decideRollout(f)
			expectEqual(t, tc.want, want{got.stage, got.steps, reasonOf(got.waiting), nameOf(got.rehearsal)})
			expectEqual(t, got.stage == rolloutHalted, got.failedUpdate != nil)
		})
	}
}
