package status

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/release"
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

// causes are in the order in which each waits for those before it, so the first that is unmet is the cause.
var causes = []platform.ConditionType{
	platform.TypeObjectsOwned, platform.TypeDatabaseReady, platform.TypeTokenReady, platform.TypeKeyReady,
	platform.TypeCertificateReady, platform.TypeWorkloadReady, platform.TypeInitialized, platform.TypeExposed,
	platform.TypeConnected, platform.TypeObjectsApplied, platform.TypeCoderSynced, typeReady,
}

// judge returns all of a report that the composite itself tells.
func judge(xr *composite) Report {
	s := xr.Status
	phase, cause := verdict(xr)
	r := Report{
		Kind: xr.Kind, Namespace: xr.Namespace, Name: xr.Name, Created: xr.CreationTimestamp,
		Phase: platform.Phase(line(string(phase))), Reason: line(cause.Reason), Message: line(cause.Message),
		URL: line(s.AccessURL), Image: line(s.Image), ReadyReplicas: s.ReadyReplicas,
	}
	if running, known := release.Of(names.CoderVersion(s.Image)); known {
		r.Support = running.Support
	}
	for _, t := range []platform.ConditionType{platform.TypeUpgrading, platform.TypeWarnings} {
		if c := s.Conditions.get(t); c.Status == metav1.ConditionTrue && !repeats(cause.Message, c.Message) {
			r.Notes = append(r.Notes, line(c.Type+": "+c.Message))
		}
	}
	return r
}

// repeats reports whether a message ends with another, as that of a workload does with what it waits for.
func repeats(message, other string) bool { return other != "" && strings.HasSuffix(message, other) }

// verdict follows package/argocd/health.yaml, so that the two agree. Ready and the phase alone may be stale.
func verdict(xr *composite) (platform.Phase, metav1.Condition) {
	s := xr.Status
	synced, bound := s.Conditions.get(typeSynced), xr.bound.get(typeSynced)
	valid := s.Conditions.get(platform.TypeSpecValid)
	behind := func(observed int64) bool { return observed != 0 && observed < xr.Generation }
	unseen := metav1.Condition{Reason: reasonUnseen, Message: msgUnseen}

	switch {
	case xr.DeletionTimestamp != nil:
		return platform.PhasePending, metav1.Condition{Reason: reasonDeleting, Message: msgDeleting}
	case synced.Reason == reasonPaused, bound.Reason == reasonPaused:
		return platform.PhaseSuspended, metav1.Condition{Reason: reasonPaused, Message: msgPaused}
	case behind(synced.ObservedGeneration):
		return platform.PhasePending, unseen
	case valid.Status == metav1.ConditionFalse:
		return platform.PhaseDegraded, valid
	case synced.Status == metav1.ConditionFalse:
		return platform.PhaseDegraded, synced
	case bound.Status == metav1.ConditionFalse:
		return platform.PhaseDegraded, bound
	case s.ApplyError != "":
		return platform.PhaseDegraded, metav1.Condition{Reason: string(platform.ReasonApplyFailed), Message: s.ApplyError}
	case valid.Reason == reasonFatal:
		return platform.PhaseDegraded, valid
	// A claim's stays behind while it is Pending, and its conditions still say what it waits for.
	case behind(s.ObservedGeneration) && s.Phase != platform.PhasePending:
		return platform.PhasePending, unseen
	case s.Phase == platform.PhaseSuspended, s.Phase == platform.PhaseDegraded:
		return s.Phase, firstCause(s.Conditions)
	case s.Phase == platform.PhaseReady && s.Conditions.get(typeReady).Status == metav1.ConditionTrue:
		return platform.PhaseReady, metav1.Condition{}
	}
	return platform.PhasePending, firstCause(s.Conditions)
}

func firstCause(all conditions) metav1.Condition {
	for _, t := range causes {
		if c := all.get(t); c.Type != "" && c.Status != metav1.ConditionTrue {
			c.Message = cmp.Or(c.Message, c.Reason)
			return c
		}
	}
	return metav1.Condition{Reason: stateWaiting, Message: msgUnreported}
}
