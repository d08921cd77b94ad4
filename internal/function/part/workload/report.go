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
func Report(spec Spec, facts *Facts, decision *Decision, objects plan.Objects) plan.Report {
	if decision.Frozen() {
		return plan.Report{
			Conditions: plan.Conditions{decision.Rollout.Cause.Condition(v1alpha1.TypeWorkloadReady)},
			Warnings:   warnings(facts, decision),
			Partial:    true,
		}
	}
	cause := whyUnready(spec, facts, decision, objects)
	report := plan.Report{
		Conditions: plan.Conditions{cause.Condition(v1alpha1.TypeWorkloadReady)},
		Warnings:   warnings(facts, decision),
	}
	if cause != nil {
		report.Unready = plan.Keys{coderpod.DeploymentKey}
		report.Idle = stoppedOnPurpose(decision) && facts.Stopped()
	}
	return report
}

// Status returns the part of the status that all workloads share.
func Status(spec Spec, facts *Facts, planned *plan.Plan) v1alpha1.WorkloadStatus {
	hasRun := facts.LastImage != ""
	return v1alpha1.WorkloadStatus{
		Status:        planned.Summary(spec.Composite, hasRun),
		ReadyReplicas: facts.Deployment.Status.ReadyReplicas,
		Image:         facts.LastImage,
	}
}

// whyUnready returns the first thing that the workload waits for, or nil if its pods serve the spec. A rule's cause
// comes first, then the apply, and then the pods.
func whyUnready(spec Spec, facts *Facts, decision *Decision, objects plan.Objects) *plan.Cause {
	deployment, ours := objects.ByKey[coderpod.DeploymentKey]
	if !ours {
		return plan.Because(v1alpha1.ReasonNameTaken, msgTaken, spec.Name)
	}
	resolved := decision.Rollout
	if objects.Obstructed() {
		resolved = decision.IfObstructed
	}
	rollingOut := plan.Because(v1alpha1.ReasonRollingOut, msgRollingOut, spec.Name)

	switch {
	case resolved.Stopped:
		return resolved.Cause
	case resolved.Effect == rollout.KeepPods:
		return plan.Because(resolved.Cause.Reason, msgPodsKept, resolved.Cause.Message)
	case resolved.Effect == rollout.Pause:
		return plan.Because(resolved.Cause.Reason, msgPaused, spec.Name, resolved.Cause.Message)
	case facts.Invalid && !deployment.Applied:
		return stuck(v1alpha1.ReasonRolloutStuck, msgInvalid, spec.Name)
	case !deployment.Applied || writesAgain(facts, decision):
		return rollingOut
	case decision.ScaledDown:
		return plan.Because(v1alpha1.ReasonScaledToZero, msgScaledDown, spec.Name)
	case facts.Deployment.Spec.Paused:
		return stuck(v1alpha1.ReasonRolloutStuck, msgPausedByHand, spec.Name)
	case facts.Serving:
		return nil
	}
	return cmp.Or(diagnose(spec, facts), rollingOut)
}

// writesAgain reports whether another write is due to a Deployment that has its spec already. Even a new annotation is
// a new generation, whose status lags, so Ready before that would be taken back.
func writesAgain(facts *Facts, decision *Decision) bool {
	remembersImage := facts.StoredImage != facts.LastImage
	forgetsAttempt := decision.Guard.HasAttempt && facts.Serving
	// After an upgrade of coderplane the composite is Ready already, and this very hash keeps it so.
	remembersRollout := decision.RolledOut != facts.RolledOut && !decision.OnlyCoderplaneChanged
	return decision.Adopting || remembersImage || forgetsAttempt || remembersRollout
}

// stoppedOnPurpose tells a workload that is meant to have no pod from one that waits to have some.
func stoppedOnPurpose(decision *Decision) bool {
	effect := decision.Rollout.Effect
	return effect == rollout.Stop || effect == rollout.ScaleToZero || decision.ScaledDown
}

func warnings(facts *Facts, decision *Decision) []string {
	all := slices.Clone(decision.SettingWarnings)
	if len(decision.Corrections) > 0 {
		all = append(all, fmt.Sprintf(msgCorrection, prose.List(decision.Corrections)))
	}
	// The version that goes on running while an edit is held may be unsupported too.
	var images []string
	if decision.Rollout.KeepPods {
		images = append(images, facts.CurrentImage)
	}
	images = append(images, coderpod.Container(&decision.Template).Image)
	for _, image := range images {
		if warning := release.Warning(names.CoderVersion(image)); warning != "" {
			all = append(all, warning)
		}
	}
	return slices.Compact(all)
}
