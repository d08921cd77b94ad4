package workload

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/prose"
)

// Additions are what a kind and the other parts put in the pod template.
type Additions struct {
	Image       string
	Env         []env.Var
	Annotations map[string]string
	// Container has the ports and the probes.
	Container corev1.Container
	Secrets   []Mount
	// DatabaseSecret is one that CloudNativePG is sure to make, so the pods don't wait for it.
	DatabaseSecret env.Use
	// NoAPIAccess withholds the ServiceAccount's token from the pods.
	NoAPIAccess bool
	// Urgent names the variables that a running pod gets at once if a release of coderplane finds them otherwise:
	// those that decide who gets in, and addresses, which come from outside the spec.
	Urgent []string
}

// A Mount puts a Secret, or one key of it, in the Coder container.
type Mount struct{ Purpose, Secret, Key, Path string }

// Listen opens a named port, and sets the variable that has Coder listen on it. If the user sets
// that variable, the port follows. It returns the port's number.
func (a *Additions) Listen(user env.User, name, variable string, port int32) int32 {
	a.Env = append(a.Env, env.Default(variable, fmt.Sprintf("0.0.0.0:%d", port))) // Go serves IPv6 there too.
	v, _ := user.Given(variable)
	_, text, _ := net.SplitHostPort(v.Text)
	if n, err := strconv.ParseUint(text, 10, 16); err == nil {
		port = cmp.Or(int32(n), port)
	}
	opened := corev1.ContainerPort{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP}
	a.Container.Ports = append(a.Container.Ports, opened)
	return port
}

// A Decision says what the Deployment is to be.
type Decision struct {
	// Rollout is what the constraints come to, and IfObstructed the same if a name turns out to be taken.
	Rollout, IfObstructed rollout.Rollout
	// Staged is true while an adopted Deployment takes a first step that changes no pod. CanRecreate is
	// false while that step has yet to make its strategy ours.
	Staged, CanRecreate bool

	Selector *metav1.LabelSelector
	// Template is the one that the spec asks for, and Current is what stays in its place if need be.
	Template corev1.PodTemplateSpec
	Current  appsv1.DeploymentSpec
	// OnlyRelease is true in the first pass of a release of coderplane that finds nothing else changed.
	OnlyRelease bool
	// StandsFor is set while the Template is that of an earlier release. Corrections name its outdated variables.
	StandsFor   string
	Corrections []string
	// Rolls is true if the pods are, or last were, replaced by a rolling update.
	Rolls bool

	LastImage string
	Adopted   bool
	// Annotations are more for the Deployment to remember. While the one in the cluster has any, it is Unfinished.
	Annotations map[string]string
	Unfinished  bool
	// RolledOut is for the Deployment to remember. ScaledDown is true while its autoscaler wants no pod.
	RolledOut  string
	ScaledDown bool
	// Budget asks for a PodDisruptionBudget.
	Budget bool
	Keep   plan.Keys
}

// Frozen reports whether every object stays as it is.
func (d *Decision) Frozen() bool { return d.Rollout.Effect == rollout.Freeze }

// Freeze returns the decision for constraints that freeze everything, except for the keys to drop.
func Freeze(f *Facts, constraints []rollout.Constraint, drop ...string) *Decision {
	d := &Decision{Current: f.Deployment.Spec, LastImage: f.LastImage, Adopted: f.Adopted}
	d.Keep = slices.DeleteFunc(slices.Clone(f.Keys), func(key string) bool { return slices.Contains(drop, key) })
	d.Rollout = rollout.Resolve(f.State, constraints)
	d.Rollout.Stopped = d.Rollout.Stopped && slices.Contains(f.Keys, coderpod.DeploymentKey) // Stopping one must not adopt it.
	return d
}

// A Guard is what a kind adds once it has seen the Proposal.
type Guard struct {
	// KeepPods is why the old pods stay for now, if so.
	KeepPods *plan.Cause
	// Annotations and Unfinished are those of the Decision.
	Annotations map[string]string
	Unfinished  bool
}

