package template

import (
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// afterBuild returns the facts of an update's rehearsal whose last build has succeeded, with a ready agent.
func afterBuild(on version, transition codersdk.WorkspaceTransition) rehearsalFacts {
	f := rehearsalFacts{facts: editedTemplate()}
	f.wanted = newRehearsal(f.facts, oldVersion, newVersion)
	f.stored.TestWorkspace = newRecord(f)
	f.buildLog = []codersdk.ProvisionerJobLog{{Output: "Plan: 1 to add, 0 to change, 0 to destroy."}}
	agent := codersdk.WorkspaceAgent{
		Status: codersdk.WorkspaceAgentConnected, LifecycleState: codersdk.WorkspaceAgentLifecycleReady,
	}
	f.testWorkspace = &codersdk.Workspace{
		CreatedAt: testNow, TemplateActiveVersionID: oldVersion.id,
		LatestBuild: codersdk.WorkspaceBuild{
			CreatedAt: testNow, TemplateVersionID: on.id, TemplateVersionName: on.name, Transition: transition,
			Reason:    codersdk.BuildReasonInitiator,
			Job:       codersdk.ProvisionerJob{Status: codersdk.ProvisionerJobSucceeded, StartedAt: &testNow},
			Resources: []codersdk.WorkspaceResource{{Agents: []codersdk.WorkspaceAgent{agent}}},
		},
	}
	return f
}

func TestDecideRehearsal(t *testing.T) {
	const (
		start = codersdk.WorkspaceTransitionStart
		stop  = codersdk.WorkspaceTransitionStop
	)
	type want struct {
		step    step
		verdict string
		waiting string
		shown   v1alpha1.TestStep
	}
	type edit = func(*rehearsalFacts)
	var (
		blank  = version{id: uuid.UUID{3}, name: "blank"}
		update = *newRehearsal(editedTemplate(), oldVersion, newVersion)

		job   = func(f *rehearsalFacts) *codersdk.ProvisionerJob { return &f.testWorkspace.LatestBuild.Job }
		agent = func(f *rehearsalFacts) *codersdk.WorkspaceAgent { return &f.build().Resources[0].Agents[0] }
		build = func(on version, transition codersdk.WorkspaceTransition) step {
			return buildTestWorkspace{of: update, on: on, transition: transition}
		}

		noWorkspace = func(f *rehearsalFacts) { f.testWorkspace = nil }
		noRecord    = func(f *rehearsalFacts) { f.stored.TestWorkspace = nil }
		unwanted    = func(f *rehearsalFacts) { f.wanted = nil }
		noTest      = func(f *rehearsalFacts) { f.spec.Test = nil }
		deprecated  = func(f *rehearsalFacts) { f.template.Deprecated = true }
		needsAuth   = func(f *rehearsalFacts) { f.oldNeedsAuth = true }
		lacksAuth   = func(f *rehearsalFacts) { f.stored.TestWorkspace.LacksExternalAuth = true }
		hasBlank    = func(f *rehearsalFacts) { f.blank = new(importedVersion(blank)) }
		running     = func(f *rehearsalFacts) { job(f).Status = codersdk.ProvisionerJobRunning }
		fails       = func(f *rehearsalFacts) { job(f).Status = codersdk.ProvisionerJobFailed }
		cancelled   = func(f *rehearsalFacts) { job(f).CanceledAt = &testNow }
		late        = func(f *rehearsalFacts) { job(f).StartedAt = &longAgo }
		reaped      = func(f *rehearsalFacts) { job(f).Error = reaperPrefix + " hung" }
		autostopped = func(f *rehearsalFacts) { f.testWorkspace.LatestBuild.Reason = codersdk.BuildReasonAutostop }
		noLog       = func(f *rehearsalFacts) { f.buildLog = nil }
		noAgent     = func(f *rehearsalFacts) { f.testWorkspace.LatestBuild.Resources = nil }
		connecting  = func(f *rehearsalFacts) { agent(f).Status = codersdk.WorkspaceAgentConnecting }
		scriptFails = func(f *rehearsalFacts) { agent(f).LifecycleState = codersdk.WorkspaceAgentLifecycleStartError }
		anHourLater = func(f *rehearsalFacts) { f.now = testNow.Add(time.Hour) }
		losesHome   = func(f *rehearsalFacts) {
			f.buildLog = append(f.buildLog, codersdk.ProvisionerJobLog{Output: "a_disk.home: Plan to delete"})
		}
		devContainer = func(f *rehearsalFacts) {
			child := codersdk.WorkspaceAgent{ParentID: uuid.NullUUID{Valid: true}, Status: codersdk.WorkspaceAgentConnecting}
			f.build().Resources[0].Agents = append(f.build().Resources[0].Agents, child)
		}
		needsValue = func(f *rehearsalFacts) {
			f.parameters.required = []codersdk.TemplateVersionParameter{{Name: "region"}}
		}
		noProvisioner = func(f *rehearsalFacts) {
			job(f).Status = codersdk.ProvisionerJobPending
			f.testWorkspace.LatestBuild.MatchedProvisioners = &codersdk.MatchedProvisioners{}
		}
	)

	for name, tc := range map[string]struct {
		on         version
		transition codersdk.WorkspaceTransition
		given      []edit
		want       want
	}{
		// A rehearsal that passes, from its beginning to its end.
		"Idle":         {given: []edit{noWorkspace, noRecord, unwanted}},
		"Recording":    {given: []edit{noWorkspace, noRecord}, want: want{shown: "Building"}},
		"Creating":     {given: []edit{noWorkspace}, want: want{step: createTestWorkspace{of: update, on: oldVersion}, shown: "Building"}},
		"Building":     {oldVersion, start, []edit{running}, want{shown: "Building"}},
		"StartedOnOld": {oldVersion, start, nil, want{step: build(oldVersion, stop), shown: "Building"}},
		"StoppedOnOld": {oldVersion, stop, nil, want{step: build(newVersion, stop), shown: "Stopping"}},
		"StoppedOnNew": {newVersion, stop, nil, want{step: build(newVersion, start), shown: "Updating"}},
		"AwaitsAgent":  {newVersion, start, []edit{connecting}, want{shown: "Checking"}},
		"StartedOnNew": {newVersion, start, nil, want{verdict: "Passed", shown: "Checking"}},
		"Deleting":     {newVersion, start, []edit{unwanted}, want{step: deleteTestWorkspace{}, shown: "Deleting"}},
		"Deleted":      {given: []edit{noWorkspace, unwanted}, want: want{step: freeTesterSeat{}}},

		// The rules for the new version.
		"LosesData":             {newVersion, stop, []edit{losesHome}, want{verdict: "DestroysData", shown: "Updating"}},
		"LosesDataAndFails":     {newVersion, stop, []edit{losesHome, fails, noTest}, want{verdict: "DestroysData", shown: "Updating"}},
		"TimedOut":              {newVersion, stop, []edit{cancelled}, want{verdict: "TestFailed", shown: "Updating"}},
		"StartFails":            {newVersion, start, []edit{fails}, want{verdict: "TestFailed", shown: "Starting"}},
		"FailsWithNoTest":       {newVersion, start, []edit{fails, noTest}, want{verdict: "NotRehearsed", shown: "Starting"}},
		"FailsWithNoToken":      {newVersion, start, []edit{fails, lacksAuth}, want{verdict: "NotRehearsed", shown: "Starting"}},
		"LogIncomplete":         {newVersion, stop, []edit{noLog}, want{verdict: "TestFailed", shown: "Updating"}},
		"NoAgent":               {newVersion, start, []edit{noAgent}, want{verdict: "TestFailed", shown: "Checking"}},
		"AgentTooLate":          {newVersion, start, []edit{connecting, late}, want{verdict: "TestFailed", shown: "Checking"}},
		"DevContainerIsNoAgent": {newVersion, start, []edit{devContainer, late}, want{verdict: "Passed", shown: "Checking"}},
		"ScriptFails":           {newVersion, start, []edit{scriptFails}, want{verdict: "TestFailed", shown: "Checking"}},
		"NoTestIgnoresAgents":   {newVersion, start, []edit{scriptFails, noTest}, want{verdict: "Passed", shown: "Checking"}},
		"NewParameter":          {oldVersion, stop, []edit{needsValue}, want{verdict: "ParameterRequired", shown: "Stopping"}},

		// What isn't the new version's fault.
		"Deprecated":      {given: []edit{noWorkspace, deprecated}, want: want{verdict: "NotRehearsed"}},
		"OldParameter":    {given: []edit{noWorkspace, needsValue}, want: want{verdict: "NotRehearsed", shown: "Building"}},
		"OldFailsToStart": {oldVersion, start, []edit{fails}, want{step: build(oldVersion, stop), shown: "Building"}},
		"OldFailsToStop":  {oldVersion, stop, []edit{fails}, want{verdict: "NotRehearsed", shown: "Stopping"}},
		"Autostop":        {newVersion, stop, []edit{autostopped}, want{step: deleteTestWorkspace{}, shown: "Deleting"}},

		// Builds that don't end.
		"NoProvisioner":   {oldVersion, start, []edit{noProvisioner}, want{waiting: "NoProvisioner", shown: "Building"}},
		"Overdue":         {newVersion, start, []edit{running, late}, want{step: cancelBuild{}, shown: "Starting"}},
		"ProvisionerLost": {newVersion, start, []edit{fails, reaped}, want{verdict: "TestFailed", shown: "Starting"}},

		// External authentication.
		"AuthIsRecordedFirst": {given: []edit{noWorkspace, needsAuth}, want: want{shown: "Building"}},
		"BlankIsMissing":      {given: []edit{noWorkspace, needsAuth, lacksAuth}, want: want{step: uploadBlankVersion{}, shown: "Building"}},
		"BlankIsReady": {
			given: []edit{noWorkspace, needsAuth, lacksAuth, hasBlank},
			want:  want{step: createTestWorkspace{of: update, on: blank}, shown: "Building"},
		},
		"OnBlank": {blank, start, nil, want{step: build(oldVersion, start), shown: "Building"}},

		// The deletion.
		"DeletionIsNeverCancelled": {newVersion, "delete", []edit{running, late}, want{shown: "Deleting"}},
		"DeletionBacksOff":         {newVersion, "delete", []edit{fails}, want{waiting: "DeleteFailed", shown: "Deleting"}},
		"DeletionTriesActive":      {newVersion, "delete", []edit{fails, anHourLater}, want{step: deleteTestWorkspace{on: oldVersion.id}, shown: "Deleting"}},
		"DeletionTriesCandidate":   {oldVersion, "delete", []edit{fails, anHourLater}, want{step: deleteTestWorkspace{on: newVersion.id}, shown: "Deleting"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := afterBuild(tc.on, tc.transition)
			for _, change := range tc.given {
				change(&f)
			}
			before := f.stored.DeepCopy()
			decision := decideRehearsal(f)
			expectEqual(t, tc.want, want{
				step:    decision.step,
				verdict: ptr.Deref(decision.verdict, verdict{}).reason,
				waiting: reasonOf(decision.waiting),
				shown:   ptr.Deref(decision.record, v1alpha1.TestWorkspace{}).Step,
			})
			expectEqual(t, before, &f.stored)
		})
	}
}
