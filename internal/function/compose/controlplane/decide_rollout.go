package controlplane

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
)

// An edit is a rolling update, unless a rule asks for Recreate. The database has such rules for another version and
// for a move, and these are the rest.

// A user asks for it where a second pod can't run.
func recreateOnRequest(s spec, _ *facts) []rollout.Constraint {
	return rollout.RecreateIf(s.Rollout != nil && s.Rollout.Strategy == v1alpha1.StrategyRecreate)
}

// A pod of an upgrade that was called off may yet start, and must not migrate the database under its successor.
func recreateBesideOtherVersion(_ spec, f *facts) []rollout.Constraint {
	other := func(image string) bool { return image != "" && !names.SameCoder(image, f.database.Image) }
	otherPod := func(p workload.Pod) bool { return p.Alive && other(p.Image) }
	otherTemplate := f.workload.EverUnpaused() && other(f.workload.CurrentImage)
	return rollout.RecreateIf(otherTemplate || slices.ContainsFunc(f.workload.Pods, otherPod))
}

// editOf tells the guard of a rollout what the other parts know.
func editOf(s spec, f *facts, proposal workload.Proposal) successor.Edit {
	edit := successor.Edit{
		Proposal:    proposal,
		ChangesData: f.database.Upgrading() || !f.database.InUse(),
		Backup:      database.AwaitedBackup(s.database, f.database),
	}
	if s.Bootstrap.On() && f.initializers[keyOperator].State.Ready {
		edit.Operator = &f.operator
	}
	return edit
}

// inUse are the keys of what the old pods use, for as long as they serve.
type inUse struct {
	// held is true while they do. The addresses in the status then stay theirs.
	held bool
	// unchanged stay as they are, whatever is desired. kept only stay if nothing is.
	unchanged, kept plan.Keys
}

func usedByOldPods(f *facts, d *decision, proposal workload.Proposal) inUse {
	awaitsEdit := proposal.Changes && f.workload.Deployment.Status.ReadyReplicas > 0
	if d.workload.Rollout.Stopped || !awaitsEdit && !f.workload.OldPodsServe() {
		return inUse{}
	}
	// What is decided for the next database, such as closing the way in, waits for as long as a move does.
	moving := d.workload.Rollout.KeepPods && !f.database.InUse()
	opensOrCloses := d.exposure.Closed != nil || f.exposure.LeadsNowhere || d.isCopy
	if opensOrCloses && !moving {
		return inUse{}
	}

	keys := f.workload.Keys
	routes, certificates := exposure.InUse(keys, d.exposure.ServesBoth && !moving)
	// A ProviderConfig names the Service's port.
	used := inUse{held: true, unchanged: slices.Concat(routes, keys.With(managed.KeyConfig))}
	used.kept = slices.Concat(used.unchanged, certificates, workload.InUse(keys))
	if moving {
		used.kept = append(used.kept, keys.With(keyInitializer)...)
	}
	return used
}

// earlierAccountInUse reports whether pods of another ServiceAccount still need their rights. One that has been told
// to stop does, since it finishes its builds.
func earlierAccountInUse(s spec, f *facts) bool {
	w := f.workload
	if !w.EverUnpaused() || w.Stopped() {
		return false
	}
	if w.Deployment.Spec.Template.Spec.ServiceAccountName != s.workload.ServiceAccountName() {
		return true
	}
	return f.earlierAccount && (w.OldPodsServe() || f.earlierPods)
}
