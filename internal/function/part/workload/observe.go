package workload

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

// Facts are what is known of a workload. "Current" is said of the pod template that is in the cluster.
type Facts struct {
	// Env is what the user set, and Sources hold what the pods read.
	Env     env.User
	Sources env.Facts
	// Keys are those of all composed resources.
	Keys plan.Keys

	// Deployment is empty unless it is ours or may become so.
	Deployment appsv1.Deployment
	State      rollout.State
	// Adopted is true if someone else made the Deployment, and Foreign while it runs their pod template.
	Adopted, Foreign bool
	// Replaced is true once only current pods are left, and Serving if one of them is ready too.
	Replaced, Serving bool
	// TemplateHash is that of the current template, and RolledOut the one that the Deployment remembers as such.
	TemplateHash, RolledOut string
	// Pods are listed only while the Deployment isn't Serving.
	Pods []Pod

	// EarlierAccountInUse is true while a pod of an earlier template may run as a ServiceAccount that is to go.
	EarlierAccountInUse bool

	// Revision is that of the release which last applied the Deployment, and StandsFor its note on the template.
	Revision  int
	StandsFor string
	// EditPending is true unless the last pass found the pods running the spec.
	EditPending bool
	// Invalid is true if the API server found the Deployment of the last pass invalid.
	Invalid bool
	// LastReport is WorkloadReady as it is.
	LastReport plan.Cause

	// CurrentImage is that of the current template, and StartedImage the same once a pod has started it.
	CurrentImage, StartedImage string
	// LastImage is the one that last started, and StoredImage what the Deployment remembers as such.
	LastImage, StoredImage string
	// Database, SecretsHash and DatabaseSecretHash are those of the current template.
	Database                        annotation.DatabaseID
	SecretsHash, DatabaseSecretHash string
}

// A Pod is one of the Deployment's, be it of an earlier template.
type Pod struct {
	Name   string
	Status corev1.PodStatus
	// Alive is true until it has ended, and Deleted once it was asked to.
	Current, Alive, Deleted bool

	Image          string
	Database       annotation.DatabaseID
	ProvisionerKey string
}

// EverUnpaused reports whether the Deployment has ever been let start, whether or not it has a pod.
func (f *Facts) EverUnpaused() bool { return f.State != rollout.NeverStarted }

// Stopped reports whether the Deployment asks for no pod, and the last one has ended.
func (f *Facts) Stopped() bool {
	alive := slices.ContainsFunc(f.Pods, func(p Pod) bool { return p.Alive })
	return f.State != rollout.ScaledUp && f.Deployment.Status.Replicas == 0 && !alive
}

// OldPodsServe reports whether pods of an earlier template may still answer, in a rollout that has begun.
func (f *Facts) OldPodsServe() bool {
	status := f.Deployment.Status
	lags := status.ObservedGeneration < f.Deployment.Generation
	return !f.Replaced && status.ReadyReplicas > 0 && (lags || status.Replicas > status.UpdatedReplicas)
}

// HasEarlierAccount reports whether a ServiceAccount is composed that the current template doesn't name.
func (f *Facts) HasEarlierAccount() bool {
	current := keyServiceAccount + f.Deployment.Spec.Template.Spec.ServiceAccountName
	return slices.ContainsFunc(f.Keys.With(keyServiceAccount), func(key string) bool { return key != current })
}

// DefaultImage returns the default that the Deployment was given, even if it has yet to start a pod.
func (f *Facts) DefaultImage() string {
	if f.EverUnpaused() && slices.Contains(earlierDefaults, f.CurrentImage) {
		return f.CurrentImage
	}
	return DefaultImage
}

// Runs reports whether a template is the current one.
func (f *Facts) Runs(t corev1.PodTemplateSpec) bool {
	return annotation.TemplateHash.Read(&t) == annotation.TemplateHash.Read(&f.Deployment.Spec.Template)
}

// Observe gathers the facts of a workload. more must name every Secret that the kind or another part
// has its pods read: one that was not observed seems to be missing.
func Observe(o *observed.State, s Spec, more ...env.Use) *Facts {
	user := corev1.Container{Args: s.ExtraArgs, Env: s.ExtraEnv, EnvFrom: s.EnvFrom}
	uses := slices.Concat(env.UsesOfPod(podSpec(s, Additions{}, user, nil)), env.MountedConfigMaps(s.Volumes), more)
	f := &Facts{Keys: o.Keys, Sources: ObserveSources(o, uses...)}
	f.Env = env.Read(user, f.Sources)

	if d, _ := observed.Ours(o, k8s.Deployments, s.Name); d != nil {
		f.readDeployment(s, d)
	}
	if !f.Serving || f.State != rollout.ScaledUp {
		f.Pods = ObservePods(o, s, f)
	}
	if !f.EverUnpaused() {
		return f
	}
	f.EarlierAccountInUse = f.HasEarlierAccount() && ObserveEarlierPods(o, s, f)
	f.observeLastPass(o)
	// A start counts even if the pod never became ready, since it may have begun to migrate the database.
	if f.Foreign || f.Serving {
		f.StartedImage = f.CurrentImage
	} else if slices.ContainsFunc(f.Pods, func(p Pod) bool { return p.Current && started(p.Status) }) {
		f.StartedImage = annotation.Image.Read(&f.Deployment.Spec.Template)
	}
	f.LastImage = cmp.Or(f.StartedImage, f.StoredImage)
	return f
}

