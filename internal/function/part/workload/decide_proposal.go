package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Proposal is the pod template that the spec asks for, and what the rules allow, before any Guard has seen it.
type Proposal struct {
	Selector *metav1.LabelSelector
	Template corev1.PodTemplateSpec
	// Changes is true if the Template is to take the place of another in this pass, unless something keeps the pods.
	Changes bool
	Allowed rollout.Rollout

	constraints []rollout.Constraint
	// staged and canRecreate are those of the Decision.
	staged, canRecreate bool
	// onlyRelease is true in the first pass of a release that finds nothing else changed.
	onlyRelease bool
	// standsFor and corrections are set while the Template is that of an earlier release.
	standsFor   string
	corrections []string
}

// Propose adds the workload's own constraints to those of its kind, and finds the pod template.
func Propose(s Spec, f *Facts, add Additions, constraints []rollout.Constraint) Proposal {
	p := Proposal{Selector: selector(s, f), canRecreate: ownsStrategy(f)}
	wanted, missing := template(s, f, add, p.Selector)
	p.constraints = slices.Concat(constraints, scaleToZero(s), waitForSources(missing))
	p.Allowed = rollout.Resolve(f.State, p.constraints)

	// If the first apply of an adoption is refused, Crossplane can no longer observe the composite at all.
	firstApply := f.Adopted && !slices.Contains(f.Keys, coderpod.DeploymentKey)
	p.staged = firstApply || p.Allowed.Recreate && !p.canRecreate
	// Pods that are kept may be holding back an edit from before this release.
	p.onlyRelease = !p.Allowed.KeepPods && onlyReleaseChanged(s, f, wanted, add.Urgent)

	running := f.Deployment.Spec.Template
	noted := f.StandsFor != "" && f.StandsFor == standsFor(running, wanted)
	switch {
	case p.staged && f.EverUnpaused():
		p.Template = running
	case p.Allowed.Paused:
		p.Template = withoutDatabase(s, wanted, p.Selector)
	case f.Runs(wanted):
		p.Template = wanted
	case noted || p.onlyRelease:
		p.Template, p.standsFor, p.corrections = running, standsFor(running, wanted), corrections(running, wanted)
	default:
		p.Template, p.Changes = wanted, true
	}
	return p
}

// ownsStrategy reports whether the strategy can become Recreate. Server-side apply can drop the rollingUpdate fields
// only if it alone owns them, which it doesn't after an adoption. Setting them to values of our own makes it so.
func ownsStrategy(f *Facts) bool {
	current, ours := f.Deployment.Spec.Strategy.RollingUpdate, rollingUpdate().RollingUpdate
	if current == nil {
		return true
	}
	return ptr.Equal(current.MaxSurge, ours.MaxSurge) && ptr.Equal(current.MaxUnavailable, ours.MaxUnavailable)
}
