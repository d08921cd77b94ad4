package workload

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/prose"
)

// ownConstraints runs the rules that apply to a server, a proxy and a provisioner alike.
func ownConstraints(spec Spec, facts *Facts, wanted wantedTemplate, settings settingsVerdict) []rollout.Constraint {
	return slices.Concat(
		scaleToZero(spec),
		waitForSources(facts, wanted),
		rollout.KeepPods.For(settings.keepPods),
	)
}

// No replicas is a constraint like any other, so that WorkloadReady says why nothing runs.
func scaleToZero(spec Spec) []rollout.Constraint {
	return rollout.ScaleToZero.If(spec.replicas() == 0, v1alpha1.ReasonScaledToZero, msgScaledToZero)
}

// A pod can't start without the Secrets and ConfigMaps that it reads.
func waitForSources(facts *Facts, wanted wantedTemplate) []rollout.Constraint {
	missing := missingSources(facts, wanted.uses)
	for _, use := range env.MountedConfigMaps(wanted.Spec.Volumes) {
		if !facts.Sources.Mountable(use) {
			missing = append(missing, use.String())
		}
	}
	return rollout.KeepPods.For(SourceMissing(missing...))
}

// While a name is taken, new pods might run as someone else's ServiceAccount, or on someone else's Secret. That is
// known only after Build, so this rule goes into Decision.IfObstructed.
func waitForNames() []rollout.Constraint { return rollout.KeepPods.For(NameTaken()) }

// FreezeOnceStarted is the rule for a cause that hides what a workload should be. One that has started is left as it
// is. One that hasn't is still composed, so that a first render shows it.
func FreezeOnceStarted(facts *Facts, cause *plan.Cause) []rollout.Constraint {
	if !facts.EverUnpaused() {
		return nil
	}
	return rollout.Freeze.For(cause)
}

// MissingSettings returns a cause while most settings can't be told: the source of the public address is missing, or
// an envFrom source, which may set anything.
func MissingSettings(facts *Facts) *plan.Cause {
	missing := facts.Env.Unreadable()
	for _, name := range []string{env.AccessURL, env.WildcardAccessURL} {
		if value, _ := facts.Env.Lookup(name); value.Missing != "" {
			missing = append(missing, value.Missing)
		}
	}
	return SourceMissing(missing...)
}

// SourceMissing returns the cause for the Secrets or ConfigMaps that are awaited, or nil if there are none.
func SourceMissing(sources ...string) *plan.Cause {
	if len(sources) == 0 {
		return nil
	}
	return plan.Because(v1alpha1.ReasonSourceMissing, msgSourceMissing, prose.List(sources))
}

// NameTaken is the cause of what waits for an object whose name is someone else's.
func NameTaken() *plan.Cause { return plan.Because(v1alpha1.ReasonNameTaken, msgNameTaken) }
