package database

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// buildVerification returns the objects that verify a backup. None is retained, and Ready waits for none.
func buildVerification(spec Spec, scratch *Scratch) []plan.Desired {
	name := spec.scratchName(scratch.ID)
	var all []plan.Desired

	if key := keyScratchCluster + scratch.ID; scratch.HasCluster {
		all = append(all, plan.Keep(key)...)
	} else {
		all = append(all, unawaited(key, restoredCluster(spec, scratch, name)))
	}
	// The timer starts with the restore, so that it limits both that and the rehearsal.
	if key := keyScratchJob + scratch.ID; scratch.HasTimer {
		all = append(all, plan.Keep(key)...)
	} else {
		seconds := ptr.Deref(spec.Backup.VerifyTimeoutSeconds, defaultVerifyTimeout)
		all = append(all, unawaited(key, timer(spec, name, scratch.Image, seconds)))
	}
	if scratch.Restored {
		for _, desired := range rehearsal.Build(spec.Rehearsals, scratch.Rehearsal) {
			desired.Unawaited = true
			all = append(all, desired)
		}
	}
	// The restore has all of the data, so it is shut off like the original.
	if spec.Isolated {
		isolation := networkPolicy(spec, name, scratch.Rehearsal.Selector())
		all = append(all, unawaited(keyScratchPolicy+scratch.ID, isolation))
	}
	return all
}

// restoredCluster returns the Cluster that the backup is restored into. It has no archiver, so it never writes to the
// store.
func restoredCluster(spec Spec, scratch *Scratch, name string) *cnpg.Cluster {
	cluster := scratchCluster(spec, name, scratch.Model, scratch.Image)
	origin := sameNames(scratch.Model.Bootstrap)
	if scratch.Backup.Spec.Method == methodPlugin {
		origin.Source = sourceName
		origin.RecoveryTarget = &cnpg.RecoveryTarget{BackupID: scratch.Backup.Status.BackupID, TargetImmediate: true}
		cluster.Spec.ExternalClusters = archiveSource(spec.backupStore(), scratch.Folder)
	} else {
		origin.Backup = &cnpg.Reference{Name: scratch.Backup.Name}
	}
	cluster.Spec.Bootstrap = &cnpg.Bootstrap{Recovery: origin}
	return cluster
}
