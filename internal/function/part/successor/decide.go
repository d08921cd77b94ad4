package successor

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// A Step is how far an edit has come.
type Step string

// The steps, in their order.
const (
	// StepUnguarded means that there is nothing to lose: no migration is near, and no serving pod is about to be
	// stopped. Nothing changes, or the edit is a rolling update, or Coder is down already.
	StepUnguarded Step = "Unguarded"
	// StepHeld means that a rule keeps the new pod from starting anyway, so the steps below have yet to begin.
	StepHeld Step = "Held"
	// StepRehearsal means that the new pod is being tried on a copy of its data, or has failed there.
	StepRehearsal Step = "Rehearsal"
	// StepConfirmation means that an upgrade waits for a person's word.
	StepConfirmation Step = "Confirmation"
	// StepBackup means that an upgrade waits for its backup.
	StepBackup Step = "Backup"
	// StepBuilds means that the old pods serve on until their workspace builds have ended. Once told to stop, Coder
	// would wait for those too, but serve nobody meanwhile.
	StepBuilds Step = "Builds"
	// StepReplace means that nothing keeps the old pods any longer.
	StepReplace Step = "Replace"
)

// An Edit is what the control plane knows of a rollout.
type Edit struct {
	Proposal workload.Proposal
	// Migrates is true if the new pod would be the first of its version on a database that another version has used.
	Migrates bool
	// Moves is true if the new pod has another database than the old one.
	Moves bool
	// Database is the new pod's, which a rehearsal copies.
	Database rehearsal.Original
	// Policy limits that rehearsal.
	Policy policy.Policy

	// Confirmation is set while an upgrade waits for a person's word, and says how to give it.
	Confirmation *plan.Cause
	// Backup is set while an upgrade waits for its backup, and says how that fares.
	Backup *plan.Cause

	// Operator is the status of the OperatorAccess, through which the provider watches builds, and Token is where its
	// token is. Both are nil unless that access works.
	Operator *provider.OperatorAccessObservation
	Token    *v1alpha1.SecretKeyRef
}

// A Decision says what keeps the old pods.
type Decision struct {
	Step Step
	// Cause is why the old pods don't stop yet. It is nil if this package has no reason to keep them.
	Cause *plan.Cause
	// Rehearsal is the one that is to exist, or nil.
	Rehearsal *rehearsal.Rehearsal
	// Rehearsed is set from the moment that the rehearsal of this edit has passed, until the new pods serve.
	Rehearsed *v1alpha1.RehearsalStatus
	// AwaitIdle are annotations for the OperatorAccess, which ask the provider to say when no build runs.
	AwaitIdle map[string]string

	// attempt is what the Deployment is to remember.
	attempt annotation.Attempt
}

// BeforeBackup reports whether the edit has yet to come to its backup, which is taken late so that it is fresh.
func (d Decision) BeforeBackup() bool {
	return d.Step == StepHeld || d.Step == StepRehearsal || d.Step == StepConfirmation
}

// Decide finds the step that an edit is in, and says what that step needs.
func Decide(spec Spec, facts *Facts, edit Edit) Decision {
	attempt := currentAttempt(spec, facts, edit.Proposal)

	// The rehearsal is judged first, so that an edit whose pod has just passed goes on to its next step at once.
	var tried rehearsalDecision
	if currentStep(spec, facts, edit, attempt) == StepRehearsal {
		tried = decideRehearsal(spec, facts, edit, attempt)
		attempt = tried.attempt
	}

	decision := Decision{
		Step:      currentStep(spec, facts, edit, attempt),
		Rehearsal: tried.rehearsal,
		Rehearsed: rehearsalStatus(spec, edit, attempt),
		attempt:   attempt,
	}
	switch decision.Step {
	case StepUnguarded:
	case StepHeld:
		// A Deployment that has no replica would take the new template, and later start it with none of the steps below.
		decision.Cause = cmp.Or(awaitedRehearsal(spec, edit, attempt), edit.Confirmation, edit.Backup)
	case StepRehearsal:
		decision.Cause = tried.cause
	case StepConfirmation:
		decision.Cause = edit.Confirmation
	case StepBackup:
		decision.Cause = edit.Backup
	case StepBuilds:
		decision.AwaitIdle = idleRequest(spec, attempt)
		decision.Cause = plan.Because(v1alpha1.ReasonWaitingForBuilds, msgBuilds, spec.buildWait())
	case StepReplace:
		// The request stays until the old pod has stopped, or the provider would drop its answer and the wait begin anew.
		if watchesBuilds(spec, facts, edit) {
			decision.AwaitIdle = idleRequest(spec, attempt)
		}
	}
	return decision
}

