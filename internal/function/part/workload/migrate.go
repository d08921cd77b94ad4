package workload

// This file deals with Deployments that an earlier release of coderplane applied.
//
// A release may build other objects of the same spec. That is no edit, so it must restart no Coder, and must not take
// Ready away. The first pass after an upgrade finds another revision on the Deployment. If nothing else has changed,
// which is what onlyCoderplaneChanged says, two things follow:
//
//   - The pods keep their template, in StepKeepEarlierRelease. The Deployment stores that the current template is
//     equivalent to the one that this release wants. That holds until either changes, so whatever the release corrects
//     arrives with the next edit.
//   - All objects count as applied in that one pass, though their hashes differ, since they do what the spec says. The
//     next pass finds the new hashes on them.
//
// A managed resource needs more than that one pass, since the provider has yet to look at its new spec. The field
// StillReady of managed.Facts covers that time.
//
// The releases at the commits 51f5257 and 16019ab stored no revision, which reads as 0.

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// revision counts the releases of coderplane that make other objects of the same spec. Raise it with the first such
// change after a release. TestReleased fails if a pod template changes and this hasn't. Raise it also
// when a Composition's defaults change, since validation.Judge would take that for an edit.
const revision = 3

// earlierDefaults are the images that earlier releases ran if the spec named none. The first is that of 51f5257.
var earlierDefaults = []string{"ghcr.io/coder/coder:v2.30.0"}

// DefaultImage returns the image for a spec that names none. A Deployment that was given an earlier default keeps it,
// even if it has yet to start a pod, so that an upgrade of coderplane never upgrades Coder.
func (f *Facts) DefaultImage() string {
	if f.EverUnpaused() && slices.Contains(earlierDefaults, f.CurrentImage) {
		return f.CurrentImage
	}
	return DefaultImage
}

// ByEarlierRelease reports whether the Deployment was let start, and last applied, by an earlier release of coderplane.
func (f *Facts) ByEarlierRelease() bool {
	return f.Revision != revision && f.EverUnpaused() && !f.Foreign
}

// onlyCoderplaneChanged reports whether this is the first pass since an earlier release rolled the pods out, and
// nothing but coderplane has changed. If in doubt it says no, since a needless restart is better than a lost edit.
func onlyCoderplaneChanged(
	spec Spec, facts *Facts, allowed rollout.Rollout, wanted corev1.PodTemplateSpec, restartFor []string,
) bool {
	if !facts.ByEarlierRelease() {
		return false
	}
	// Pods that are kept may be holding back an edit from before the upgrade.
	mayBeEdited := !spec.Composite.Unedited() || facts.EditPending || allowed.KeepPods
	if mayBeEdited {
		return false
	}
	current := facts.Deployment.Spec.Template
	return sameInputs(current, wanted) && sameVariables(current, wanted, restartFor)
}

// sameInputs reports whether two templates agree on what they take from outside the spec.
func sameInputs(a, b corev1.PodTemplateSpec) bool {
	for _, key := range []string{
		string(annotation.Image),
		string(annotation.Database),
		string(annotation.SecretsHash),
		string(annotation.DatabaseSecretHash),
		string(annotation.ProvisionerKey),
	} {
		if a.Annotations[key] != b.Annotations[key] {
			return false
		}
	}
	return true
}

func sameVariables(a, b corev1.PodTemplateSpec, names []string) bool {
	for _, name := range names {
		if !reflect.DeepEqual(variableOf(a, name), variableOf(b, name)) {
			return false
		}
	}
	return true
}

// An earlierTemplate says how a template of an earlier release relates to the wanted one.
type earlierTemplate struct {
	// equivalence is for the Deployment to store.
	equivalence string
	// corrections name the variables that the wanted template sets otherwise.
	corrections []string
}

func compareWithEarlier(current, wanted corev1.PodTemplateSpec) earlierTemplate {
	var corrections []string
	for _, variable := range slices.Concat(coderpod.Container(&current).Env, coderpod.Container(&wanted).Env) {
		if variableOf(current, variable.Name).Value != variableOf(wanted, variable.Name).Value {
			corrections = append(corrections, variable.Name)
		}
	}
	slices.Sort(corrections)
	return earlierTemplate{equivalence: equivalenceOf(current, wanted), corrections: slices.Compact(corrections)}
}

// equivalenceOf ties the current template to the wanted one. It is a hash of both, so a change of either voids it.
func equivalenceOf(current, wanted corev1.PodTemplateSpec) string {
	return plan.Hash([]corev1.PodTemplateSpec{current, wanted})
}

// isEquivalent reports whether the Deployment has stored that its template is equivalent to the wanted one.
func isEquivalent(facts *Facts, wanted corev1.PodTemplateSpec) bool {
	return facts.Equivalence != "" && facts.Equivalence == equivalenceOf(facts.Deployment.Spec.Template, wanted)
}

// equivalenceToStore returns the equivalence that the Deployment is to have after this pass, or "".
func equivalenceToStore(facts *Facts, proposal Proposal, resolved rollout.Rollout) string {
	// An edit that is held and then undone must find it again.
	if resolved.KeepPods {
		return facts.Equivalence
	}
	return proposal.earlier.equivalence
}

// variableOf returns a variable of a template's Coder container. It is zero if there is none of that name.
func variableOf(template corev1.PodTemplateSpec, name string) corev1.EnvVar {
	for _, variable := range coderpod.Container(&template).Env {
		if variable.Name == name {
			return variable
		}
	}
	return corev1.EnvVar{}
}
