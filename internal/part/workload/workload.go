// Package workload builds and watches the Deployment of a server, a proxy or a provisioner.
//
// Other parts add what they need to a Workload, or make it wait. Finish comes last.
package workload

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

// DefaultImage is what a new install runs if its spec names no image. Raising it moves nothing that runs.
const DefaultImage = "ghcr.io/coder/coder:v2.30.0"

// A Role is what sets servers, proxies and provisioners apart.
type Role struct {
	// App is the value of the label app.kubernetes.io/name.
	App string
	// Name derives the Deployment's name from the composite's.
	Name func(string) string
	// Args are Coder's subcommand.
	Args []string
	// GraceSeconds is how long a pod may take to stop.
	GraceSeconds int64
	// MinReadySeconds stands in for a readiness probe where there is nothing to probe.
	MinReadySeconds int32
}

// buildGrace outlasts the 30 minutes for which Coder lets running builds finish.
const buildGrace = 31 * 60

// The roles.
var (
	Server      = Role{App: "coder-control-plane", Name: names.Object, Args: []string{"server"}, GraceSeconds: buildGrace}
	Proxy       = Role{App: "coder-workspace-proxy", Name: names.Proxy, Args: []string{"wsproxy", "server"}, GraceSeconds: 60}
	Provisioner = Role{App: "coder-provisioner", Name: names.Provisioner, Args: []string{"provisioner", "start"}, GraceSeconds: buildGrace, MinReadySeconds: 5}
)

// A Workload is a Deployment in the making.
type Workload struct {
	*plan.Plan

	// DeploymentName also names the objects that go with the Deployment.
	DeploymentName string
	// Existing is the Deployment in the cluster, if it is ours or may become so.
	Existing *appsv1.Deployment
	Env      *env.Set

	Image    string
	Replicas int32
	// Idle says why, whenever Replicas is 0.
	Idle plan.Condition
	// Recreate stops all old pods before a new one starts.
	Recreate bool
	// StopIfHeld is for when the pods that a hold would leave must not run.
	StopIfHeld bool
	// NoAPIAccess withholds the ServiceAccount's token from the pods.
	NoAPIAccess bool

	// Container holds the ports, probes and mounts that other parts add.
	Container corev1.Container
	Volumes   []corev1.Volume
	// PodAnnotations roll the pods when they change.
	PodAnnotations map[string]string

	role Role
	spec *v1alpha1.Workload

	wait, hold *plan.Condition
	tracked    map[env.Use]bool
}

// New starts a Workload from the spec and from what exists.
func New(p *plan.Plan, role Role, spec *v1alpha1.Workload) *Workload {
	p.Adopt = ptr.Deref(spec.AdoptExisting, false)
	w := &Workload{
		Plan:           p,
		DeploymentName: role.Name(p.Name),
		Env:            env.New(p.Observed, spec.ExtraArgs, spec.ExtraEnv, spec.EnvFrom),
		Replicas:       ptr.Deref(spec.Replicas, 1),
		Idle:           plan.Unmet(v1alpha1.TypeWorkloadReady, v1alpha1.ReasonScaledToZero, "No pod runs: set spec.replicas to 1 or more."),
		PodAnnotations: map[string]string{},
		role:           role,
		spec:           spec,
		tracked:        map[env.Use]bool{},
	}
	w.Existing = plan.Deployments.Ours(p, w.DeploymentName)
	w.Image = cmp.Or(spec.Image, w.LastImage(), DefaultImage)
	return w
}

// Running reports whether the Deployment has been let start. From then on it is never paused.
func (w *Workload) Running() bool {
	return w.Existing != nil && (!w.Existing.Spec.Paused || w.Existing.Annotations[noteLastImage] != "")
}

// Await delays the first start. It does nothing to a Workload that runs.
func (w *Workload) Await(cause plan.Condition) {
	if w.wait == nil {
		w.wait = &cause
	}
}

// StayDown delays any start: the first, or one from no replica.
func (w *Workload) StayDown(cause plan.Condition) {
	w.Await(cause)
	if w.Running() && w.down() && w.Replicas > 0 {
		w.Replicas, w.Idle = 0, cause
	}
}

// Hold delays the first start, and leaves the pods of a running Workload as they are: new ones
// could not work, and starting them may stop the old.
func (w *Workload) Hold(cause plan.Condition) {
	w.Await(cause)
	if w.hold == nil {
		w.hold = &cause
	}
}

// Blind returns why little can be decided: the source of the public address is missing, or an
// envFrom source, which may set anything.
func (w *Workload) Blind() (plan.Condition, bool) {
	unreadable := slices.Clone(w.Env.Unreadable())
	for _, name := range []string{env.AccessURL, env.WildcardAccessURL} {
		if v, _ := w.Env.Lookup(name); v.Missing != "" {
			unreadable = append(unreadable, v.Missing)
		}
	}
	return Missing(v1alpha1.TypeWorkloadReady, plan.Some(unreadable)), len(unreadable) > 0
}

// Missing returns the condition for a Secret or a ConfigMap that is awaited.
func Missing(t v1alpha1.ConditionType, what string) plan.Condition {
	return plan.Unmet(t, v1alpha1.ReasonSourceMissing, "Waiting for %s: create it in this namespace, or correct the reference.", what)
}

// Freeze leaves everything as it is, for a cause that makes the desired state unknowable.
func (w *Workload) Freeze(cause plan.Condition) {
	w.Plan.Freeze()
	w.Report(cause)
	if cause.Type != v1alpha1.TypeWorkloadReady {
		w.Report(cause.As(v1alpha1.TypeWorkloadReady))
	}
}

// Status returns the part of the status that all workloads share. Call it last.
func (w *Workload) Status() v1alpha1.WorkloadStatus {
	s := v1alpha1.WorkloadStatus{Image: w.LastImage()}
	s.Status = w.Summary(s.Image != "")
	if w.Existing != nil {
		s.ReadyReplicas = w.Existing.Status.ReadyReplicas
	}
	return s
}
