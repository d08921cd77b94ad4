package database

import (
	"slices"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// A BackupDecision describes the ScheduledBackup, and the Backup before an upgrade.
type BackupDecision struct {
	// Archive ends the key and the name of the ScheduledBackup. There is none while it is "".
	Archive string
	// Suspend keeps the ScheduledBackup from taking backups.
	Suspend bool
	// Spec is that of each scheduled backup.
	Spec cnpg.BackupSpec

	// UpgradeKey is the key of the Backup before an upgrade, or "" if none is to exist. UpgradeSpec is its spec.
	UpgradeKey  string
	UpgradeSpec cnpg.BackupSpec
	// UpgradeImage is the Coder that wrote its data, and UpgradeHasOwner is true if that had an owner. Going back reads
	// both.
	UpgradeImage    string
	UpgradeHasOwner bool
}

// decideBackups takes the Cluster and its store as they have been decided. The store is nil for volume snapshots.
func decideBackups(spec Spec, facts *Facts, setup Setup, cluster *Cluster, store *cnpg.ObjectStoreSpec) BackupDecision {
	decision := BackupDecision{Archive: facts.Archive, Spec: backupSpec(spec, facts.ServerName)}

	switch {
	case spec.Suspended:
		decision.Suspend = true
	case !facts.scheduleRuns():
		// A schedule takes its first backup at once. One from before Coder was set up would fail its verification.
		isEmpty := facts.Origin == annotation.OriginNew && !setup.MayHaveUsers
		tooEarly := spec.verifies() && isEmpty
		decision.Suspend = tooEarly || !canBackUp(spec, facts, cluster, store)
	}

	key := facts.nextUpgradeKey()
	switch {
	case facts.UpgradeBackup != nil:
		// The spec of a Backup can't change once it exists.
		decision.UpgradeKey = key
		decision.UpgradeSpec = facts.UpgradeBackup.Spec
		decision.UpgradeImage = facts.UpgradeImage
		decision.UpgradeHasOwner = facts.UpgradeHasOwner
	case key != "" && canBackUp(spec, facts, cluster, store):
		decision.UpgradeKey = key
		decision.UpgradeSpec = decision.Spec
		decision.UpgradeImage = facts.Record.Image
		decision.UpgradeHasOwner = setup.HasOwner
	}
	return decision
}

// canBackUp reports whether the Cluster serves as it has been decided. CloudNativePG fails a backup for good that comes
// before the Cluster is set up for it.
func canBackUp(spec Spec, facts *Facts, cluster *Cluster, store *cnpg.ObjectStoreSpec) bool {
	awaitsRestart := func(pod *cnpg.Pod) bool { return pod.AwaitsRestartFor(store) }
	if store != nil && slices.ContainsFunc(facts.Pods, awaitsRestart) {
		return false
	}
	if unavailable(spec, facts) != nil || !facts.Cluster.Ready() {
		return false
	}
	return facts.Existing.Matches(buildCluster(spec, cluster, facts.Record))
}

// scheduleRuns reports whether the ScheduledBackup exists and takes backups.
func (f *Facts) scheduleRuns() bool { return f.Schedule != nil && !f.Schedule.Spec.Suspend }

// backupDue reports whether a backup to an object store is to be taken as soon as the Cluster can.
func backupDue(spec Spec, facts *Facts) bool {
	if facts.Cluster == nil || !spec.archives() {
		return false
	}
	first := !facts.scheduleRuns() && !spec.Suspended
	beforeUpgrade := facts.nextUpgradeKey() != "" && facts.UpgradeBackup == nil
	return first || beforeUpgrade
}
