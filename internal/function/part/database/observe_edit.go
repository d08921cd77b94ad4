package database

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const (
	// KeyEdit starts the keys of the scratch objects that see an edit through.
	KeyEdit = KeyScratch + "edit-"

	keyTrial        = KeyEdit + "trial-"
	keyTrialPod     = keyTrial + "deployment-"
	keyTrialCluster = keyTrial + "cluster-"
	keyTrialStore   = keyTrial + "store-"
	keyTrialPolicy  = keyTrial + "network-policy-"
	keyTrialTimer   = keyTrial + "timer-"
	keyRestartTimer = KeyEdit + "restart-timer-"
	keyReplacement  = KeyEdit + "replacement-"
)

// EditFacts are what is known of an edit that may restart PostgreSQL.
type EditFacts struct {
	// Edits are what the Cluster remembers, if anything.
	Edits *annotation.DatabaseEdits
	// Trial is set while the spec's settings are kept from the Cluster.
	Trial *TrialFacts
	// RestartTimerEnded is true once the timer of the Restart has run out, or if the cluster allows none.
	RestartTimerEnded bool
	// ReplacementRefused is true if the cluster allows no Job to delete a stuck instance's pod.
	ReplacementRefused bool
}

// TrialFacts are what the objects of a trial show.
type TrialFacts struct {
	Trial

	// Refused is the API server's answer if it didn't take one of them, or the settings that had passed.
	Refused string

	// Deployment and Pods start PostgreSQL.
	Deployment appsv1.DeploymentStatus
	Pods       []*cnpg.Pod

	// Scratch archives to the store, and Timer bounds that. Either may be nil.
	Scratch     *cnpg.Cluster
	ScratchPods []*cnpg.Pod
	Timer       *batchv1.Job
	// MissingAuthority is the store's certificate, if no Secret holds it.
	MissingAuthority string
}

// observeEdit returns the spec that the Cluster is to follow. That has the old settings until the new have passed.
func (f *Facts) observeEdit(o *observed.State, s Spec) Spec {
	if f.Cluster == nil {
		return s
	}
	f.Edits = annotation.Edits.Read(f.Cluster)
	if f.Edits != nil && f.Edits.Restart != nil {
		key := keyRestartTimer + f.Edits.Restart.ID
		timer, _ := observed.ByKey(o, jobs, key)
		f.RestartTimerEnded = ended(timer).Type != "" || refusalOf(o, key, f.Edits.Restart.ID) != ""
		f.ReplacementRefused = refusalOf(o, keyReplacement, "") != ""
	}

	trial := f.dueTrial(s.settings(), o.Annotations[v1alpha1.AnnotationRetryRollout])
	if trial == nil {
		return s
	}
	refused := f.observeRefusal(o, trial.ID)
	if f.Edits.Passed == trial.ID && refused == "" {
		return s
	}
	f.Trial = &TrialFacts{Trial: *trial, Refused: refused}
	if trial.OfInstance {
		f.Trial.observeInstance(o, s)
	}
	if trial.OfStore {
		f.Trial.observeStore(o, s)
	}
	return s.with(f.appliedSettings())
}

// appliedSettings returns those that the Cluster has. An earlier release may have left it waiting for a major version
// that the spec no longer asks for, which must not stand in for the spec's.
func (f *Facts) appliedSettings() annotation.DatabaseSettings {
	applied, current := f.Edits.Applied, f.Cluster.Spec.ImageName
	if applied.ImageName != "" && majorOf(applied.ImageName) != majorOf(current) {
		applied.ImageName = current
	}
	return applied
}

// holdWithMajorVersion keeps the other settings of the instances back for as long as a major version waits, since they
// were tried on that version alone. The backup goes ahead, as the new version may be waiting for it.
func (f *Facts) holdWithMajorVersion(s Spec) Spec {
	if !f.guarded() || heldPostgres(s, f) == nil {
		return s
	}
	held := f.appliedSettings()
	held.Backup = s.Backup
	return s.with(held)
}

// observeRefusal returns what the API server has said against a trial, or against the Cluster once it had passed.
func (f *Facts) observeRefusal(o *observed.State, trial string) string {
	if r := f.Edits.Refusal; r != nil && r.Trial == trial && r.SpecHash == o.Composite.SpecHash {
		return r.Words
	}
	if f.Edits.Passed == trial {
		return refusalOf(o, keyCluster, keyCluster)
	}
	return refusalOf(o, keyTrial, trial)
}

func (t *TrialFacts) observeInstance(o *observed.State, s Spec) {
	deployment, _ := observed.ByKey(o, k8s.Deployments, keyTrialPod+t.ID)
	if deployment == nil || deployment.DeletionTimestamp != nil {
		return
	}
	t.Deployment = deployment.Status
	t.Pods = observed.List(o, cnpg.Pods, labelTrial, s.trialName(t.ID))
}

func (t *TrialFacts) observeStore(o *observed.State, s Spec) {
	if authority := authorityOf(*storeOf(t.Wanted)); authority.Name != "" {
		secrets := workload.ObserveSources(o, authority)
		if !secrets.Mountable(authority) {
			t.MissingAuthority = authority.String()
		}
	}
	t.Timer, _ = observed.ByKey(o, jobs, keyTrialTimer+t.ID)
	t.Scratch, _ = observed.ByKey(o, cnpg.Clusters, keyTrialCluster+t.ID)
	if t.Scratch != nil {
		t.ScratchPods = observed.List(o, cnpg.Pods, cnpg.LabelCluster, s.trialName(t.ID))
	}
}

// refusalOf returns why the API server didn't take the scratch object whose key has a prefix and a suffix, if it
// didn't. After an error that passes, such as that of a webhook which is down, Crossplane simply tries again.
func refusalOf(o *observed.State, prefix, suffix string) string {
	key, why := o.Refusal(prefix)
	if key == "" || !strings.HasSuffix(key, suffix) || podstatus.Transient(why) {
		return ""
	}
	return cmp.Or(why, msgScratchInvalid)
}

// restartsOrMay reports whether the instances are restarting for an edit, or are about to be given one.
func (f *Facts) restartsOrMay(s Spec) bool {
	if f.Edits == nil {
		return false
	}
	applied, next := f.Edits.Applied, s.settings()
	otherInstances := plan.Hash(applied.InstanceSettings) != plan.Hash(next.InstanceSettings)
	return f.Edits.Restart != nil || otherInstances || !sameStore(applied, next)
}
