package successor

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
	"github.com/coderplane/coderplane/internal/rollout"
)

// Surroundings are what other parts know that bears on a rollout.
type Surroundings struct {
	// Backup is why an upgrade waits for its own, and DatabaseDown is true while no pod could start.
	Backup       *plan.Cause
	DatabaseDown bool
	// Operator is the status of the operator's access, if that works.
	Operator *provider.OperatorAccessObservation
	Policy   policy.Policy
}

// A Decision says what keeps the old pods, or brings them back.
type Decision struct {
	// Cause is why the pods don't get the new template, if so. RollBack is the one that they get instead.
	Cause    *plan.Cause
	RollBack *corev1.PodTemplateSpec
	// Untried is true while a preflight is due, and has yet to let the edit go on.
	Untried bool
	// Old is the template whose pods serve, or may come back, until the new ones are ready.
	Old *corev1.PodTemplateSpec

	// Preflight is the template to try, if any.
	Preflight *corev1.PodTemplateSpec
	// AwaitIdle are annotations for the OperatorAccess.
	AwaitIdle map[string]string

	attempt   annotation.Attempt
	lastReady *corev1.PodTemplateSpec
}

// Decide guards the rollout that a workload's decision comes to.
func Decide(s Spec, f *Facts, w *workload.Decision, around Surroundings) *Decision {
	d, changes := &Decision{}, !f.Workload.Runs(w.Template) && !w.Staged
	if d.attempt.ID = attemptID(s, f, w.Template); !f.Workload.Serving {
		d.lastReady = f.LastReady
	}
	if a := f.Attempt; a != nil && a.ID == d.attempt.ID && (changes || !f.Workload.Serving) {
		d.attempt = *a
	}
	// An edit that was found wanting is no repair, even if Coder goes down meanwhile.
	_, begun := f.Preflights[d.attempt.ID]
	serves := f.Workload.State == rollout.ScaledUp && f.Workload.Deployment.Status.ReadyReplicas > 0
	guarded := changes && w.Rollout.Recreate && (serves || begun || d.attempt.Failed != "")

	switch {
	case w.Rollout.Stopped:
		return d
	case d.attempt.RolledBack != "":
		d.Cause, d.Old = rolledBack(d.attempt), &w.Current.Template
	case guarded:
		d.Old = cmp.Or(d.lastReady, &w.Current.Template)
		if d.Untried = s.tries() && !d.attempt.Tried; w.Rollout.KeepPods || f.ServiceAccountTaken {
			break
		}
		if d.Cause = d.try(s, f, w); d.Cause == nil && around.Backup == nil && serves {
			d.Cause = d.awaitIdle(s, around.Operator)
		}
		if d.Cause == nil && around.Backup == nil && fits(d.Old) {
			d.lastReady = d.Old
		}
	case !changes:
		d.rollBack(s, f, around)
	}
	d.Old = cmp.Or(d.Old, d.lastReady)
	return d
}

// fits leaves room within the 256 KiB that all of an object's annotations may have.
func fits(t *corev1.PodTemplateSpec) bool {
	return len(annotation.LastReadyTemplate.With(t)[string(annotation.LastReadyTemplate)]) <= 128<<10
}

// attemptID follows the Secrets even if the pods don't, since an earlier error can be masked only with earlier values.
func attemptID(s Spec, f *Facts, t corev1.PodTemplateSpec) string {
	xr := s.Workload.Composite
	edit := []string{string(xr.UID), xr.SpecHash, t.Annotations[string(annotation.TemplateHash)], f.Retry}
	return names.Hash(append(edit, f.Workload.SecretValues(t.Spec)...)...)
}

// awaitIdle keeps the old pod while it builds. Once told to stop, it would serve nobody until the builds have ended.
func (d *Decision) awaitIdle(s Spec, operator *provider.OperatorAccessObservation) *plan.Cause {
	if operator == nil || s.buildWait() == 0 {
		return nil
	}
	d.AwaitIdle = map[string]string{
		provider.AnnotationAwaitIdle: d.attempt.ID, provider.AnnotationAwaitIdleTimeout: s.buildWait().String(),
	}
	if wait := operator.AwaitIdle; wait != nil && wait.Request == d.attempt.ID && wait.Done {
		return nil
	}
	return plan.Because(v1alpha1.ReasonWaitingForBuilds, msgBuilds, s.buildWait())
}

// Apply puts the decision into that of the workload, which must have been made with the Cause.
func (d *Decision) Apply(f *Facts, w *workload.Decision) {
	w.Annotations, w.Unfinished = annotation.LastReadyTemplate.With(d.lastReady), f.LastReady != nil || f.Attempt != nil
	if d.attempt != (annotation.Attempt{ID: d.attempt.ID}) {
		w.Annotations = plan.Merge(w.Annotations, annotation.Rollout.With(&d.attempt))
	}
	if d.RollBack != nil {
		w.Current.Template = *d.RollBack
	}
}

// Warnings say if the old pod stops, or has stopped, for a successor that wasn't tried.
func (d *Decision) Warnings() []string {
	if d.attempt.Inconclusive == "" {
		return nil
	}
	return []string{fmt.Sprintf(msgInconclusive, d.attempt.Inconclusive)}
}
