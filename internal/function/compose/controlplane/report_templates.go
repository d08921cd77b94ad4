package controlplane

import (
	"fmt"
	"maps"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/prose"
)

// rolloutGoesOn are the reasons of a rollout that needs nobody.
var rolloutGoesOn = []xpv2.ConditionReason{
	provider.ReasonUpdating, provider.ReasonTesting, provider.ReasonWorkspacesInUse,
}

// templateWarnings passes on what a Template needs someone for, though it may be Ready.
func templateWarnings(s spec, f *facts) (warnings []string) {
	for _, t := range s.Templates {
		seen := f.initializers[keyTemplate+templateID(t)].template
		if seen == nil || s.suspended() {
			continue
		}
		name := "template/" + templateID(t)
		source := seen.GetCondition(provider.ConditionSourceAvailable)
		rollout := seen.GetCondition(provider.ConditionRolledOut)
		if t.RemoteSource() != "" && source.Status == corev1.ConditionFalse {
			warnings = append(warnings, fmt.Sprintf(msgSourceDown, name, source.Message))
		}
		if t.MovesWorkspaces() && rollout.Status == corev1.ConditionFalse && !slices.Contains(rolloutGoesOn, rollout.Reason) {
			warnings = append(warnings, fmt.Sprintf(msgRolloutHeld, name, rollout.Message))
		}
		required := requiredParameters(seen.Status.AtProvider)
		for _, version := range slices.Sorted(maps.Keys(required)) {
			parameters := slices.Compact(slices.Sorted(slices.Values(required[version])))
			warnings = append(warnings, fmt.Sprintf(msgRequiredParameters, version, name, prose.List(parameters)))
		}
	}
	return warnings
}

// requiredParameters are by version. Those of the active one matter until nobody is left to update.
func requiredParameters(at provider.TemplateObservation) map[string][]string {
	all := map[string][]string{}
	for _, r := range at.Rehearsals {
		allUpdated := r.To == at.ActiveVersion && at.Workspaces != nil && at.Workspaces.Outdated == 0
		if r.Reason == provider.ReasonPassed && len(r.RequiredParameters) > 0 && !allUpdated {
			all[r.To] = append(all[r.To], r.RequiredParameters...)
		}
	}
	return all
}
