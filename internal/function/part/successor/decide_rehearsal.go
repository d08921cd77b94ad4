package successor

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// maxRetries is how often the kubelet may start a failing container again, which takes it about 20 minutes. That lets
// a passing trouble pass, and a person read the log. After that the copy only takes room, or loads the database.
const maxRetries = 8

// A rehearsalDecision is what one pass makes of a rehearsal.
type rehearsalDecision struct {
	// attempt has the outcome so far. It is Tried once the edit may go on.
	attempt annotation.Attempt
	// cause is why the edit may not go on yet.
	cause *plan.Cause
	// rehearsal is the one that is to exist, or nil.
	rehearsal *rehearsal.Rehearsal
}

func rehearsalDue(spec Spec, edit Edit, attempt annotation.Attempt) bool {
	return (edit.Migrates || edit.Moves) && spec.rehearses() && !attempt.Tried
}

// awaitedRehearsal returns the cause of an upgrade whose rehearsal waits for a stopped server to run again, or nil.
func awaitedRehearsal(spec Spec, edit Edit, attempt annotation.Attempt) *plan.Cause {
	if !edit.Proposal.Allowed.Stopped || !edit.Migrates || !rehearsalDue(spec, edit, attempt) {
		return nil
	}
	return plan.Because(v1alpha1.ReasonWaiting, msgNotBegun)
}

// decideRehearsal judges the rehearsal of the proposed template, and adds the result to what is known of the attempt.
func decideRehearsal(spec Spec, facts *Facts, edit Edit, earlier annotation.Attempt) rehearsalDecision {
	if earlier.Abandoned {
		return rehearsalDecision{attempt: earlier, cause: failureCause(spec, earlier)}
	}
	wanted := describeRehearsal(spec, facts, edit, earlier.ID)
	if err := spec.Rehearsals().Forbidden(edit.Policy, wanted); err != nil && !wanted.Begun {
		return rehearsalDecision{attempt: earlier, cause: plan.Because(v1alpha1.ReasonPreflightFailed, msgForbidden, err)}
	}

	current := facts.Workload.Deployment.Spec.Template
	result := rehearsal.Judge(facts.Rehearsals[earlier.ID], wanted.Template.Spec, current.Spec)
	switch result.Step {
	case rehearsal.StepPassed:
		// Its objects go only once this is stored, so a pass that sees the server's Deployment late comes to the same end.
		tried := annotation.Attempt{ID: earlier.ID, Tried: true, MigrationMilliseconds: result.Migration.Milliseconds()}
		return rehearsalDecision{attempt: tried, rehearsal: &wanted}
	case rehearsal.StepFailed:
		attempt := withFailure(earlier, result, facts.Workload.SecretValues(wanted.Template.Spec))
		decision := rehearsalDecision{attempt: attempt, cause: failureCause(spec, attempt)}
		// To ask again for an object that was refused would keep Crossplane from writing the status.
		if result.Fault != rehearsal.FaultRefused {
			decision.rehearsal = &wanted
		}
		return decision
	}
	return rehearsalDecision{attempt: earlier, cause: progressCause(result.Step, wanted), rehearsal: &wanted}
}

func describeRehearsal(spec Spec, facts *Facts, edit Edit, id string) rehearsal.Rehearsal {
	wanted := rehearsal.Rehearsal{
		ID:           id,
		KeyPrefix:    coderpod.RehearsalKeyPrefix,
		Name:         spec.rehearsalName(id),
		Template:     edit.Proposal.Template,
		Server:       edit.Proposal.Selector,
		Original:     edit.Database,
		Empty:        !spec.Rehearsals().CopiesData(),
		Begun:        facts.Rehearsals[id].Begun,
		AssignsUsers: facts.AssignsUsers,
	}
	// The token is one of the database that the old pods are on.
	if !edit.Moves {
		wanted.Token = edit.Token
	}
	return wanted
}

// withFailure returns an attempt that remembers a failure of its rehearsal, without any of the secrets.
func withFailure(attempt annotation.Attempt, result rehearsal.Result, secrets []string) annotation.Attempt {
	// An error that differs only in a port or a time is not worth a write at each try.
	if quote := podstatus.Quote(result.Message, secrets); !podstatus.SameError(quote, attempt.Failed) {
		attempt.Failed = quote
	}
	attempt.Fault = string(result.Fault)
	attempt.Abandoned = result.Fault == rehearsal.FaultRefused || result.Retries >= maxRetries
	return attempt
}

// failureCause quotes the failure that an attempt remembers, and gives the cure for its kind.
func failureCause(spec Spec, attempt annotation.Attempt) *plan.Cause {
	message := msgCoderFails
	switch rehearsal.Fault(attempt.Fault) {
	case rehearsal.FaultCopy:
		message = msgNoCopy
	case rehearsal.FaultPostgres:
		message = msgNoPostgres
	case rehearsal.FaultRoom:
		message = msgNoRoom
	case rehearsal.FaultPod:
		message = msgNoPod
	case rehearsal.FaultRefused:
		message = msgRefused
	}
	cause := plan.Because(v1alpha1.ReasonPreflightFailed, message, attempt.Failed)

	retry := v1alpha1.AnnotationRetryRollout + "=" + attempt.ID
	if attempt.Abandoned {
		return plan.Because(cause.Reason, msgAbandoned, cause.Message, retry)
	}
	return plan.Because(cause.Reason, msgRetrying, cause.Message, spec.rehearsalName(attempt.ID), retry)
}

// progressCause says what a rehearsal that only needs time is doing.
func progressCause(step rehearsal.Step, wanted rehearsal.Rehearsal) *plan.Cause {
	message := msgPreparing
	switch {
	case step == rehearsal.StepCopying:
		message = msgCopying
	case step == rehearsal.StepMigrating && wanted.Empty:
		message = msgStartingEmpty
	case step == rehearsal.StepMigrating:
		message = msgMigrating
	}
	return plan.Because(v1alpha1.ReasonPreflight, message, wanted.Name)
}

// rehearsalStatus describes the rehearsal of an attempt, if that has passed.
func rehearsalStatus(spec Spec, edit Edit, attempt annotation.Attempt) *v1alpha1.RehearsalStatus {
	if !attempt.Tried {
		return nil
	}
	return &v1alpha1.RehearsalStatus{
		Image:                 coderpod.Container(&edit.Proposal.Template).Image,
		CopiedData:            spec.Rehearsals().CopiesData(),
		MigrationMilliseconds: attempt.MigrationMilliseconds,
	}
}
