package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Guard is what a kind adds once it has seen the Proposal. Only a control plane has one, from the package successor.
type Guard struct {
	// KeepPods is why the old pods stay for now, or nil.
	KeepPods *plan.Cause
	// Annotations are what the guard wants the Deployment to remember.
	Annotations map[string]string
	// HasAttempt is true while the Deployment in the cluster remembers an attempt, which it must forget before it is
	// Ready.
	HasAttempt bool
}

// A Decision says what the Deployment is to be. Nothing changes it once it is made.
type Decision struct {
	// Rollout is what the constraints come to.
	Rollout rollout.Rollout
	// IfObstructed takes the place of Rollout if the name of any object turns out to be someone else's.
	IfObstructed rollout.Rollout

	Selector *metav1.LabelSelector
	// Template is the proposed one.
	Template corev1.PodTemplateSpec
	// Current is the spec in the cluster, from which the template stays if the pods are kept.
	Current appsv1.DeploymentSpec

	// Adopting is true in a pass whose apply only makes the Deployment ours.
	Adopting bool
	// CanRecreate is false until an adopted Deployment's strategy has become ours to change.
	CanRecreate bool
	// RollingDeadline gives the Deployment the short progress deadline of a rolling update.
	RollingDeadline bool
	// ScaledDown is true while an autoscaler wants no pod.
	ScaledDown bool
	// Budget asks for a PodDisruptionBudget.
	Budget bool
	// Keep are the keys of resources that stay as they are, unless they are built anew.
	Keep plan.Keys

	// The Deployment remembers these four. The facts of the same names explain them.
	LastImage   string
	Adopted     bool
	RolledOut   string
	Equivalence string

	// Guard is the kind's, whose annotations the Deployment remembers too.
	Guard Guard

	// OnlyCoderplaneChanged is true in the first pass after an upgrade of coderplane, if that finds nothing else
	// changed. See migrate.go.
	OnlyCoderplaneChanged bool
	// Corrections name the variables that this release would set otherwise than the template that is kept.
	Corrections []string

	// Refusal is for a setting that Coder would exit over. The kind returns it, and builds nothing.
	Refusal error
	// SettingWarnings name the settings that Coder would ignore, or might not take.
	SettingWarnings []string
}

// Frozen reports whether every object stays as it is.
func (d *Decision) Frozen() bool { return d.Rollout.Effect == rollout.Freeze }

// Freeze returns the decision for constraints that freeze everything. It keeps all of the composite's resources,
// except for the keys to drop.
func Freeze(facts *Facts, constraints []rollout.Constraint, drop ...string) *Decision {
	resolved := rollout.Resolve(facts.State, constraints)
	// To stop a Deployment that isn't composed yet would adopt it.
	if !facts.composed() {
		resolved.Stopped = false
	}
	isDropped := func(key string) bool { return slices.Contains(drop, key) }
	return &Decision{
		Rollout:   resolved,
		Current:   facts.Deployment.Spec,
		Keep:      slices.DeleteFunc(slices.Clone(facts.Keys), isDropped),
		LastImage: facts.LastImage,
		Adopted:   facts.Adopted,
	}
}

// Decide settles the Deployment.
func Decide(spec Spec, facts *Facts, proposal Proposal, guard Guard) *Decision {
	constraints := slices.Concat(proposal.constraints, rollout.KeepPods.For(guard.KeepPods))
	resolved := rollout.Resolve(facts.State, constraints)
	if resolved.Effect == rollout.Freeze {
		return Freeze(facts, constraints)
	}
	return &Decision{
		Rollout:               resolved,
		IfObstructed:          rollout.Resolve(facts.State, slices.Concat(constraints, waitForNames())),
		Selector:              proposal.Selector,
		Template:              proposal.Template,
		Current:               facts.Deployment.Spec,
		Adopting:              adopting(facts, proposal.Allowed),
		CanRecreate:           ownsStrategy(facts),
		RollingDeadline:       hasRollingDeadline(facts, proposal, resolved),
		ScaledDown:            spec.autoscaled() && !resolved.Stopped && facts.State == rollout.ScaledDown,
		Budget:                needsBudget(spec, facts, resolved),
		Keep:                  serviceAccountsInUse(facts),
		LastImage:             facts.LastImage,
		Adopted:               facts.Adopted,
		RolledOut:             rolledOutHash(spec, facts, proposal, resolved),
		Equivalence:           equivalenceToStore(facts, proposal, resolved),
		Guard:                 guard,
		OnlyCoderplaneChanged: proposal.onlyCoderplaneChanged,
		Corrections:           proposal.earlier.corrections,
		Refusal:               proposal.settings.refusal,
		SettingWarnings:       proposal.settings.warnings,
	}
}

// hasRollingDeadline reports whether the Deployment gets the short deadline of a rolling update. A first start and an
// upgrade don't, since they may migrate for much longer.
func hasRollingDeadline(facts *Facts, proposal Proposal, resolved rollout.Rollout) bool {
	hasItNow := ptr.Deref(facts.Deployment.Spec.ProgressDeadlineSeconds, 0) == rollingDeadlineSeconds
	if resolved.KeepPods {
		return hasItNow
	}
	if resolved.Recreate || resolved.Stopped {
		return false
	}
	// The deadline comes with the edit and then stays, since to take it away would be a write of its own.
	replacesServingPod := proposal.Changes() && facts.Deployment.Status.ReadyReplicas > 0
	return hasItNow || replacesServingPod
}

// needsBudget reports whether there are several pods to protect. A budget on one would only block node drains.
func needsBudget(spec Spec, facts *Facts, resolved rollout.Rollout) bool {
	if resolved.Stopped {
		// Pods that are stopped only to be replaced keep theirs.
		return resolved.Effect == rollout.StopKeptPods && spec.replicas() > 1
	}
	if spec.autoscaled() {
		// Once there, it stays when the autoscaler goes back to one pod, since each change costs readiness.
		hasBudget := slices.Contains(facts.Keys, keyDisruptionBudget)
		return hasBudget || ptr.Deref(facts.Deployment.Spec.Replicas, 1) > 1
	}
	return spec.replicas() > 1
}

// rolledOutHash returns the template's hash if the Deployment is to remember that as fully rolled out, or else "".
//
// After any write, a Deployment's status lags for a moment, and can't be told from that of a rollout. Ready would then
// flap whenever an autoscaler or an upgrade of coderplane writes to it. With this hash, Observe knows that the pods are
// still those of the template. Other Deployments change only by an edit, and are spared the write.
func rolledOutHash(spec Spec, facts *Facts, proposal Proposal, resolved rollout.Rollout) string {
	changesWithoutEdit := spec.autoscaled() || proposal.onlyCoderplaneChanged || facts.RolledOut != ""
	if !changesWithoutEdit || resolved.Stopped {
		return ""
	}
	rolledOut := facts.EverUnpaused() && facts.Replaced && facts.isCurrent(proposal.Template)
	if !rolledOut {
		return ""
	}
	return facts.TemplateHash
}

// serviceAccountsInUse returns the keys of those that pods may still run as, and would lose their API access with.
func serviceAccountsInUse(facts *Facts) plan.Keys {
	if !facts.EverUnpaused() {
		return nil
	}
	if facts.Replaced && !facts.EarlierAccountInUse {
		return plan.Keys{facts.currentAccountKey()}
	}
	return facts.Keys.With(keyServiceAccount)
}
