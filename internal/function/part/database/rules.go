package database

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
)

// rules constrain Coder's Deployment for the sake of its database. Each can be read, tested and deleted alone, since
// rollout.Resolve says which effect wins. Their order only picks the cause that is shown among equal effects.
var rules = []func(Spec, *Facts) []rollout.Constraint{
	waitForUsableURL,
	guardData,
	waitForVersion,
	waitForRevert,
	waitForRestore,
	waitForDatabase,
	waitForEdit,
	stayDownWithoutDatabase,
	recreateForUpgrade,
	recreateForMove,
	stopOnReplacedCluster,
}

// guardData freezes everything while Coder may be about to lose its database, until the user confirms that very move.
func guardData(spec Spec, facts *Facts) []rollout.Constraint {
	// It can't be told whether the Cluster is still wanted, so all that follows from it must stay.
	if facts.Missing != "" && facts.Previous.Composed() {
		return rollout.Freeze.For(workload.SourceMissing(facts.Missing))
	}
	// To apply the Cluster now could make an empty one the moment that it is gone.
	if facts.deleting() {
		return rollout.Freeze.For(plan.Because(v1alpha1.ReasonDatabaseVanished, msgDeleting, spec.name()))
	}

	// The edit that goes back says which Cluster it leaves, and so is its own confirmation.
	moves := facts.Previous != "" && !facts.Previous.Is(facts.ID) && !facts.GoingBack()
	code := confirmationCode(facts.Previous, facts.ID)
	if !moves || facts.Confirmation == code {
		return nil
	}
	const confirm = v1alpha1.AnnotationConfirmDatabase
	if !facts.clusterReplaced() {
		return rollout.Freeze.For(plan.Because(v1alpha1.ReasonDatabaseChanged, msgChanged, confirm, code))
	}

	cause := plan.Because(v1alpha1.ReasonDatabaseVanished, msgVanished, spec.name(), confirm, code)
	// If another Cluster has the name, a pod that restarts would find other data at its address.
	if facts.Cluster != nil || facts.Existing.Taken() {
		return slices.Concat(rollout.Stop.For(cause), rollout.Freeze.For(cause))
	}
	return rollout.Freeze.For(cause)
}

// confirmationCode returns the value of the annotation that confirms one move, and no other.
func confirmationCode(from, to annotation.DatabaseID) string {
	// The code must not change when the new Cluster appears, and gets an ID of its own.
	if to.Composed() {
		to = annotation.NewCluster
	}
	return names.Hash(string(from), string(to))
}

// clusterReplaced reports whether Coder last ran on a Cluster of ours, and would now run on another of the same name.
func (f *Facts) clusterReplaced() bool {
	return f.Previous.Composed() && f.ID.Composed() && !f.Previous.Is(f.ID) && !f.GoingBack()
}

// waitForRevert leaves Coder on the present data until the earlier data is served by all instances.
func waitForRevert(spec Spec, facts *Facts) []rollout.Constraint {
	return rollout.KeepPods.For(judgeRevert(spec, facts).cause)
}

// waitForRestore keeps Coder from a Cluster that is restored from an object store, until that has settled.
func waitForRestore(spec Spec, facts *Facts) []rollout.Constraint {
	fromStore := spec.restores() || facts.RestoredFrom != ""
	if !fromStore || facts.Cluster == nil || facts.InUse() {
		return nil
	}
	// One that doesn't archive restarts as soon as it serves, to drop the plugin's sidecar, and is Ready only afterwards.
	servesForGood := spec.archives() && facts.Cluster.Serves()
	if servesForGood || facts.Cluster.Ready() {
		return nil
	}
	return rollout.KeepPods.For(plan.Because(v1alpha1.ReasonWaiting, msgRestoring, spec.name(), cnpg.LabelCluster))
}

// waitForDatabase neither starts Coder on a database that is down, nor moves it to one. Pods that are on it already may
// be edited, since an edit may be the cure.
func waitForDatabase(spec Spec, facts *Facts) []rollout.Constraint {
	if facts.InUse() && facts.Missing == "" {
		return nil
	}
	return rollout.KeepPods.For(unavailable(spec, facts))
}

// waitForEdit holds an upgrade during an edit of its database. The edit may bring the backup that the upgrade needs,
// and must not restart PostgreSQL under the migration.
func waitForEdit(spec Spec, facts *Facts) []rollout.Constraint {
	// Once the new version's pod template is applied, it is too late to wait.
	if !facts.Upgrading() || names.SameCoder(facts.Workload.CurrentImage, facts.Image) {
		return nil
	}
	editing := facts.Trial != nil || restartPending(spec, facts)
	return rollout.KeepPods.If(editing, v1alpha1.ReasonWaiting, msgStayDown)
}

// stayDownWithoutDatabase starts a stopped server again only once its database serves.
func stayDownWithoutDatabase(spec Spec, facts *Facts) []rollout.Constraint {
	applies := facts.Workload.EverUnpaused() && unavailable(spec, facts) != nil
	return rollout.StayDown.If(applies, v1alpha1.ReasonWaiting, msgStayDown)
}

// recreateForUpgrade stops the old version first. Its pods block migrations, and break on a schema that has changed.
func recreateForUpgrade(_ Spec, facts *Facts) []rollout.Constraint {
	return rollout.RecreateIf(facts.Upgrading())
}

// recreateForMove never lets pods on two databases overlap.
func recreateForMove(_ Spec, facts *Facts) []rollout.Constraint {
	coder := facts.Workload
	if !coder.EverUnpaused() {
		return nil
	}
	onOtherDatabase := func(pod workload.Pod) bool { return pod.Alive && pod.Database != "" && !pod.Database.Is(facts.ID) }
	oldPodLives := !coder.Serving && slices.ContainsFunc(coder.Pods, onOtherDatabase)
	return rollout.RecreateIf(!facts.InUse() || oldPodLives)
}

// stopOnReplacedCluster keeps no old pod while a new Cluster takes the name, and so the address, of the one it knows.
func stopOnReplacedCluster(_ Spec, facts *Facts) []rollout.Constraint {
	return rollout.StopKeptPodsIf(facts.clusterReplaced())
}