func (f *Facts) observeLastPass(o *observed.State) {
	last := o.Conditions.Get(v1alpha1.TypeWorkloadReady)
	f.LastReport = last.Cause
	key, why := o.Refusal(coderpod.DeploymentKey)
	f.Invalid = key == coderpod.DeploymentKey && why == ""
	// Crossplane wipes the condition while it can't reach the function, as in an upgrade of coderplane. The phase stays.
	rolledOut := last.True || o.Composite.Last.Phase == v1alpha1.PhaseReady
	f.EditPending = !rolledOut
}

func (f *Facts) readDeployment(s Spec, d *appsv1.Deployment) {
	template, status, replicas := &d.Spec.Template, d.Status, ptr.Deref(d.Spec.Replicas, 1)
	f.Deployment, f.StoredImage, f.Database = *d, annotation.LastImage.Read(d), annotation.Database.Read(template)
	f.SecretsHash = annotation.SecretsHash.Read(template)
	f.DatabaseSecretHash = annotation.DatabaseSecretHash.Read(template)

	switch {
	case d.Spec.Paused && f.StoredImage == "":
	case replicas == 0:
		f.State = rollout.ScaledDown
	default:
		f.State = rollout.ScaledUp
	}
	f.Adopted = annotation.Adopted.Read(d) || !slices.Contains(f.Keys, coderpod.DeploymentKey) && annotation.SpecHash.Read(d) == ""
	f.Foreign = f.EverUnpaused() && annotation.TemplateHash.Read(template) == "" && len(template.Spec.Containers) > 0
	f.Revision, f.StandsFor = annotation.Revision.Read(d), annotation.StandsFor.Read(d)
	f.TemplateHash, f.RolledOut = annotation.TemplateHash.Read(template), annotation.RolledOut.Read(d)
	rolledOut := f.RolledOut != "" && f.RolledOut == f.TemplateHash
	statusCounts := status.ObservedGeneration >= d.Generation || rolledOut
	allUpdated := statusCounts && status.UpdatedReplicas >= max(replicas, status.Replicas)
	onlyScales := s.autoscaled() && rolledOut
	f.Replaced = allUpdated || onlyScales
	f.Serving = f.EverUnpaused() && f.Replaced && status.ReadyReplicas > 0 &&
		(s.Role.MinReadySeconds == 0 || status.AvailableReplicas > 0)

	// A webhook that adds a digest or a mirror makes no other image of ours, but an edit of the tag does.
	ours, actual := annotation.Image.Read(template), coderpod.Container(template).Image
	if tag := names.ImageTag(actual); ours == "" || tag != "" && tag != names.ImageTag(ours) {
		ours = actual
	}
	f.CurrentImage = ours
}

// ObserveCurrentEnv returns the settings of the current template.
func ObserveCurrentEnv(o *observed.State, f *Facts) env.User {
	c := coderpod.Container(&f.Deployment.Spec.Template)
	return env.Read(c, ObserveSources(o, env.UsesOf(c)...))
}

// ObserveEarlierPods reports whether a pod of an earlier template has yet to end. The Deployment's status leaves out
// one that has been told to stop, though it still drains and finishes its builds.
func ObserveEarlierPods(o *observed.State, s Spec, f *Facts) bool {
	return slices.ContainsFunc(ObservePods(o, s, f), func(p Pod) bool { return p.Alive && !p.Current })
}

var pods = k8s.NewKind[struct {
	metav1.ObjectMeta `json:"metadata"`

	Status corev1.PodStatus `json:"status"`
}]("v1", "Pod")

// ObservePods returns the Deployment's pods, those that are stopping too.
func ObservePods(o *observed.State, s Spec, f *Facts) (all []Pod) {
	for _, p := range observed.List(o, pods, coderpod.LabelDeployment, names.LabelValue(s.Name)) {
		all = append(all, Pod{
			Name:           p.Name,
			Status:         p.Status,
			Current:        annotation.TemplateHash.Read(p) == annotation.TemplateHash.Read(&f.Deployment.Spec.Template),
			Alive:          p.Status.Phase != corev1.PodFailed && p.Status.Phase != corev1.PodSucceeded,
			Deleted:        p.DeletionTimestamp != nil,
			Image:          annotation.Image.Read(p),
			Database:       annotation.Database.Read(p),
			ProvisionerKey: annotation.ProvisionerKey.Read(p),
		})
	}
	return all
}

func started(s corev1.PodStatus) bool {
	// These reasons tell a container that the runtime could not start from a process that ended.
	unstarted := []string{"StartError", "ContainerCannotRun", "ContainerStatusUnknown"}
	ran := func(s corev1.ContainerState) bool {
		return s.Terminated != nil && !slices.Contains(unstarted, s.Terminated.Reason)
	}
	return slices.ContainsFunc(s.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Name == coderpod.ContainerName && (c.State.Running != nil || ran(c.State) || ran(c.LastTerminationState))
	})
}
