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

// rolloutGoesOn are the reasons for which a template's rollout to its workspaces is unfinished, but needs nobody.
var rolloutGoesOn = []xpv2.ConditionReason{
	provider.ReasonUpdating, provider.ReasonTesting, provider.ReasonWorkspacesInUse,
}

// templateWarnings passes on what a Template needs someone for, though it may be Ready.
func templateWarnings(spec Spec, facts *Facts) []string {
	if spec.suspended() {
		return nil
	}
	var warnings []string
	for _, wanted := range spec.Templates {
		if template := facts.initializers[keyTemplate+templateID(wanted)].template; template != nil {
			warnings = append(warnings, warningsOf(wanted, template)...)
		}
	}
	return warnings
}

// warningsOf heeds a condition only while the spec has what it is about, since an old one may still be there.
func warningsOf(wanted provider.TemplateParameters, template *provider.Template) []string {
	var warnings []string
	name := templateName(wanted)

	source := template.GetCondition(provider.ConditionSourceAvailable)
	if wanted.RemoteSource() != "" && source.Status == corev1.ConditionFalse {
		warnings = append(warnings, fmt.Sprintf(msgSourceDown, name, source.Message))
	}

	rolledOut := template.GetCondition(provider.ConditionRolledOut)
	hasStopped := rolledOut.Status == corev1.ConditionFalse && !slices.Contains(rolloutGoesOn, rolledOut.Reason)
	if wanted.MovesWorkspaces() && hasStopped {
		warnings = append(warnings, fmt.Sprintf(msgRolloutHeld, name, rolledOut.Message))
	}

	required := requiredParameters(template.Status.AtProvider)
	for _, version := range slices.Sorted(maps.Keys(required)) {
		parameters := slices.Sorted(slices.Values(required[version]))
		parameters = slices.Compact(parameters)
		warnings = append(warnings, fmt.Sprintf(msgRequiredParameters, version, name, prose.List(parameters)))
	}
	return warnings
}

// requiredParameters returns, by version, the parameters that an update to it has no value for.
func requiredParameters(template provider.TemplateObservation) map[string][]string {
	noneOutdated := template.Workspaces != nil && template.Workspaces.Outdated == 0
	byVersion := map[string][]string{}
	for _, rehearsal := range template.Rehearsals {
		if rehearsal.Reason != provider.ReasonPassed || len(rehearsal.RequiredParameters) == 0 {
			continue
		}
		// Those of the active version matter only until nobody is left to update.
		if rehearsal.To == template.ActiveVersion && noneOutdated {
			continue
		}
		byVersion[rehearsal.To] = append(byVersion[rehearsal.To], rehearsal.RequiredParameters...)
	}
	return byVersion
}
