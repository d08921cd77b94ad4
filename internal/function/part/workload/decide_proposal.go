package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Step says which pod template the Deployment is to have in this pass.
type Step string

// The steps. The first that applies counts.
const (
	// StepAdopt keeps the template of a Deployment that someone else made, until an apply that changes no pod has made
	// the Deployment ours.
	StepAdopt Step = "Adopt"
	// StepAwaitFirstStart shows the wanted template in a Deployment that is paused, and so makes no pod of it.
	StepAwaitFirstStart Step = "AwaitFirstStart"
	// StepCurrent means that the wanted template is in the cluster already. Its pods may have yet to serve.
	StepCurrent Step = "Current"
	// StepKeepEarlierRelease keeps the template that an earlier release of coderplane made of the same spec. See
	// migrate.go.
	StepKeepEarlierRelease Step = "KeepEarlierRelease"
	// StepNewTemplate puts the wanted template in the place of the current one, unless something keeps the pods.
	StepNewTemplate Step = "NewTemplate"
)

// A Proposal is the pod template for this pass, and what the rules allow, before any Guard has seen it.
type Proposal struct {
	Step     Step
	Selector *metav1.LabelSelector
	// Template is the one that the Step calls for.
	Template corev1.PodTemplateSpec
	// Allowed is what the constraints come to.
	Allowed rollout.Rollout

	constraints []rollout.Constraint
	settings    settingsVerdict
	// earlier is set in StepKeepEarlierRelease.
	earlier earlierTemplate
	// onlyCoderplaneChanged goes into the Decision.
	onlyCoderplaneChanged bool
}

// Changes reports whether the Template is to take the place of another in this pass, unless something keeps the pods.
func (p Proposal) Changes() bool { return p.Step == StepNewTemplate }

// Propose adds the workload's own constraints to those of its kind, and finds the pod template.
func Propose(spec Spec, facts *Facts, additions Additions, kindConstraints []rollout.Constraint) Proposal {
	selector := selectorOf(spec, facts)
	wanted := wantedBy(spec, facts, additions, selector)
	settings := judgeSettings(spec, facts, &wanted.PodTemplateSpec)
	constraints := slices.Concat(kindConstraints, ownConstraints(spec, facts, wanted, settings))
	allowed := rollout.Resolve(facts.State, constraints)
	onlyCoderplane := onlyCoderplaneChanged(spec, facts, allowed, wanted.PodTemplateSpec, additions.RestartFor)

	proposal := Proposal{
		Step:                  currentStep(facts, allowed, wanted.PodTemplateSpec, onlyCoderplane),
		Selector:              selector,
		Allowed:               allowed,
		constraints:           constraints,
		settings:              settings,
		onlyCoderplaneChanged: onlyCoderplane,
	}
	current := facts.Deployment.Spec.Template
	switch proposal.Step {
	case StepAdopt:
		proposal.Template = current
	case StepAwaitFirstStart:
		proposal.Template = withoutDatabase(spec, wanted.PodTemplateSpec, selector)
	case StepKeepEarlierRelease:
		proposal.Template = current
		proposal.earlier = compareWithEarlier(current, wanted.PodTemplateSpec)
	case StepCurrent, StepNewTemplate:
		proposal.Template = wanted.PodTemplateSpec
	}
	return proposal
}

// currentStep says from the facts which template the Deployment is to have.
func currentStep(facts *Facts, allowed rollout.Rollout, wanted corev1.PodTemplateSpec, onlyCoderplane bool) Step {
	switch {
	case adopting(facts, allowed) && facts.EverUnpaused():
		return StepAdopt
	case allowed.Paused:
		return StepAwaitFirstStart
	case facts.isCurrent(wanted):
		return StepCurrent
	case onlyCoderplane || isEquivalent(facts, wanted):
		return StepKeepEarlierRelease
	}
	return StepNewTemplate
}

// adopting reports whether the Deployment needs an apply that only makes it ours, before any that replaces its pods.
func adopting(facts *Facts, allowed rollout.Rollout) bool {
	// If the first apply of an adoption is refused, Crossplane can no longer observe the composite at all.
	if facts.Adopted && !facts.composed() {
		return true
	}
	return allowed.Recreate && !ownsStrategy(facts)
}

// ownsStrategy reports whether the strategy can become Recreate. Server-side apply can drop the rollingUpdate fields
// only if it alone owns them, which it doesn't after an adoption. Setting them to values of our own makes it so.
func ownsStrategy(facts *Facts) bool {
	current := facts.Deployment.Spec.Strategy.RollingUpdate
	if current == nil {
		return true
	}
	ours := rollingUpdate().RollingUpdate
	return ptr.Equal(current.MaxSurge, ours.MaxSurge) && ptr.Equal(current.MaxUnavailable, ours.MaxUnavailable)
}

// selectorOf returns what picks the pods. A Deployment's selector can't change, so an adopted one is kept.
func selectorOf(spec Spec, facts *Facts) *metav1.LabelSelector {
	if current := facts.Deployment.Spec.Selector; current != nil && len(current.MatchLabels) > 0 {
		return current
	}
	return &metav1.LabelSelector{MatchLabels: spec.selectorLabels()}
}
