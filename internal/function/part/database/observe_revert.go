package database

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/names"
)

// RevertFacts are what is known of going back to a backup.
type RevertFacts struct {
	// Revert is set if going back has made the Cluster, or is about to.
	Revert *annotation.Revert
	// Target is the backup to go back to. It is looked up only until the Cluster exists.
	Target RevertTarget
	// Leaving is set until the switch. It has the Cluster that Coder is still on, if that exists, and its backups.
	Leaving *Facts
	// Others are the control plane's other Clusters, which Coder has left or was never switched to.
	Others []*cnpg.Cluster
	// Succession is the number that the Cluster has, and OthersSuccession the highest among the Others. Either may be 0.
	Succession, OthersSuccession int
}

// A RevertTarget is a backup to go back to. A field is empty if that is unknown.
type RevertTarget struct {
	Backup *cnpg.Backup
	// Store and Folder hold it, unless it is a snapshot.
	Store, Folder string
	// CoderImage, PostgresImage and PostgresMajor say what wrote its data.
	CoderImage, PostgresImage, PostgresMajor string
}

// observeRevert adds what concerns going back to the facts that Observe is gathering, which have the Cluster already.
// For a Cluster that has yet to be made, that includes what it inherits.
func observeRevert(state *observed.State, spec Spec, last v1alpha1.DatabaseStatus, facts *Facts) {
	facts.Others = observeOthers(state, spec)
	if latest := latestOf(facts.Others); latest != nil {
		facts.OthersSuccession = annotation.Succession.Read(latest)
	}
	if facts.Cluster != nil {
		facts.Revert = annotation.Reverted.Read(facts.Cluster)
		facts.Succession = annotation.Succession.Read(facts.Cluster)
	}
	if spec.leaving == "" {
		return
	}

	facts.Leaving = observeLeaving(state, spec, facts)
	// A pod template that was made for a NewCluster would pass for one of the reverted Cluster too.
	if facts.Previous == annotation.NewCluster && facts.Leaving.Cluster != nil {
		facts.Previous = facts.Leaving.ID
	}
	if facts.Cluster != nil {
		// Someone else may have made a Cluster of this name, which adoptExisting then lets us take.
		facts.Revert = cmp.Or(facts.Revert, &annotation.Revert{Backup: spec.revertBackup(), From: spec.leaving})
		return
	}

	facts.Target = observeTarget(state, spec, last.UpgradeBackup)
	backup := ptr.Deref(facts.Target.Backup, cnpg.Backup{})
	facts.Revert = &annotation.Revert{
		Backup:   spec.revertBackup(),
		Time:     backup.Status.StoppedAt,
		HasOwner: annotation.HasOwner.Read(&backup),
		From:     spec.leaving,
		FromID:   facts.Previous,
	}
	facts.Source = facts.Leaving.Cluster
	facts.Record = Record{Image: facts.Target.CoderImage, Version: names.CoderVersion(facts.Target.CoderImage)}

	// Going back makes no copy of a real Coder, and promotes no copy.
	switch {
	case facts.Source != nil:
		facts.Origin = origin(spec, facts.Source)
	case last.Copy:
		facts.Origin = annotation.OriginCopy
	default:
		facts.Origin = annotation.OriginPromoted
	}
}

// observeOthers returns all Clusters of the control plane but that of the spec.
func observeOthers(state *observed.State, spec Spec) []*cnpg.Cluster {
	all := observeReverted(state, spec)
	if spec.isReverted(spec.name()) {
		first, _ := observed.Ours(state, cnpg.Clusters, observeFirstName(state, state.Composite.Name, false))
		if first != nil {
			all = slices.Insert(all, 0, first)
		}
	}
	return slices.DeleteFunc(all, func(cluster *cnpg.Cluster) bool { return cluster.Name == spec.name() })
}

// observeLeaving returns as much of the Cluster that Coder is going back from as the status shows.
func observeLeaving(state *observed.State, spec Spec, facts *Facts) *Facts {
	spec.cluster = spec.leaving
	cluster, _ := observed.Ours(state, cnpg.Clusters, spec.name())
	leaving := &Facts{Workload: facts.Workload, Cluster: cluster, ID: clusterID(cluster)}
	if cluster == nil || spec.Backup == nil {
		return leaving
	}
	leaving.ServerName = annotation.ServerName.Read(cluster)
	leaving.BackupFacts = observeBackups(state, spec, leaving)
	if leaving.Schedule != nil {
		leaving.Verified = ptr.Deref(annotation.Verified.Read(leaving.Schedule), annotation.Verification{})
	}
	return leaving
}

// observeTarget takes the backup before an upgrade that the status shows, which may be nil.
func observeTarget(state *observed.State, spec Spec, shown *v1alpha1.BackupStatus) RevertTarget {
	backup := observeNamedBackup(state, spec, spec.revertBackup(), shown)
	if backup == nil {
		return RevertTarget{}
	}
	target := RevertTarget{Backup: backup, CoderImage: annotation.LastImage.Read(backup)}
	if shown != nil && shown.Name == backup.Name {
		target.CoderImage = cmp.Or(target.CoderImage, shown.Image)
		target.PostgresImage = shown.ImageName
		target.PostgresMajor = majorOf(shown.ImageName)
	}
	if major := backup.Status.MajorVersion; major != 0 {
		target.PostgresMajor = strconv.Itoa(major)
	}
	if backup.Spec.Method != methodPlugin {
		return target
	}
	if store, folder := observePlace(state, backup); store != nil {
		target.Store = store.Name
		target.Folder = folder
	}
	return target
}
