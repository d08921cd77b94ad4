package successor

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// A Step is how far an edit has come.
type Step string

// The steps, in their order.
const (
	// StepUnguarded means that no serving pod is about to be stopped: nothing changes, or the edit is a rolling update,
	// or Coder is down already.
	StepUnguarded Step = "Unguarded"
	// StepHeld means that a rule keeps the old pods anyway, so the steps below have yet to begin.
	StepHeld Step = "Held"
	// StepPreflight means that the new pod is being tried, or has failed its trial.
	StepPreflight Step = "Preflight"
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
	// ChangesData is true for another version or another database. Only then is the new pod tried first.
	ChangesData bool
	// Backup is set while an upgrade waits for its backup, and says how that fares.
	Backup *plan.Cause
	// Operator is the status of the OperatorAccess, through which the provider watches builds. It is nil unless that
	// access works.
	Operator *provider.OperatorAccessObservation
}

// A Decision says what keeps the old pods.
type Decision struct {
	Step Step
	// Cause is why the old pods don't stop yet. It is nil if this package has no reason to keep them.
	Cause *plan.Cause
	// Untried is true while a preflight is due, and has yet to let the edit go on.
	Untried bool
	// Preflight is the template to try, or nil if no preflight is to exist.
	Preflight *corev1.PodTemplateSpec
	// AwaitIdle are annotations for the OperatorAccess, which ask the provider to say when no build runs.
	AwaitIdle map[string]string

	// attempt is what the Deployment is to remember.
	attempt annotation.Attempt
}

// Decide finds the step that an edit is in, and says what that step needs.
func Decide(spec Spec, facts *Facts, edit Edit) Decision {
	attempt := currentAttempt(spec, facts, edit.Proposal)

	// The preflight is judged first, so that an edit whose pod has just passed goes on to its next step at once.
	var preflight preflightDecision
	if currentStep(spec, facts, edit, attempt) == StepPreflight {
		preflight = decidePreflight(spec, facts, edit.Proposal.Template, attempt)
		attempt = preflight.attempt
	}

	decision := Decision{Step: currentStep(spec, facts, edit, attempt), Preflight: preflight.template, attempt: attempt}
	switch decision.Step {
	case StepUnguarded:
	case StepHeld:
		decision.Untried = preflightDue(spec, edit, attempt)
		// The rule may let go at any moment, and an upgrade must not slip through then.
		decision.Cause = edit.Backup
	case StepPreflight:
		decision.Untried = true
		decision.Cause = preflight.cause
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
	if !stopsOldPods(facts, edit.Proposal, attempt) {
		// A migration can't be undone, so an upgrade waits for its backup even if Coder is down.
		if edit.Backup != nil {
			return StepBackup
		}
		return StepUnguarded
	}
	switch {
	case edit.Proposal.Allowed.KeepPods || facts.ServiceAccountTaken:
		return StepHeld
	case preflightDue(spec, edit, attempt):
		return StepPreflight
	case edit.Backup != nil:
		return StepBackup
	case watchesBuilds(spec, facts, edit) && !buildsEnded(edit.Operator, attempt):
		return StepBuilds
	}
	return StepReplace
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
	// An edit of a Coder that is down may be its repair, and goes through at once. But one whose trial has begun, or has
	// failed, stays guarded even if Coder goes down meanwhile.
	_, begun := facts.Preflights[attempt.ID]
	return facts.oldPodServes() || begun || attempt.Failed != ""
}

func preflightDue(spec Spec, edit Edit, attempt annotation.Attempt) bool {
	return edit.ChangesData && spec.preflightEnabled() && !attempt.Tried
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

// attemptID changes with each edit, and with each retry. It follows the Secrets even if the pods don't, since an
// earlier error can be masked only with earlier values.
func attemptID(spec Spec, facts *Facts, template corev1.PodTemplateSpec) string {
	composite := spec.Workload.Composite
	templateHash := template.Annotations[string(annotation.TemplateHash)]
	inputs := []string{string(composite.UID), composite.SpecHash, templateHash, facts.Retry}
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

// Warnings say if the old pod stops, or has stopped, for a successor that couldn't be tried.
func (d Decision) Warnings() []string {
	if d.attempt.Inconclusive == "" {
		return nil
	}
	return []string{fmt.Sprintf(msgInconclusive, d.attempt.Inconclusive)}
}
