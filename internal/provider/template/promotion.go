package template

import (
	"strings"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Promotion takes the spec's content to the active version: it is uploaded, imported, rehearsed, approved if the spec
// asks for that, and activated. Creation is the same for a first version, from which the template is then made.

// promotionFacts are what decidePromotion goes by.
type promotionFacts struct {
	facts
	importLog     []codersdk.ProvisionerJobLog // Read only if the import has failed.
	hasWorkspaces bool                         // Some person has a workspace. Read only if rehearsalDependsOnUse.
}

// creationFacts are what decideCreation goes by.
type creationFacts struct {
	facts
	importLog   []codersdk.ProvisionerJobLog // Read only if the import has failed.
	restriction *v1alpha1.TemplateACL        // One that keeps Everyone from using the template.
	canClose    bool                         // Coder has the licence for access lists. Read only if it matters.
}

// A promotion is the decision about the candidate. It is empty once the candidate is active.
type promotion struct {
	step      step
	waiting   *reconciler.Problem // Why no step can be taken.
	rehearsal *rehearsal          // The one whose result it waits for.
}

func (p promotion) awaitsImport() bool {
	return p.waiting != nil && p.waiting.Reason == v1alpha1.ReasonImporting
}

func (p promotion) importHasFailed() bool {
	return p.waiting != nil && p.waiting.Reason == v1alpha1.ReasonImportFailed
}

// decidePromotion returns the next step towards making the candidate active, or the reason to wait.
func decidePromotion(f promotionFacts) promotion {
	if promoted(f.facts) {
		return promotion{}
	}
	if !imported(f.facts) {
		return decideImport(f.facts, f.importLog)
	}
	if f.candidate.Archived {
		return promotion{step: unarchiveVersion{id: f.candidate.ID}}
	}

	if required := requiredRehearsal(f); required != nil {
		result := resultOf(f.facts, required)
		if result == nil {
			return promotion{waiting: beingTested(f.facts), rehearsal: required}
		}
		if refusal := refusalBy(f.facts, *result); refusal != nil {
			return promotion{waiting: refusal}
		}
	}
	// A test isn't over until its workspace has been deleted.
	if f.testWorkspace != nil {
		return promotion{waiting: beingTested(f.facts)}
	}
	if needsApproval(f.facts) {
		return promotion{waiting: awaitingApproval(f.facts)}
	}
	return promotion{step: activateVersion{id: f.candidate.ID}}
}

// decideCreation returns the next step towards making the template, or the reason to wait.
func decideCreation(f creationFacts) promotion {
	if !imported(f.facts) {
		return decideImport(f.facts, f.importLog)
	}
	if creationNeedsApproval(f.facts) {
		return promotion{waiting: awaitingApproval(f.facts)}
	}
	if acl := f.restriction; acl != nil && !f.canClose {
		problem := reconciler.Problemf(v1alpha1.ReasonNotEntitled, msgCannotRestrict, f.spec.Name, acl.Namespace, acl.Name)
		return promotion{waiting: problem}
	}

	// Without a licence Coder would make a closed template too, but could never let anyone in.
	create := createTemplate{from: *f.candidate, closed: f.wantsClosed() && f.canClose}
	switch {
	case f.spec.Test != nil && create.closed:
		create.untestedMarker = lineHidden
	case f.spec.Test != nil:
		create.untestedMarker = lineUntested
	}
	return promotion{step: create}
}

// wantsClosed reports whether the new template should be kept from users.
func (f creationFacts) wantsClosed() bool { return f.restriction != nil || f.spec.Test != nil }

// decideImport is for a candidate that doesn't exist yet, or whose import hasn't succeeded.
func decideImport(f facts, log []codersdk.ProvisionerJobLog) promotion {
	if needsUpload(f) {
		return decideUpload(f)
	}
	job := f.candidate.Job
	if coder.Failed(job) {
		return promotion{waiting: importFailed(f, coder.Diagnostics(log, job))}
	}
	if job.Status == codersdk.ProvisionerJobPending && noneAvailable(f.candidate.MatchedProvisioners) {
		tags := codersdk.ProvisionerKeyTags(job.Tags)
		return promotion{waiting: reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoProvisioner, f.spec.Name, tags)}
	}
	return promotion{waiting: reconciler.Problemf(v1alpha1.ReasonImporting, msgImporting, f.spec.Name)}
}

func decideUpload(f facts) promotion {
	// Coder keeps no version of content that it can't parse, so the status remembers the refusal.
	refusedBefore := f.stored.RefusedContent == uploadKey(f) && f.lastReady.Reason == v1alpha1.ReasonImportFailed
	if refusedBefore {
		return promotion{waiting: &reconciler.Problem{Reason: v1alpha1.ReasonImportFailed, Message: f.lastReady.Message}}
	}
	if f.content.unavailable != nil {
		return promotion{waiting: f.content.unavailable}
	}
	attempt := 1
	if f.candidate != nil {
		attempt += f.content.attempt(f.candidate.Name)
	}
	return promotion{step: uploadVersion{name: f.content.versionName(attempt)}}
}

