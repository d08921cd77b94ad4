package template

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func TestDecidePromotion(t *testing.T) {
	type want struct {
		step      step
		waiting   string
		rehearsal string
	}
	activates := want{step: activateVersion{id: newVersion.id}}
	rehearsesUpdate := want{waiting: v1alpha1.ReasonTesting, rehearsal: "old-1 > new-1"}
	testsAlone := want{waiting: v1alpha1.ReasonTesting, rehearsal: " > new-1"}

	for name, tc := range map[string]struct {
		given func(*promotionFacts)
		want  want
	}{
		"AtRest":     {func(f *promotionFacts) { f.active = *f.candidate }, want{}},
		"NewContent": {func(f *promotionFacts) { f.candidate = nil }, want{step: uploadVersion{name: "new-1"}}},
		"ContentRefusedBefore": {func(f *promotionFacts) {
			f.candidate = nil
			f.stored.RefusedContent = "new-"
			f.lastReady.Reason = v1alpha1.ReasonImportFailed
		}, want{waiting: v1alpha1.ReasonImportFailed}},
		"SourceDown": {func(f *promotionFacts) {
			f.candidate = nil
			f.content.unavailable = &reconciler.Problem{Reason: v1alpha1.ReasonSourceUnavailable}
		}, want{waiting: v1alpha1.ReasonSourceUnavailable}},
		"Importing": {func(f *promotionFacts) {
			f.candidate.Job.Status = codersdk.ProvisionerJobRunning
		}, want{waiting: v1alpha1.ReasonImporting}},
		"NoProvisioner": {func(f *promotionFacts) {
			f.candidate.Job.Status = codersdk.ProvisionerJobPending
			f.candidate.MatchedProvisioners = &codersdk.MatchedProvisioners{}
		}, want{waiting: v1alpha1.ReasonNoProvisioner}},
		"ImportFailed": {func(f *promotionFacts) {
			f.candidate.Job.Status = codersdk.ProvisionerJobFailed
		}, want{waiting: v1alpha1.ReasonImportFailed}},
		"ImportRetried": {func(f *promotionFacts) {
			f.candidate.Job.Status = codersdk.ProvisionerJobFailed
			f.retryImport = "again"
		}, want{step: uploadVersion{name: "new-2"}}},
		"Archived": {func(f *promotionFacts) { f.candidate.Archived = true }, want{step: unarchiveVersion{id: newVersion.id}}},

		"TestAlwaysUpdates":  {func(*promotionFacts) {}, rehearsesUpdate},
		"NoTestAndNoOneUses": {func(f *promotionFacts) { f.spec.Test = nil }, activates},
		"NoTestButInUse": {func(f *promotionFacts) {
			f.spec.Test = nil
			f.hasWorkspaces = true
		}, rehearsesUpdate},
		"SkipRehearsal": {func(f *promotionFacts) {
			f.spec.Test = nil
			f.hasWorkspaces = true
			f.spec.SkipRehearsal = true
		}, activates},
		"FirstVersion": {func(f *promotionFacts) {
			f.candidate.Message += lineHidden
			f.active = *f.candidate
		}, testsAlone},
		"RepairOfFirstVersion": {func(f *promotionFacts) { f.active.Message += lineUntested }, testsAlone},

		"Passed": {func(f *promotionFacts) { storeResult(&f.facts, v1alpha1.ReasonPassed) }, activates},
		"PassedAndWorkspaceIsLeft": {func(f *promotionFacts) {
			storeResult(&f.facts, v1alpha1.ReasonPassed)
			f.testWorkspace = &codersdk.Workspace{}
		}, want{waiting: v1alpha1.ReasonTesting}},
		"PassedAndManual": {func(f *promotionFacts) {
			storeResult(&f.facts, v1alpha1.ReasonPassed)
			f.spec.Promotion = v1alpha1.PromotionManual
		}, want{waiting: v1alpha1.ReasonAwaitingApproval}},
		"NotRehearsed": {func(f *promotionFacts) {
			storeResult(&f.facts, v1alpha1.ReasonNotRehearsed)
		}, want{waiting: v1alpha1.ReasonAwaitingApproval}},
		"ApprovalStandsInForRehearsal": {func(f *promotionFacts) {
			storeResult(&f.facts, v1alpha1.ReasonNotRehearsed)
			f.spec.ApprovedVersion = newVersion.name
		}, activates},
		"ApprovalOverrulesNoFault": {func(f *promotionFacts) {
			storeResult(&f.facts, v1alpha1.ReasonDestroysData)
			f.spec.ApprovedVersion = newVersion.name
		}, want{waiting: v1alpha1.ReasonDestroysData}},
		"RetryIgnoresResult": {func(f *promotionFacts) {
			storeResult(&f.facts, v1alpha1.ReasonTestFailed)
			f.retryTest = "again"
		}, rehearsesUpdate},
	} {
		t.Run(name, func(t *testing.T) {
			f := promotionFacts{facts: editedTemplate()}
			tc.given(&f)
			got := decidePromotion(f)
			expectEqual(t, tc.want, want{got.step, reasonOf(got.waiting), nameOf(got.rehearsal)})
		})
	}
}

func TestDecideCreation(t *testing.T) {
	first := importedVersion(newVersion)
	for name, tc := range map[string]struct {
		test, manual, restricted, licensed bool
		step                               step
		waiting                            string
	}{
		"Open":                 {licensed: true, step: createTemplate{from: first}},
		"Manual":               {manual: true, waiting: v1alpha1.ReasonAwaitingApproval},
		"TestBeforeApproval":   {test: true, manual: true, step: createTemplate{from: first, untestedMarker: lineUntested}},
		"HiddenForTest":        {test: true, licensed: true, step: createTemplate{from: first, closed: true, untestedMarker: lineHidden}},
		"Restricted":           {restricted: true, licensed: true, step: createTemplate{from: first, closed: true}},
		"RestrictedUnlicensed": {restricted: true, waiting: v1alpha1.ReasonNotEntitled},
	} {
		t.Run(name, func(t *testing.T) {
			f := creationFacts{facts: facts{candidate: &first}, canClose: tc.licensed}
			if tc.test {
				f.spec.Test = &v1alpha1.TemplateTest{}
			}
			if tc.manual {
				f.spec.Promotion = v1alpha1.PromotionManual
			}
			if tc.restricted {
				f.restriction = &v1alpha1.TemplateACL{}
			}
			got := decideCreation(f)
			expectEqual(t, tc.step, got.step)
			expectEqual(t, tc.waiting, reasonOf(got.waiting))
		})
	}
}
