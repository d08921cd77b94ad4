package workload

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/prose"
	"github.com/coderplane/coderplane/internal/release"
)

// Report sets WorkloadReady.
func Report(s Spec, f *Facts, d *Decision, objects plan.Objects) plan.Report {
	cause := d.Rollout.Cause
	if !d.Frozen() {
		cause = unready(s, f, d, objects)
	}
	r := plan.Report{Conditions: plan.Conditions{cause.Condition(v1alpha1.TypeWorkloadReady)}, Partial: d.Frozen()}
	if cause != nil && !d.Frozen() {
		r.Unready = plan.Keys{coderpod.DeploymentKey}
		stopped := d.Rollout.Effect == rollout.Stop || d.Rollout.Effect == rollout.ScaleToZero
		r.Idle = (stopped || d.ScaledDown) && f.Stopped()
	}
	if len(d.Corrections) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(msgCorrection, prose.List(d.Corrections)))
	}
	r.Warnings = append(r.Warnings, releaseWarnings(f, d)...)
	return r
}

// releaseWarnings cover the version that the spec asks for, and the one that goes on running while that waits.
func releaseWarnings(f *Facts, d *Decision) []string {
	images := []string{coderpod.Container(&d.Template).Image}
	if d.Rollout.KeepPods {
		images = slices.Insert(images, 0, f.CurrentImage)
	}
	var warnings []string
	for _, image := range images {
		if warning := release.Warning(names.CoderVersion(image)); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return slices.Compact(warnings)
}

// Status returns the part of the status that all workloads share.
func Status(s Spec, f *Facts, p *plan.Plan) v1alpha1.WorkloadStatus {
	summary := p.Summary(s.Composite, f.LastImage != "")
	return v1alpha1.WorkloadStatus{Status: summary, ReadyReplicas: f.Deployment.Status.ReadyReplicas, Image: f.LastImage}
}

func unready(s Spec, f *Facts, d *Decision, objects plan.Objects) *plan.Cause {
	r := d.Rollout
	if objects.Obstructed() {
		r = d.IfObstructed
	}
	rollingOut := plan.Because(v1alpha1.ReasonRollingOut, msgRollingOut, s.Name)
	switch deployment, ours := objects.ByKey[coderpod.DeploymentKey]; {
	case !ours:
		return plan.Because(v1alpha1.ReasonNameTaken, msgTaken, s.Name)
	case r.Stopped:
		return r.Cause
	case r.Effect == rollout.KeepPods:
		return plan.Because(r.Cause.Reason, msgPodsKept, r.Cause.Message)
	case r.Effect == rollout.Pause:
		return plan.Because(r.Cause.Reason, msgPaused, s.Name, r.Cause.Message)
	case f.Invalid && !deployment.Applied:
		return stuck(v1alpha1.ReasonRolloutStuck, msgInvalid, s.Name)
	case !deployment.Applied || changesAgain(f, d):
		return rollingOut
	case d.ScaledDown:
		return plan.Because(v1alpha1.ReasonScaledToZero, msgScaledDown, s.Name)
	case f.Deployment.Spec.Paused:
		return stuck(v1alpha1.ReasonRolloutStuck, msgPausedByHand, s.Name)
	case f.Serving:
		return nil
	}
	return cmp.Or(diagnose(s, f), rollingOut)
}

// changesAgain reports whether this pass writes to a Deployment that has its spec already. Even a new annotation is a
// new generation, whose status lags, so Ready before that would be taken back.
func changesAgain(f *Facts, d *Decision) bool {
	remembersImage := f.StoredImage != f.LastImage
	forgetsAttempt := d.Unfinished && f.Serving
	remembersRollout := d.RolledOut != f.RolledOut && !d.OnlyRelease
	return d.Staged || remembersImage || forgetsAttempt || remembersRollout
}

// NameTaken is the cause of what waits for an object whose name is someone else's.
func NameTaken() *plan.Cause { return plan.Because(v1alpha1.ReasonNameTaken, msgNameTaken) }
