package status

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// Crossplane's conditions, and reasons that are Crossplane's or this command's.
const (
	typeReady  platform.ConditionType = "Ready"
	typeSynced platform.ConditionType = "Synced"

	reasonPaused   = "ReconcilePaused"
	reasonFatal    = "FatalError"
	reasonUnseen   = "EditUnseen"
	reasonDeleting = "Deleting"
)

// A verdict is a composite's phase, and unless that is Ready, its cause.
type verdict struct {
	phase           platform.Phase
	reason, message string
	// condition is the one that the cause comes from, if any.
	condition platform.ConditionType
}

// verdictOf returns the verdict that the function has stated in a composite's status, unless that is out of date.
func verdictOf(xr *composite) verdict {
	if instead, outdated := whyOutdated(xr); outdated {
		return instead
	}

	status := xr.Status
	ready := status.Conditions.get(typeReady)
	if status.Phase == platform.PhaseReady && ready.Status == metav1.ConditionTrue {
		return verdict{phase: platform.PhaseReady}
	}

	// The function speaks only for its own objects. Crossplane's Ready also waits for those of the pipeline's other steps.
	phase := status.Phase
	if phase == "" || phase == platform.PhaseReady {
		phase = platform.PhasePending
	}

	switch {
	case status.Reason != "":
		reason := string(status.Reason)
		return verdict{
			phase:     phase,
			reason:    reason,
			message:   cmp.Or(status.Message, reason),
			condition: status.Conditions.unmetFor(reason),
		}
	case ready.Type != "" && ready.Status != metav1.ConditionTrue:
		ready.Message = cmp.Or(ready.Message, ready.Reason)
		return verdictFrom(phase, ready)
	}
	return verdict{phase: phase, reason: stateWaiting, message: msgUnreported}
}

// whyOutdated returns what to show in place of a status that doesn't describe the composite as it is now, and whether
// that is so. The function can't state any of this, since Crossplane writes the status only after a pass that succeeds.
func whyOutdated(xr *composite) (verdict, bool) {
	status := xr.Status
	synced := status.Conditions.get(typeSynced)
	boundSynced := xr.boundConditions.get(typeSynced)
	specValid := status.Conditions.get(platform.TypeSpecValid)

	isBehind := func(observed int64) bool { return observed != 0 && observed < xr.Generation }
	editUnseen := verdict{phase: platform.PhasePending, reason: reasonUnseen, message: msgUnseen}

	switch {
	// Crossplane makes no pass, or has made none since the latest edit.
	case xr.DeletionTimestamp != nil:
		return verdict{phase: platform.PhasePending, reason: reasonDeleting, message: msgDeleting}, true
	case synced.Reason == reasonPaused, boundSynced.Reason == reasonPaused:
		return verdict{phase: platform.PhaseSuspended, reason: reasonPaused, message: msgPaused}, true
	case isBehind(synced.ObservedGeneration):
		return editUnseen, true

	// The last pass has failed. Of the places that tell of it, those that say the most come first.
	case specValid.Status == metav1.ConditionFalse:
		return verdictFrom(platform.PhaseDegraded, specValid), true
	case synced.Status == metav1.ConditionFalse:
		return verdictFrom(platform.PhaseDegraded, synced), true
	case boundSynced.Status == metav1.ConditionFalse:
		return verdictFrom(platform.PhaseDegraded, boundSynced), true
	case status.ApplyError != "":
		reason := string(platform.ReasonApplyFailed)
		return verdict{phase: platform.PhaseDegraded, reason: reason, message: status.ApplyError}, true
	case specValid.Reason == reasonFatal:
		return verdictFrom(platform.PhaseDegraded, specValid), true

	// A claim's observedGeneration stays behind for as long as it is Pending, and what it waits for is the better answer.
	case isBehind(status.ObservedGeneration) && status.Phase != platform.PhasePending:
		return editUnseen, true
	}
	return verdict{}, false
}

func verdictFrom(phase platform.Phase, cause metav1.Condition) verdict {
	return verdict{
		phase:     phase,
		reason:    cause.Reason,
		message:   cause.Message,
		condition: platform.ConditionType(cause.Type),
	}
}
