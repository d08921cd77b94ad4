package database

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const (
	// restartSeconds is how long CloudNativePG gets to begin a restart, which takes it about two.
	restartSeconds = 10
	// unannouncedRestartSeconds covers a restart that shows only if it fails, and then after three probes in 30 s.
	unannouncedRestartSeconds = 45
)

// A restartStep says how far the instances are with new settings.
//
// Nothing in a Cluster's status says which spec it is about, and it stays Ready until the restart begins. Nor is there
// always a restart, since PostgreSQL reloads most parameters. So Ready counts only once a timer has run out.
type restartStep int

const (
	// restartNone means that the instances serve with the settings that the Cluster has.
	restartNone restartStep = iota
	// restartBeginning means that the Cluster gets other settings in this pass.
	restartBeginning
	// restartAwaitingTimer means that CloudNativePG may have yet to begin.
	restartAwaitingTimer
	// restartAwaitingInstances means that it has had the time, and the instances have yet to serve again.
	restartAwaitingInstances
)

// restartStepOf returns the step of a Cluster that guards its edits, given the image and the log's volume that it gets.
func restartStepOf(spec Spec, facts *Facts, image string, wal *cnpg.Storage) restartStep {
	if mayRestart(spec, facts, image, wal) {
		return restartBeginning
	}
	restart := facts.Edits.Restart
	if restart == nil {
		return restartNone
	}
	if !restart.Waited && !facts.RestartTimerEnded {
		return restartAwaitingTimer
	}
	stopping := func(pod *cnpg.Pod) bool { return pod.IsInstance() && pod.DeletionTimestamp != nil }
	if !facts.Cluster.Ready() || !facts.Cluster.Serves() || slices.ContainsFunc(facts.Pods, stopping) {
		return restartAwaitingInstances
	}
	return restartNone
}

// mayRestart reports whether the Cluster is now given something that CloudNativePG may restart its instances for.
func mayRestart(spec Spec, facts *Facts, image string, wal *cnpg.Storage) bool {
	applied := facts.Edits.Applied
	next := spec.settings()

	otherImage := image != facts.Cluster.Spec.ImageName
	newVolume := wal != nil && facts.Cluster.Spec.WALStorage == nil
	otherInstances := !sameButForImage(applied.InstanceSettings, next.InstanceSettings)
	return otherImage || newVolume || otherInstances || !sameStore(applied, next)
}

// nextRestart returns what the Cluster is to remember of a restart at some step, or nil if there is none.
func nextRestart(spec Spec, facts *Facts, step restartStep) *annotation.DatabaseRestart {
	if step == restartNone {
		return nil
	}
	if step == restartBeginning {
		return newRestart(spec, facts)
	}
	restart := *facts.Edits.Restart
	restart.Waited = step == restartAwaitingInstances
	if restart.Unreported && len(facts.Pods) > 0 {
		restart.Pods = uidsOf(facts.Pods)
		restart.Unreported = false
	}
	// With no pod listed, none is replaced. To ask again for what was refused would keep Crossplane from writing the
	// status.
	if facts.ReplacementRefused {
		restart.Pods = nil
	}
	return &restart
}

func newRestart(spec Spec, facts *Facts) *annotation.DatabaseRestart {
	unfinished := facts.Edits.Restart
	before := facts.Edits.Applied
	before.ImageName = facts.Cluster.Spec.ImageName
	// The settings of an unfinished restart have never served, so they are nothing to go back to.
	if unfinished != nil {
		before = unfinished.Before
	}

	generation := strconv.FormatInt(facts.Cluster.Generation, 10)
	return &annotation.DatabaseRestart{
		ID:         names.Hash(string(facts.ID), generation, plan.Hash(spec.settings())),
		Before:     before,
		Pods:       uidsOf(facts.Pods),
		Unreported: len(facts.Pods) == 0,
		Corrects:   unfinished != nil || !facts.Cluster.Serves(),
	}
}

func uidsOf(pods []*cnpg.Pod) []types.UID {
	var uids []types.UID
	for _, pod := range pods {
		uids = append(uids, pod.UID)
	}
	return uids
}

// A RestartDecision describes the objects that see the instances through to new settings.
type RestartDecision struct {
	ID string
	// Image is the image of PostgreSQL that the Cluster gets, and Model is the Cluster as it is.
	Image string
	Model cnpg.ClusterSpec
	// TimerSeconds is 0 once CloudNativePG has had the time to begin.
	TimerSeconds int64
	// Stuck is the instance whose pod must go for it to get the settings, if there is one.
	Stuck *cnpg.Pod
	// Composed are the keys of the objects that exist already to replace that pod.
	Composed plan.Keys
}

// decideRestart returns the objects of the restart that a Cluster is to remember, or nil.
func decideRestart(facts *Facts, cluster *Cluster) *RestartDecision {
	restart := cluster.Edits.Restart
	if restart == nil {
		return nil
	}
	// No timer runs until the Cluster is seen to have the settings.
	if stored := facts.Edits.Restart; stored == nil || stored.ID != restart.ID {
		return nil
	}
	return &RestartDecision{
		ID:           restart.ID,
		Image:        cluster.ImageName,
		Model:        facts.Cluster.Spec,
		TimerSeconds: timerSeconds(restart, cluster.Edits.Applied),
		Stuck:        stuckInstance(facts.Pods, restart),
		Composed:     facts.Workload.Keys.With(keyReplacement),
	}
}

func timerSeconds(restart *annotation.DatabaseRestart, settings annotation.DatabaseSettings) int64 {
	switch {
	case restart.Waited:
		return 0
	case cnpg.RestartsUnannounced(restart.Before.Parameters, settings.Parameters):
		return unannouncedRestartSeconds
	default:
		return restartSeconds
	}
}

// stuckInstance returns a pod that was made for earlier settings and won't become ready, or nil.
func stuckInstance(pods []*cnpg.Pod, restart *annotation.DatabaseRestart) *cnpg.Pod {
	// A pod that shows no fault may only be slow to restart, so it counts only after an edit that was a correction.
	anyUnreadyCounts := restart.Corrects && restart.Waited

	for _, pod := range pods {
		outdated := pod.IsInstance() && slices.Contains(restart.Pods, pod.UID)
		if !outdated || pod.Ready() || pod.DeletionTimestamp != nil {
			continue
		}
		// CloudNativePG replaces a pod that has no node.
		if podstatus.Judge(pod.Status).First(podstatus.Unschedulable) != nil {
			continue
		}
		if anyUnreadyCounts || podstatus.Stuck(pod.Status) {
			return pod
		}
	}
	return nil
}