// uploadKey changes when an upload that Coder has refused is worth another try.
func uploadKey(f facts) string { return f.content.prefix + f.retryImport }

// promoted reports whether nothing is left to do for the candidate.
func promoted(f facts) bool { return f.candidateIsActive() && !f.untested() }

func imported(f facts) bool {
	return f.candidate != nil && f.candidate.Job.Status == codersdk.ProvisionerJobSucceeded
}

func needsUpload(f facts) bool { return f.candidate == nil || needsAnotherImport(f, *f.candidate) }

// needsAnotherImport reports whether the content of a failed version should be imported again: on request, or because
// the import ended for a reason other than the content.
func needsAnotherImport(f facts, v codersdk.TemplateVersion) bool {
	retryRequested := !strings.HasSuffix(v.Message, retryLine(f))
	return coder.Failed(v.Job) && (retryRequested || interrupted(v.Job))
}

// requiredRehearsal returns the one that the candidate must go through, or nil if it needs none.
func requiredRehearsal(f promotionFacts) *rehearsal {
	if f.spec.SkipRehearsal {
		return nil
	}
	if !f.candidateIsActive() && (f.hasWorkspaces || rehearsesUpdateAnyway(f.facts)) {
		return updateToCandidate(f.facts)
	}
	// With no one to update, only a test has something left to show.
	if f.spec.Test != nil {
		return newRehearsal(f.facts, version{}, versionOf(*f.candidate))
	}
	return nil
}

// rehearsesUpdateAnyway reports whether the update is rehearsed even if no one has a workspace.
func rehearsesUpdateAnyway(f facts) bool {
	// A test updates, except from a first version that hasn't passed, which could stand in the way of its own repair.
	if f.spec.Test != nil && !f.untested() {
		return true
	}
	// An update that has begun is finished, which spares each of its many reconciles a list of workspaces.
	return begun(f, updateToCandidate(f))
}

// rehearsalDependsOnUse reports whether requiredRehearsal has to know if anyone has a workspace.
func rehearsalDependsOnUse(f facts) bool {
	if !imported(f) || f.candidate.Archived || f.candidateIsActive() || f.spec.SkipRehearsal {
		return false
	}
	return !rehearsesUpdateAnyway(f)
}

func updateToCandidate(f facts) *rehearsal {
	return newRehearsal(f, versionOf(f.active), versionOf(*f.candidate))
}

// refusalBy returns why a rehearsal's result keeps its version from becoming active, or nil. An approval stands in for
// a rehearsal that couldn't be done, and never overrules one that has found a fault.
func refusalBy(f facts, result v1alpha1.Rehearsal) *reconciler.Problem {
	switch {
	case result.Reason == v1alpha1.ReasonPassed:
		return nil
	case result.Reason != v1alpha1.ReasonNotRehearsed:
		return reconciler.Problemf(result.Reason, msgRefused, result.To, f.spec.Name, meanwhile(f), result.Message)
	case approves(f.spec, result.To):
		return nil
	default:
		return reconciler.Problemf(v1alpha1.ReasonAwaitingApproval, msgNotRehearsed,
			result.To, f.spec.Name, meanwhile(f), result.To, result.Message)
	}
}

func approves(spec v1alpha1.TemplateParameters, versionName string) bool {
	return strings.TrimSpace(spec.ApprovedVersion) == versionName
}

func needsApproval(f facts) bool {
	return f.spec.Promotion == v1alpha1.PromotionManual && !approves(f.spec, f.candidate.Name)
}

// creationNeedsApproval is false with a test, which needs the template. The approval then comes after that test.
func creationNeedsApproval(f facts) bool { return f.spec.Test == nil && needsApproval(f) }

func awaitingApproval(f facts) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonAwaitingApproval, msgAwaitingApproval, f.spec.Name, f.candidate.Name)
}

func importFailed(f facts, why string) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonImportFailed, msgImportFailed, f.spec.Name, why)
}

func beingTested(f facts) *reconciler.Problem {
	return reconciler.Problemf(v1alpha1.ReasonTesting, msgTesting, f.candidate.Name, f.spec.Name, meanwhile(f))
}

// meanwhile says what people get until the candidate is active.
func meanwhile(f facts) string {
	switch {
	case f.hidden():
		return msgHidden
	case f.untested():
		return msgUntested
	default:
		return msgActiveStays
	}
}

// pending is what the status says of a candidate that hasn't been promoted.
type pending struct {
	id, name       string
	refusedContent string // The uploadKey of content that Coder couldn't parse.
}

func pendingOf(f facts) pending {
	switch {
	case promoted(f):
		return pending{}
	case needsUpload(f):
		// The last candidate's ID stays until there is a new one, but its name is no longer one to approve.
		return pending{id: f.stored.PendingVersionID, refusedContent: f.stored.RefusedContent}
	default:
		return pending{id: f.candidate.ID.String(), name: f.candidate.Name, refusedContent: f.stored.RefusedContent}
	}
}
