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
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podreport"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// EditFacts are what is known of an edit that may restart PostgreSQL.
type EditFacts struct {
	// Edits are what the Cluster remembers of its settings, or nil if it remembers nothing.
	Edits *annotation.DatabaseEdits
	// Trial is set while the spec's settings are kept from the Cluster.
	Trial *TrialFacts
	// RestartTimerEnded is true once the timer of the restart has run out, or if the cluster allows no timer.
	RestartTimerEnded bool
	// ReplacementRefused is true if the cluster allows no Job to delete a stuck instance's pod.
	ReplacementRefused bool
}

// TrialFacts are what the objects of a trial show.
type TrialFacts struct {
	Trial

	// Refused is the API server's answer if it didn't take one of those objects, or the settings that had passed.
	Refused string

	// Deployment and Pods start PostgreSQL with the new settings.
	Deployment appsv1.DeploymentStatus
	Pods       []*cnpg.Pod

	// Scratch is the Cluster that archives to the new store, and Timer limits how long it may take. Either may be nil.
	Scratch     *cnpg.Cluster
	ScratchPods []*cnpg.Pod
	Timer       *batchv1.Job
	// MissingAuthority names the new store's CA certificate, if no Secret holds it.
	MissingAuthority string
}

// observeEdit returns how far an edit has come. Of the facts it reads only the Cluster, which must exist, and the IDs.
func observeEdit(state *observed.State, spec Spec, facts *Facts) EditFacts {
	edit := EditFacts{Edits: annotation.Edits.Read(facts.Cluster)}
	if edit.Edits == nil {
		return edit
	}
	if restart := edit.Edits.Restart; restart != nil {
		key := keyRestartTimer + restart.ID
		timer, _ := observed.ByKey(state, jobs, key)
		edit.RestartTimerEnded = hasEnded(timer) || refusalOf(state, key, restart.ID) != ""
		edit.ReplacementRefused = refusalOf(state, keyReplacement, "") != ""
	}
	if !facts.Previous.Is(facts.ID) {
		// Coder has yet to start on this Cluster, so a wrong edit costs no request.
		return edit
	}

	retry := state.Annotations[v1alpha1.AnnotationRetryRollout]
	trial := dueTrial(facts.Cluster, edit.Edits, spec.settings(), retry)
	if trial == nil {
		return edit
	}
	refused := observeRefusal(state, spec, edit.Edits, trial.ID)
	if edit.Edits.Passed == trial.ID && refused == "" {
		// The pass is stored, so the Cluster may get the settings.
		return edit
	}
	edit.Trial = observeTrial(state, spec, *trial, refused)
	return edit
}

// observeRefusal returns what the API server has said against a trial, or against the settings that passed it.
func observeRefusal(state *observed.State, spec Spec, edits *annotation.DatabaseEdits, trial string) string {
	// A refused object isn't asked for again, so the refusal is remembered until the next edit of the composite.
	if stored := edits.Refusal; stored != nil && stored.Trial == trial && stored.SpecHash == state.Composite.SpecHash {
		return stored.Message
	}
	if edits.Passed == trial {
		key := spec.clusterKey(spec.name())
		return refusalOf(state, key, key)
	}
	return refusalOf(state, keyTrial, trial)
}

func observeTrial(state *observed.State, spec Spec, trial Trial, refused string) *TrialFacts {
	facts := &TrialFacts{Trial: trial, Refused: refused}
	name := spec.trialName(trial.ID)

	if trial.OfInstance {
		deployment, _ := observed.ByKey(state, k8s.Deployments, keyTrialPod+trial.ID)
		if deployment != nil && deployment.DeletionTimestamp == nil {
			facts.Deployment = deployment.Status
			facts.Pods = observed.Pods[cnpg.Pod](state, podreport.LabelDeployment, name)
		}
	}
	if trial.OfStore {
		facts.MissingAuthority = observeMissingAuthority(state, *storeOf(trial.Wanted))
		facts.Timer, _ = observed.ByKey(state, jobs, keyTrialTimer+trial.ID)
		facts.Scratch, _ = observed.ByKey(state, cnpg.Clusters, keyTrialCluster+trial.ID)
		if facts.Scratch != nil {
			facts.ScratchPods = observed.Pods[cnpg.Pod](state, podreport.LabelCluster, name)
		}
	}
	return facts
}

// refusalOf returns why the API server didn't take the object whose key has a prefix and a suffix, if it didn't. A
// transient error, such as that of a webhook which is down, is no refusal: Crossplane simply tries again.
func refusalOf(state *observed.State, prefix, suffix string) string {
	key, answer := state.Refusal(prefix)
	if key == "" || !strings.HasSuffix(key, suffix) || podstatus.Transient(answer) {
		return ""
	}
	return cmp.Or(answer, msgScratchInvalid)
}
