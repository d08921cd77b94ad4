package workload

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// Facts are what is known of a workload. Nothing changes them once Observe has returned.
//
// The "current" template is the one that the Deployment has in the cluster, and current pods are made from it. The
// "wanted" one is what the spec asks for.
type Facts struct {
	// Env is what the user set for Coder.
	Env env.User
	// Sources are the contents of the Secrets and ConfigMaps that the wanted pods read.
	Sources env.Facts
	// Keys are those of all the composite's resources.
	Keys plan.Keys

	// Deployment is empty unless it is ours, or may become so.
	Deployment appsv1.Deployment
	State      rollout.State
	// Adopted is true if someone else made the Deployment.
	Adopted bool
	// Foreign is true while an adopted Deployment still runs the pod template that it came with.
	Foreign bool
	// Replaced is true once the Deployment has only current pods.
	Replaced bool
	// Serving is true once it is Replaced, and one of the pods is ready.
	Serving bool
	// Pods are listed only while the Deployment isn't Serving, or is scaled down.
	Pods []Pod
	// EarlierAccountInUse is true while a pod of an earlier template may run as a ServiceAccount that is to go.
	EarlierAccountInUse bool

	// TemplateHash is that of the current template.
	TemplateHash string
	// Database is the one that the current template was made for.
	Database annotation.DatabaseID
	// SecretsHash is the current template's hash of what its pods read, but for the database's credentials.
	SecretsHash string
	// DatabaseSecretHash is its hash of those credentials.
	DatabaseSecretHash string

	// CurrentImage is that of the current template.
	CurrentImage string
	// StartedImage is the CurrentImage once a pod has started it, and empty before.
	StartedImage string
	// StoredImage is the one that the Deployment remembers as the last to have started.
	StoredImage string
	// LastImage is the one that last started: the StartedImage, or else the StoredImage.
	LastImage string

	// RolledOut is the hash of the template that the Deployment remembers as fully rolled out. See rolledOutHash.
	RolledOut string
	// Revision is that of the release of coderplane which last applied the Deployment. See migrate.go.
	Revision int
	// Equivalence says which template that of an earlier release counts as. See migrate.go.
	Equivalence string

	// EditPending is true unless the last pass found the pods running the spec.
	EditPending bool
	// Invalid is true if the API server found the Deployment of the last pass invalid.
	Invalid bool
	// LastReport is what the condition WorkloadReady says now.
	LastReport plan.Cause
}

// A Pod is one of the Deployment's, be it of an earlier template.
type Pod struct {
	Name   string
	Status corev1.PodStatus
	// Current is true if it was made from the current template.
	Current bool
	// Alive is true until it has ended.
	Alive bool
	// Deleted is true once it has been told to stop. It stays Alive while it finishes its builds.
	Deleted bool

	// These three are what its template was made for.
	Image          string
	Database       annotation.DatabaseID
	ProvisionerKey string
}

// EverUnpaused reports whether the Deployment has ever been let start, whether or not it has a pod.
func (f *Facts) EverUnpaused() bool { return f.State != rollout.NeverStarted }

// Stopped reports whether the Deployment asks for no pod, and the last one has ended.
func (f *Facts) Stopped() bool {
	if f.State == rollout.ScaledUp || f.Deployment.Status.Replicas != 0 {
		return false
	}
	return !slices.ContainsFunc(f.Pods, func(pod Pod) bool { return pod.Alive })
}

// OldPodsServe reports whether pods of an earlier template may still answer, in a rollout that has begun.
func (f *Facts) OldPodsServe() bool {
	status := f.Deployment.Status
	if f.Replaced || status.ReadyReplicas == 0 {
		return false
	}
	return f.statusLags() || status.Replicas > status.UpdatedReplicas
}

// HasEarlierAccount reports whether a ServiceAccount is composed that the current template doesn't name.
func (f *Facts) HasEarlierAccount() bool {
	current := f.currentAccountKey()
	return slices.ContainsFunc(f.Keys.With(keyServiceAccount), func(key string) bool { return key != current })
}

// SecretValues returns all that a pod reads from Secrets, so that it can be masked in the pod's errors.
func (f *Facts) SecretValues(pod corev1.PodSpec) []string {
	var values []string
	for _, use := range env.UsesOfPod(pod) {
		if !use.ConfigMap {
			values = slices.AppendSeq(values, maps.Values(f.Sources.Read(use)))
		}
	}
	// The values also go into the ID of an attempt, which must not depend on the order of a map.
	slices.Sort(values)
	return values
}

// isCurrent reports whether a template that we built is the current one. The API server and webhooks add to a
// template, so only the hashes can be compared.
func (f *Facts) isCurrent(template corev1.PodTemplateSpec) bool {
	return template.Annotations[string(annotation.TemplateHash)] == f.TemplateHash
}

// composed reports whether the Deployment is among the composite's resources. An adopted one isn't, until it has been
// applied once.
func (f *Facts) composed() bool { return slices.Contains(f.Keys, coderpod.DeploymentKey) }

// statusLags reports whether the Deployment's status is still that of an earlier spec.
func (f *Facts) statusLags() bool {
	return f.Deployment.Status.ObservedGeneration < f.Deployment.Generation
}

func (f *Facts) currentAccountKey() string {
	return keyServiceAccount + f.Deployment.Spec.Template.Spec.ServiceAccountName
}

// HasUnreportedPod reports whether the current template has a pod of which the provider has told nothing.
func (f *Facts) HasUnreportedPod() bool {
	isCurrent := func(pod Pod) bool { return pod.Current }
	hasPod := !f.statusLags() && f.Deployment.Status.UpdatedReplicas > 0
	return hasPod && !f.Serving && !slices.ContainsFunc(f.Pods, isCurrent)
}
