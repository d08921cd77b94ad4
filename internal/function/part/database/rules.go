package database

import (
	"slices"

	"golang.org/x/mod/semver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// rules constrain Coder for the sake of its database.
var rules = []func(Spec, *Facts) []rollout.Constraint{
	guardData, waitForVersion, waitForRestore, waitForDatabase, waitForEdit, waitForUpgradeConfirmation,
	stayDownWithoutDatabase, recreateForUpgrade, recreateForMove, stopOnReplacedCluster,
}

// guardData freezes everything while Coder may be about to lose its database, until the user confirms that very move.
func guardData(s Spec, f *Facts) []rollout.Constraint {
	target := f.ID
	if target.Composed() {
		target = annotation.NewCluster // The code must not change when the Cluster appears.
	}
	const key, vanished = v1alpha1.AnnotationConfirmDatabase, v1alpha1.ReasonDatabaseVanished
	switch code := names.Hash(string(f.Previous), string(target)); {
	case f.Missing != "" && f.Previous.Composed(): // All that follows from that Cluster must stay.
		return rollout.Freeze.For(workload.SourceMissing(f.Missing))
	case f.deleting(): // Applying it now could make an empty one the moment it is gone.
		return rollout.Freeze.For(plan.Because(vanished, msgDeleting, s.name()))
	case f.Previous == "" || f.Previous.Is(f.ID) || f.Confirmation == code:
		return nil
	case f.Previous.Composed() && f.ID.Composed():
		cause := plan.Because(vanished, msgVanished, s.name(), key, code)
		if f.Cluster == nil && !f.Existing.Taken() {
			return rollout.Freeze.For(cause)
		}
		// A pod that restarts would find another database at its address.
		return append(rollout.Stop.For(cause), rollout.Freeze.For(cause)...)
	default:
		return rollout.Freeze.For(plan.Because(v1alpha1.ReasonDatabaseChanged, msgChanged, key, code))
	}
}

func (f *Facts) deleting() bool { return f.Cluster != nil && f.Cluster.DeletionTimestamp != nil }

// A restored Cluster that doesn't archive restarts as soon as it serves, to drop the plugin's
// sidecar, and is Ready only afterwards.
func waitForRestore(s Spec, f *Facts) []rollout.Constraint {
	c, fromStore := f.Cluster, s.restores() || f.RestoredFrom != ""
	if !fromStore || c == nil || f.InUse() || c.Ready() || s.archives() && c.Serves() {
		return nil
	}
	return rollout.KeepPods.For(plan.Because(v1alpha1.ReasonWaiting, msgRestoring, s.name(), cnpg.LabelCluster))
}

// Pods on a database that is down may be edited, since an edit may be the cure, but they aren't moved to one.
func waitForDatabase(s Spec, f *Facts) []rollout.Constraint {
	if f.InUse() && f.Missing == "" {
		return nil
	}
	return rollout.KeepPods.For(unavailable(s, f))
}

// An upgrade waits for an edit of its database. That may bring the backup that it needs, and must not restart
// PostgreSQL under the migration. Once the new version's pod is applied, it is too late to wait.
func waitForEdit(s Spec, f *Facts) []rollout.Constraint {
	if !f.Upgrading() || names.SameCoder(f.Workload.CurrentImage, f.Image) {
		return nil
	}
	pending := f.Trial != nil || f.restartsOrMay(s)
	return rollout.KeepPods.If(pending, v1alpha1.ReasonWaiting, msgStayDown)
}

// A stopped server starts again only once its database serves.
func stayDownWithoutDatabase(s Spec, f *Facts) []rollout.Constraint {
	applies := f.Workload.EverUnpaused() && unavailable(s, f) != nil
	return rollout.StayDown.If(applies, v1alpha1.ReasonWaiting, msgStayDown)
}

// Old pods block migrations, and break on a schema that has changed under them.
func recreateForUpgrade(_ Spec, f *Facts) []rollout.Constraint {
	return rollout.RecreateIf(f.Upgrading())
}

// Pods on two databases never overlap.
func recreateForMove(_ Spec, f *Facts) []rollout.Constraint {
	w := f.Workload
	elsewhere := func(p workload.Pod) bool { return p.Alive && p.Database != "" && !p.Database.Is(f.ID) }
	return rollout.RecreateIf(w.EverUnpaused() && (!f.InUse() || !w.Serving && slices.ContainsFunc(w.Pods, elsewhere)))
}

// A new Cluster takes the name, and so the address, of the one that the old pods know.
func stopOnReplacedCluster(_ Spec, f *Facts) []rollout.Constraint {
	return rollout.StopKeptPodsIf(f.Previous.Composed() && f.ID.Composed() && !f.Previous.Is(f.ID))
}

// unavailable returns why Coder can't connect, as far as can be known.
func unavailable(s Spec, f *Facts) *plan.Cause {
	switch hibernates := f.Hibernation == "on"; {
	case f.Missing != "":
		return workload.SourceMissing(f.Missing)
	case f.External:
		return nil
	case awaitedSource(s, f) != nil:
		return awaitedSource(s, f)
	case f.Existing.Taken():
		return plan.Because(v1alpha1.ReasonNameTaken, msgTaken, s.name())
	case hibernates && s.Suspended:
		return plan.Because(v1alpha1.ReasonSuspended, msgHibernates)
	case !hibernates && f.Cluster.Serves():
		return nil
	case len(f.MissingAuthorities) > 0: // An instance can't start without its volumes.
		return workload.SourceMissing(f.MissingAuthorities...)
	case f.InUse() && f.Workload.Deployment.Status.Replicas > 0:
		return outage(s, f)
	}
	return plan.Because(v1alpha1.ReasonWaiting, msgStarting, s.name())
}

// outage tells a restart, which passes by itself, from a fault.
func outage(s Spec, f *Facts) *plan.Cause {
	stuck := func(p *cnpg.Pod) bool { return p.DeletionTimestamp == nil && podstatus.Stuck(p.Status) }
	switch {
	case f.podRefused():
		return plan.Because(v1alpha1.ReasonDatabaseUnavailable, msgNoPod, s.name())
	case f.lacksPod():
		return plan.Because(v1alpha1.ReasonWaiting, msgStarting, s.name())
	case f.Cluster.Restarts() && !slices.ContainsFunc(f.Pods, stuck):
		return plan.Because(v1alpha1.ReasonRollingOut, msgRestarting, s.name())
	case f.Cluster.LacksStandbys():
		return plan.Because(v1alpha1.ReasonDatabaseUnavailable, msgTooFewInstances, s.name())
	}
	return plan.Because(v1alpha1.ReasonDatabaseUnavailable, msgNoPrimary, s.name())
}

// lacksPod reports whether CloudNativePG has seen that a running Coder's database has no pod, and has made none.
func (f *Facts) lacksPod() bool {
	lacks := f.Cluster != nil && len(f.Cluster.Status.DanglingPVC) > 0 && !f.Cluster.Serves() && len(f.Pods) == 0
	return lacks && f.InUse() && f.Workload.Deployment.Status.Replicas > 0
}

// podRefused is lacksPod, but not in the first pass of the short gap that each restart has.
func (f *Facts) podRefused() bool { return f.lacksPod() && f.LastReason != v1alpha1.ReasonRollingOut }

// awaitedSource returns why a new Cluster can't be told where its data is, if so.
func awaitedSource(s Spec, f *Facts) *plan.Cause {
	const missing = v1alpha1.ReasonSourceMissing
	switch {
	case f.Cluster != nil:
	case s.ClonedFrom() != "" && !f.Source.Serves():
		return plan.Because(missing, msgCloneSource, s.source)
	case f.Backup == nil:
	case !f.Backup.Completed():
		return plan.Because(missing, msgBackupIncomplete, f.Backup.Name)
	case f.SourceStore == nil:
		return plan.Because(missing, msgBackupLost, f.Backup.Name, f.Backup.Status.BackupID)
	}
	return nil
}

func refuseTwoSources(s Spec, f *Facts) error {
	for _, field := range append([]string{"external"}, ClusterFields...) {
		if f.URLField != "" && s.UserSet("database", field) {
			return plan.Invalid("spec.database."+field, msgTwoSources, f.URLField)
		}
	}
	return nil
}

// Crossplane deletes what is left out in the foreground, which would take the volumes along.
func refuseOrphaning(s Spec, f *Facts) error {
	if f.deleting() && slices.Contains(f.Cluster.Finalizers, metav1.FinalizerOrphanDependents) {
		return plan.Refuse(v1alpha1.ReasonDatabaseVanished, msgOrphaning, s.name())
	}
	return nil
}

func refuseDowngrade(f *Facts) error {
	const key = v1alpha1.AnnotationAllowDowngrade
	switch v := names.CoderVersion(f.Image); {
	case v == "" || f.mayGoBackTo(v) || semver.Compare(v, f.Record.Version) >= 0:
		return nil
	case v == f.AllowedDowngrade:
		return plan.Refuse(v1alpha1.ReasonDowngradeRefused, msgDowngrade+msgSpent, f.Record.Version, key, v)
	default:
		return plan.Refuse(v1alpha1.ReasonDowngradeRefused, msgDowngrade, f.Record.Version, key, v)
	}
}