// Decide settles the Deployment.
func Decide(s Spec, f *Facts, p Proposal, g Guard) *Decision {
	constraints := slices.Concat(p.constraints, rollout.KeepPods.For(g.KeepPods))
	resolved := rollout.Resolve(f.State, constraints)
	if resolved.Effect == rollout.Freeze {
		return Freeze(f, constraints)
	}
	d := &Decision{
		Rollout:      resolved,
		IfObstructed: rollout.Resolve(f.State, append(constraints, waitForNames()...)),
		Staged:       p.staged,
		CanRecreate:  p.canRecreate,
		Selector:     p.Selector,
		Template:     p.Template,
		Current:      f.Deployment.Spec,
		OnlyRelease:  p.onlyRelease,
		StandsFor:    p.standsFor,
		Corrections:  p.corrections,
		Rolls:        rolls(f, p, resolved),
		LastImage:    f.LastImage,
		Adopted:      f.Adopted,
		Annotations:  g.Annotations,
		Unfinished:   g.Unfinished,
		RolledOut:    rolledOut(s, f, p, resolved),
		Keep:         serviceAccountsInUse(f),
	}
	// An edit that is held and then undone must find the note again.
	if resolved.KeepPods {
		d.StandsFor = f.StandsFor
	}
	if s.autoscaled() && !resolved.Stopped {
		// It changes as little as it can with the number of pods, since each change costs readiness.
		d.Budget = ptr.Deref(d.Current.Replicas, 1) > 1 || slices.Contains(f.Keys, keyDisruptionBudget)
		d.ScaledDown = f.State == rollout.ScaledDown
		return d
	}
	// A budget on one pod would only block node drains. Pods that are to be replaced keep theirs.
	d.Budget = ptr.Deref(s.Replicas, 1) > 1 && (!resolved.Stopped || resolved.Effect == rollout.StopKeptPods)
	return d
}

// rolls reports whether the Deployment gets the short deadline of a rolling update. It comes with the edit and then
// stays, which spares a write of its own. A first start and an upgrade may migrate for much longer.
func rolls(f *Facts, p Proposal, r rollout.Rollout) bool {
	has := ptr.Deref(f.Deployment.Spec.ProgressDeadlineSeconds, 0) == successorDeadline
	if r.KeepPods {
		return has
	}
	replacesServingPod := p.Changes && f.Deployment.Status.ReadyReplicas > 0
	return !r.Recreate && !r.Stopped && (has || replacesServingPod)
}

// rolledOut returns the template's hash, where the Deployment may change for another reason than the user's edit. Its
// status then lags for a moment, which must not pass for a rollout.
func rolledOut(s Spec, f *Facts, p Proposal, r rollout.Rollout) string {
	changesByItself := s.autoscaled() || p.onlyRelease || f.RolledOut != ""
	if !changesByItself || r.Stopped || !f.EverUnpaused() || !f.Replaced || !f.Runs(p.Template) {
		return ""
	}
	return f.TemplateHash
}

// selector picks the pods. A Deployment's selector can't change, so an adopted one is kept.
func selector(s Spec, f *Facts) *metav1.LabelSelector {
	if current := f.Deployment.Spec.Selector; current != nil && len(current.MatchLabels) > 0 {
		return current
	}
	return &metav1.LabelSelector{MatchLabels: s.identity()}
}

// serviceAccountsInUse returns the keys of those that pods may still run as, and would lose their API access with.
func serviceAccountsInUse(f *Facts) plan.Keys {
	switch {
	case !f.EverUnpaused():
		return nil
	case f.Replaced && !f.EarlierAccountInUse:
		return plan.Keys{keyServiceAccount + f.Deployment.Spec.Template.Spec.ServiceAccountName}
	}
	return f.Keys.With(keyServiceAccount)
}

// MissingSettings returns why most settings can't be told, if so: the source of the public address
// is missing, or an envFrom source, which may set anything.
func MissingSettings(f *Facts) *plan.Cause {
	missing := f.Env.Unreadable()
	for _, name := range []string{env.AccessURL, env.WildcardAccessURL} {
		if v, _ := f.Env.Lookup(name); v.Missing != "" {
			missing = append(missing, v.Missing)
		}
	}
	return SourceMissing(missing...)
}

// FreezeOnceStarted leaves a workload that has been let start as it is, for a cause that hides what it should be.
func FreezeOnceStarted(f *Facts, cause *plan.Cause) []rollout.Constraint {
	if !f.EverUnpaused() {
		return nil
	}
	return rollout.Freeze.For(cause)
}

func scaleToZero(s Spec) []rollout.Constraint {
	return rollout.ScaleToZero.If(ptr.Deref(s.Replicas, 1) == 0, v1alpha1.ReasonScaledToZero, msgScaledToZero)
}

// A pod can't start without what it reads.
func waitForSources(missing []string) []rollout.Constraint {
	return rollout.KeepPods.For(SourceMissing(missing...))
}

// New pods might run as someone else's ServiceAccount, or on someone else's Secret.
func waitForNames() []rollout.Constraint { return rollout.KeepPods.For(NameTaken()) }

// SourceMissing returns the cause for the Secrets or ConfigMaps that are awaited, or nil if there are none.
func SourceMissing(sources ...string) *plan.Cause {
	if len(sources) == 0 {
		return nil
	}
	return plan.Because(v1alpha1.ReasonSourceMissing, msgSourceMissing, prose.List(sources))
}
