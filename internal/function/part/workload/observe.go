package workload

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// Observe gathers the facts of a workload. more must name every Secret that the kind or another part has its pods
// read, since one that was not observed seems to be missing.
func Observe(cluster *observed.State, spec Spec, more ...env.Use) *Facts {
	user := corev1.Container{Args: spec.ExtraArgs, Env: spec.ExtraEnv, EnvFrom: spec.EnvFrom}
	usersPod := podSpec(spec, Additions{}, user, nil)
	uses := slices.Concat(env.UsesOfPod(usersPod), env.MountedConfigMaps(spec.Volumes), more)
	sources := ObserveSources(cluster, uses...)

	facts := observeDeployment(cluster, spec)
	facts.Sources = sources
	facts.Env = env.Read(user, sources)
	// While all is well the pods tell nothing new, so they aren't fetched.
	if !facts.Serving || facts.State != rollout.ScaledUp {
		facts.Pods = ObservePods(cluster, spec, facts)
	}
	if !facts.EverUnpaused() {
		return facts
	}

	facts.EarlierAccountInUse = facts.HasEarlierAccount() && ObserveEarlierPods(cluster, spec, facts)
	facts.StartedImage = startedImage(facts)
	facts.LastImage = cmp.Or(facts.StartedImage, facts.StoredImage)

	lastReport := cluster.Conditions.Get(v1alpha1.TypeWorkloadReady)
	facts.LastReport = lastReport.Cause
	// Crossplane wipes the condition while it can't reach the function, as in an upgrade of coderplane. The phase stays.
	facts.EditPending = !lastReport.True && cluster.Composite.Last.Phase != v1alpha1.PhaseReady
	// Crossplane passes on no answer if that was that the object is invalid.
	refused, answer := cluster.Refusal(coderpod.DeploymentKey)
	facts.Invalid = refused == coderpod.DeploymentKey && answer == ""
	return facts
}

// observeDeployment returns the facts that the Deployment tells by itself.
func observeDeployment(cluster *observed.State, spec Spec) *Facts {
	deployment, _ := observed.Ours(cluster, k8s.Deployments, spec.Name)
	if deployment == nil {
		return &Facts{Keys: cluster.Keys}
	}
	template := &deployment.Spec.Template
	facts := &Facts{
		Keys:               cluster.Keys,
		Deployment:         *deployment,
		State:              stateOf(deployment),
		TemplateHash:       annotation.TemplateHash.Read(template),
		Database:           annotation.Database.Read(template),
		SecretsHash:        annotation.SecretsHash.Read(template),
		DatabaseSecretHash: annotation.DatabaseSecretHash.Read(template),
		CurrentImage:       imageOf(template),
		StoredImage:        annotation.LastImage.Read(deployment),
		RolledOut:          annotation.RolledOut.Read(deployment),
		Revision:           annotation.Revision.Read(deployment),
		Equivalence:        annotation.Equivalence.Read(deployment),
	}

	neverApplied := !facts.composed() && annotation.SpecHash.Read(deployment) == ""
	facts.Adopted = neverApplied || annotation.Adopted.Read(deployment)
	// Each template that we build has a hash.
	facts.Foreign = facts.EverUnpaused() && facts.TemplateHash == "" && len(template.Spec.Containers) > 0
	facts.Replaced = onlyCurrentPods(spec, facts)
	facts.Serving = facts.EverUnpaused() && facts.Replaced && hasReadyPod(spec.Role, deployment.Status)
	return facts
}

func stateOf(deployment *appsv1.Deployment) rollout.State {
	// One that is paused though it remembers an image was paused by hand, after it had started.
	if deployment.Spec.Paused && annotation.LastImage.Read(deployment) == "" {
		return rollout.NeverStarted
	}
	if ptr.Deref(deployment.Spec.Replicas, 1) == 0 {
		return rollout.ScaledDown
	}
	return rollout.ScaledUp
}

// onlyCurrentPods reports whether the rollout of the current template has ended.
func onlyCurrentPods(spec Spec, facts *Facts) bool {
	knownRolledOut := facts.RolledOut != "" && facts.RolledOut == facts.TemplateHash
	// An autoscaler's new pods are missing from the count for a moment, which is no rollout.
	if knownRolledOut && spec.autoscaled() {
		return true
	}
	// A status that lags may count the pods of an earlier template as updated.
	if facts.statusLags() && !knownRolledOut {
		return false
	}
	status := facts.Deployment.Status
	return status.UpdatedReplicas >= max(ptr.Deref(facts.Deployment.Spec.Replicas, 1), status.Replicas)
}

func hasReadyPod(role Role, status appsv1.DeploymentStatus) bool {
	// A pod with no probe is ready as soon as it runs, and available only once it has kept running.
	if role.MinReadySeconds > 0 && status.AvailableReplicas == 0 {
		return false
	}
	return status.ReadyReplicas > 0
}

// imageOf returns a template's image as we set it. A webhook that adds a digest or a mirror makes no other image of
// it, but an edit of the tag by hand does.
func imageOf(template *corev1.PodTemplateSpec) string {
	ours := annotation.Image.Read(template)
	actual := coderpod.Container(template).Image
	tag := names.ImageTag(actual)
	retagged := tag != "" && tag != names.ImageTag(ours)
	if ours == "" || retagged {
		return actual
	}
	return ours
}

// startedImage returns the current template's image if a pod has started it. That counts even if the pod never became
// ready, since it may have begun to migrate the database.
func startedImage(facts *Facts) string {
	if facts.Foreign || facts.Serving {
		return facts.CurrentImage
	}
	for _, pod := range facts.Pods {
		if pod.Current && podstatus.HasStarted(pod.Status, coderpod.ContainerName) {
			return annotation.Image.Read(&facts.Deployment.Spec.Template)
		}
	}
	return ""
}

// ObserveCurrentEnv returns the settings of the current template, which the old pods run with while an edit is held.
func ObserveCurrentEnv(cluster *observed.State, facts *Facts) env.User {
	container := coderpod.Container(&facts.Deployment.Spec.Template)
	return env.Read(container, ObserveSources(cluster, env.UsesOf(container)...))
}
