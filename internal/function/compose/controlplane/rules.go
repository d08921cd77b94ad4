package controlplane

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
)

// A rule returns constraints on the Deployment, or nil if it doesn't apply. Package rollout lists the effects that a
// constraint can have. Effect.If makes one from a condition and a message, and Effect.For from a cause that may be nil.
type rule func(Spec, *Facts) []rollout.Constraint

// rules constrain the Deployment, beside the rules of the database and of the other parts. Each can be read, tested and
// deleted alone, since rollout.Resolve says which effect wins. Their order only picks the cause that is shown among
// equal effects.
var rules = []rule{
	stopWhileSuspended,
	waitForEarlierPods,
	waitForEmailVerification,
	recreateOnRequest,
	recreateBesideOtherVersion,
}

// stopWhileSuspended takes the pods away, and lets the database hibernate once they are gone.
func stopWhileSuspended(spec Spec, _ *Facts) []rollout.Constraint {
	return rollout.Stop.If(spec.suspended(), v1alpha1.ReasonSuspended, msgSuspended)
}

// waitForEarlierPods starts a stopped server again only once its earlier pods have finished their builds and ended.
func waitForEarlierPods(spec Spec, facts *Facts) []rollout.Constraint {
	if spec.suspended() || facts.workload.State == rollout.ScaledUp {
		return nil
	}
	isStopping := func(pod workload.Pod) bool { return pod.Deleted && pod.Alive }
	anyStopping := slices.ContainsFunc(facts.workload.Pods, isStopping)
	return rollout.StayDown.If(anyStopping, v1alpha1.ReasonWaiting, msgEarlierPods)
}

// waitForEmailVerification holds an upgrade that would lock everyone out, since an upgrade can't be undone.
func waitForEmailVerification(spec Spec, facts *Facts) []rollout.Constraint {
	if !facts.database.Upgrading() || !oidcSettingsOf(spec, facts).refusesEntra(facts.database.Image) {
		return nil
	}
	return rollout.KeepPods.For(emailUnverified(spec))
}

// recreateOnRequest stops the old pods first for every edit. A user asks for that where a second pod can't run.
func recreateOnRequest(spec Spec, _ *Facts) []rollout.Constraint {
	return rollout.RecreateIf(spec.Rollout != nil && spec.Rollout.Strategy == v1alpha1.StrategyRecreate)
}

// recreateBesideOtherVersion never lets two versions overlap. It matters when an upgrade is called off: a pod of the
// new version may yet start, and must not migrate the database under its successor.
func recreateBesideOtherVersion(_ Spec, facts *Facts) []rollout.Constraint {
	isOtherVersion := func(image string) bool { return image != "" && !names.SameCoder(image, facts.database.Image) }
	runsOtherVersion := func(pod workload.Pod) bool { return pod.Alive && isOtherVersion(pod.Image) }

	inTemplate := facts.workload.EverUnpaused() && isOtherVersion(facts.workload.CurrentImage)
	inPod := slices.ContainsFunc(facts.workload.Pods, runsOtherVersion)
	return rollout.RecreateIf(inTemplate || inPod)
}