// currentStep returns the first step that an edit has yet to get through.
func currentStep(spec Spec, facts *Facts, edit Edit, attempt annotation.Attempt) Step {
	// A migration can't be undone, so it is guarded even if Coder is down.
	guarded := edit.Migrates || edit.Backup != nil || stopsOldPods(facts, edit.Proposal, attempt)
	switch {
	case !guarded:
		return StepUnguarded
	case held(facts, edit.Proposal):
		return StepHeld
	case rehearsalDue(spec, edit, attempt):
		return StepRehearsal
	case edit.Confirmation != nil:
		return StepConfirmation
	case edit.Backup != nil:
		return StepBackup
	case watchesBuilds(spec, facts, edit) && !buildsEnded(edit.Operator, attempt):
		return StepBuilds
	}
	return StepReplace
}

// held reports whether the new pod could not start now, even if this package let it.
func held(facts *Facts, proposal workload.Proposal) bool {
	byRule := proposal.Allowed.KeepPods || proposal.Allowed.Paused || proposal.Allowed.Stopped
	return byRule || proposal.Step == workload.StepAdopt || facts.ServiceAccountTaken
}

// stopsOldPods reports whether applying the proposal would stop pods that are worth guarding.
func stopsOldPods(facts *Facts, proposal workload.Proposal, attempt annotation.Attempt) bool {
	if !proposal.Allowed.Recreate || proposal.Allowed.Stopped {
		return false
	}
	if !proposal.Changes() {
		// The template is in the cluster already. But if its rolling update is stuck, as for lack of room, then the old
		// pod stops as soon as the strategy becomes Recreate.
		deployment := &facts.Workload.Deployment
		rolling := deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType
		hasOldPods := deployment.Status.Replicas > deployment.Status.UpdatedReplicas
		return rolling && hasOldPods && facts.oldPodServes()
	}
	// An edit of a Coder that is down may be its repair, and goes through at once. But one whose rehearsal has begun, or
	// has failed, stays guarded even if Coder goes down meanwhile.
	_, begun := facts.Rehearsals[attempt.ID]
	return facts.oldPodServes() || begun || attempt.Failed != ""
}

// watchesBuilds reports whether there may be builds to wait for, and the provider can see them.
func watchesBuilds(spec Spec, facts *Facts, edit Edit) bool {
	return facts.oldPodServes() && edit.Operator != nil && spec.buildWait() != 0
}

// idleRequest asks the provider to wait for builds. The function has no clock, so the provider keeps the time too.
func idleRequest(spec Spec, attempt annotation.Attempt) map[string]string {
	return map[string]string{
		provider.AnnotationAwaitIdle:        attempt.ID,
		provider.AnnotationAwaitIdleTimeout: spec.buildWait().String(),
	}
}

// buildsEnded reports whether the provider has answered this attempt's request: no build runs, or the time is up.
func buildsEnded(operator *provider.OperatorAccessObservation, attempt annotation.Attempt) bool {
	answer := operator.AwaitIdle
	return answer != nil && answer.Request == attempt.ID && answer.Done
}

// currentAttempt returns what the Deployment remembers of this very edit, or else a fresh attempt. An attempt is
// forgotten once its pods serve, or the server is stopped.
func currentAttempt(spec Spec, facts *Facts, proposal workload.Proposal) annotation.Attempt {
	fresh := annotation.Attempt{ID: attemptID(spec, facts, proposal.Template)}
	if facts.Attempt == nil || facts.Attempt.ID != fresh.ID {
		return fresh
	}
	rolledOut := !proposal.Changes() && facts.Workload.Serving
	if rolledOut || proposal.Allowed.Stopped {
		return fresh
	}
	return *facts.Attempt
}

// attemptID changes with each edit of the pods or of how they are rehearsed, and with each retry. Another edit, such as
// an approval, must not have a large database copied again. The ID follows the Secrets even if the pods don't, since an
// earlier error can be masked only with earlier values.
func attemptID(spec Spec, facts *Facts, template corev1.PodTemplateSpec) string {
	templateHash := template.Annotations[string(annotation.TemplateHash)]
	inputs := []string{string(spec.Workload.Composite.UID), templateHash, plan.Hash(spec.Rehearsal), facts.Retry}
	inputs = append(inputs, facts.Workload.SecretValues(template.Spec)...)
	return names.Hash(inputs...)
}

// Guard returns what the decision asks of the server's Deployment.
func (d Decision) Guard(facts *Facts) workload.Guard {
	guard := workload.Guard{KeepPods: d.Cause, HasAttempt: facts.Attempt != nil}
	// An attempt that has only its ID can be worked out again, so storing it would be a needless write.
	if d.attempt != (annotation.Attempt{ID: d.attempt.ID}) {
		guard.Annotations = annotation.Rollout.With(&d.attempt)
	}
	return guard
}
