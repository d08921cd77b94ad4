package successor

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
)

// An Edit is what the control plane knows of a rollout.
type Edit struct {
	Proposal workload.Proposal
	// ChangesData is true for another version or database. Only then is the new pod tried first.
	ChangesData bool
	// Backup is why an upgrade waits for its own.
	Backup *plan.Cause
	// Operator is the status of the operator's access, if that works.
	Operator *provider.OperatorAccessObservation
}

// A Decision says what keeps the old pods.
type Decision struct {
	// Cause is why the old pods don't stop yet, if so.
	Cause *plan.Cause
	// Untried is true while a preflight is due, and has yet to let the edit go on.
	Untried bool
	// Preflight is the template to try, if any.
	Preflight *corev1.PodTemplateSpec
	// AwaitIdle are annotations for the OperatorAccess.
	AwaitIdle map[string]string

	attempt annotation.Attempt
}

// Decide takes a rollout that stops the old pods through its steps: the preflight, the backup, and running builds.
func Decide(s Spec, f *Facts, edit Edit) Decision {
	attempt := currentAttempt(s, f, edit.Proposal)
	if !stopsOldPods(f, edit.Proposal, attempt) {
		return Decision{Cause: edit.Backup, attempt: attempt}
	}

	untried := edit.ChangesData && s.tries() && !attempt.Tried
	// Another rule keeps the old pods already, so there is nothing to try yet.
	if edit.Proposal.Allowed.KeepPods || f.ServiceAccountTaken {
		return Decision{Cause: edit.Backup, Untried: untried, attempt: attempt}
	}

	d := Decision{attempt: attempt}
	if untried {
		d = try(s, f, edit.Proposal.Template, attempt)
	}
	switch {
	case d.Cause != nil:
	case edit.Backup != nil:
		d.Cause = edit.Backup
	case f.serves():
		d.AwaitIdle, d.Cause = awaitIdle(s, attempt.ID, edit.Operator)
	}
	return d
}

// currentAttempt returns what is remembered of this very edit, until its pods serve.
func currentAttempt(s Spec, f *Facts, p workload.Proposal) annotation.Attempt {
	id := attemptID(s, f, p.Template)
	unfinished := p.Changes || !f.Workload.Serving
	if f.Attempt != nil && f.Attempt.ID == id && unfinished && !p.Allowed.Stopped {
		return *f.Attempt
	}
	return annotation.Attempt{ID: id}
}

// attemptID follows the Secrets even if the pods don't, since an earlier error can be masked only with earlier values.
func attemptID(s Spec, f *Facts, t corev1.PodTemplateSpec) string {
	xr := s.Workload.Composite
	edit := []string{string(xr.UID), xr.SpecHash, t.Annotations[string(annotation.TemplateHash)], f.Retry}
	return names.Hash(append(edit, f.Workload.SecretValues(t.Spec)...)...)
}

// stopsOldPods reports whether applying the proposal would stop pods that are worth guarding.
func stopsOldPods(f *Facts, p workload.Proposal, attempt annotation.Attempt) bool {
	if !p.Allowed.Recreate || p.Allowed.Stopped {
		return false
	}
	if !p.Changes {
		// A rolling update that found no room ends as soon as the strategy changes.
		rolling := f.Workload.Deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType
		status := f.Workload.Deployment.Status
		return rolling && f.serves() && status.Replicas > status.UpdatedReplicas
	}
	// An edit that was found wanting is no repair, even if Coder goes down meanwhile.
	_, begun := f.Preflights[attempt.ID]
	return f.serves() || begun || attempt.Failed != ""
}

func (f *Facts) serves() bool {
	return f.Workload.State == rollout.ScaledUp && f.Workload.Deployment.Status.ReadyReplicas > 0
}

// awaitIdle keeps the old pod while it builds. Once told to stop, it would serve nobody until the builds have ended.
func awaitIdle(s Spec, id string, operator *provider.OperatorAccessObservation) (map[string]string, *plan.Cause) {
	if operator == nil || s.buildWait() == 0 {
		return nil, nil
	}
	request := map[string]string{
		provider.AnnotationAwaitIdle: id, provider.AnnotationAwaitIdleTimeout: s.buildWait().String(),
	}
	if wait := operator.AwaitIdle; wait != nil && wait.Request == id && wait.Done {
		return request, nil
	}
	return request, plan.Because(v1alpha1.ReasonWaitingForBuilds, msgBuilds, s.buildWait())
}

// Guard returns what the decision asks of the Deployment.
func (d Decision) Guard(f *Facts) workload.Guard {
	g := workload.Guard{KeepPods: d.Cause, Unfinished: f.Attempt != nil}
	if d.attempt != (annotation.Attempt{ID: d.attempt.ID}) {
		g.Annotations = annotation.Rollout.With(&d.attempt)
	}
	return g
}
