package database

import (
	"slices"
	"strconv"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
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

// A RestartDecision describes the objects that see the instances through to new settings.
type RestartDecision struct {
	ID, Image string
	// Model is the Cluster as it is.
	Model cnpg.ClusterSpec
	// TimerSeconds is 0 once CloudNativePG has had the time to begin.
	TimerSeconds int64
	// Stuck is the instance whose pod must go for it to get the settings, if there is one.
	Stuck *cnpg.Pod
	// Composed are the keys of those objects for its replacement that exist.
	Composed plan.Keys
}

// decideRestartObjects returns nil until the Cluster is seen to have the settings, so that no timer runs before.
func decideRestartObjects(f *Facts, c *Cluster) *RestartDecision {
	next := c.Edits.Restart
	if next == nil || f.Edits.Restart == nil || f.Edits.Restart.ID != next.ID {
		return nil
	}
	d := &RestartDecision{ID: next.ID, Image: c.ImageName, Model: f.Cluster.Spec, Stuck: stuckInstance(f, next)}
	d.Composed = f.Workload.Keys.With(keyReplacement)
	switch {
	case next.Waited:
	case cnpg.RestartsUnannounced(next.Before.Parameters, c.Edits.Applied.Parameters):
		d.TimerSeconds = unannouncedRestartSeconds
	default:
		d.TimerSeconds = restartSeconds
	}
	return d
}

// stuckInstance returns a pod that was made for earlier settings and isn't ready, or nil. One that shows no fault may
// only be slow to restart, so it counts just after an edit that had something to correct.
func stuckInstance(f *Facts, restart *annotation.DatabaseRestart) *cnpg.Pod {
	for _, pod := range f.Pods {
		outdated := pod.IsInstance() && slices.Contains(restart.Pods, pod.UID)
		if !outdated || pod.Ready() || pod.DeletionTimestamp != nil {
			continue
		}
		// CloudNativePG replaces a pod that has no node.
		if podstatus.Judge(pod.Status).First(podstatus.Unschedulable) != nil {
			continue
		}
		if restart.Corrects && restart.Waited || podstatus.Stuck(pod.Status) {
			return pod
		}
	}
	return nil
}

// decideEdits returns what the Cluster is to remember, given the values that it gets.
func decideEdits(s Spec, f *Facts, c *Cluster) annotation.DatabaseEdits {
	edits := annotation.DatabaseEdits{Applied: s.settings()}
	if !f.guarded() {
		return edits
	}
	edits.Restart = decideRestart(s, f, c)
	if f.Trial == nil {
		if edits.Restart != nil {
			edits.NoRoom = f.Edits.NoRoom
		}
		// Settings that wait with a major version have passed their trial, and need no other.
		if heldPostgres(s, f) != nil {
			edits.Passed = f.Edits.Passed
		}
		return edits
	}

	v := judgeTrial(s, f)
	if v.held == nil {
		edits.Passed, edits.NoRoom = f.Trial.ID, v.noRoom
	} else if f.Trial.Refused != "" {
		edits.Refusal = &annotation.TrialRefusal{
			Trial: f.Trial.ID, SpecHash: s.Workload.Composite.SpecHash, Words: podstatus.Quote(f.Trial.Refused, nil),
		}
	}
	return edits
}

// decideRestart begins one whenever the Cluster gets other settings, and ends it once the instances serve with them.
func decideRestart(s Spec, f *Facts, c *Cluster) *annotation.DatabaseRestart {
	last := f.Edits.Restart
	if mayRestart(s, f, c) {
		before := f.Edits.Applied
		before.ImageName = f.Cluster.Spec.ImageName
		if last != nil {
			before = last.Before
		}
		restart := &annotation.DatabaseRestart{
			ID: names.Hash(string(f.ID), strconv.FormatInt(f.Cluster.Generation, 10), plan.Hash(s.settings())), Before: before,
		}
		restart.Corrects = last != nil || !f.Cluster.Serves()
		for _, pod := range f.Pods {
			restart.Pods = append(restart.Pods, pod.UID)
		}
		return restart
	}
	if last == nil {
		return nil
	}

	// Nothing in a Cluster's status says which spec it is about, and it stays Ready until the restart begins. Nor is
	// there always a restart, since PostgreSQL reloads most parameters. So Ready counts only once a timer has run out.
	restart := *last
	restart.Waited = last.Waited || f.RestartTimerEnded
	// To ask again for what was refused would keep Crossplane from writing the status.
	if f.ReplacementRefused {
		restart.Pods = nil
	}
	stopping := func(p *cnpg.Pod) bool { return p.IsInstance() && p.DeletionTimestamp != nil }
	if restart.Waited && f.Cluster.Ready() && f.Cluster.Serves() && !slices.ContainsFunc(f.Pods, stopping) {
		return nil
	}
	return &restart
}

// mayRestart reports whether the Cluster is now given something that CloudNativePG may restart its instances for.
func mayRestart(s Spec, f *Facts, c *Cluster) bool {
	has, applied, next := f.Cluster.Spec, f.Edits.Applied, s.settings()
	newVolume := c.WAL != nil && has.WALStorage == nil
	otherSettings := !sameButForImage(applied.InstanceSettings, next.InstanceSettings) || !sameStore(applied, next)
	return c.ImageName != has.ImageName || newVolume || otherSettings
}

// heldEdit returns why the Cluster doesn't have the spec's settings, if it doesn't.
func heldEdit(s Spec, f *Facts) *plan.Cause {
	if f.Trial == nil {
		return nil
	}
	if held := judgeTrial(s, f).held; held != nil {
		return held
	}
	return plan.Because(v1alpha1.ReasonRollingOut, msgTakingEffect, s.name())
}

// awaitedRestart returns why the settings that the Cluster has may not be in effect yet.
func awaitedRestart(s Spec, d *Decision) *plan.Cause {
	if d.Cluster == nil || d.Cluster.Edits.Restart == nil {
		return nil
	}
	return plan.Because(v1alpha1.ReasonRollingOut, msgTakingEffect, s.name())
}
