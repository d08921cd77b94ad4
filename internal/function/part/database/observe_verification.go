package database

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

// VerificationFacts are what is known of the attempts to restore a Cluster's backups.
type VerificationFacts struct {
	// Verified is the last result, which the ScheduledBackup remembers.
	Verified annotation.Verification
	// Candidate is the Backup to try next, or that is being tried.
	Candidate *cnpg.Backup
	// Scratch is the Cluster that the Candidate is restored into, and Rehearsal starts Coder on a copy of that.
	Scratch   *cnpg.Cluster
	Rehearsal rehearsal.Facts
	// Timer is the Job that ends when these two have had their time.
	Timer *batchv1.Job
	// AssignsUsers is true if the cluster gives each pod its user ID.
	AssignsUsers bool
	// ScratchRefused is the API server's answer if it didn't take one of these objects.
	ScratchRefused string
	// ScratchTaken is true if their name is someone else's.
	ScratchTaken bool
}

func observeVerification(
	state *observed.State, spec Spec, coder *workload.Facts, backups BackupFacts,
) VerificationFacts {
	var found VerificationFacts
	if stored := annotation.Verified.Read(backups.Schedule); stored != nil {
		found.Verified = *stored
	}
	found.Candidate = candidate(backups.Backups, found.Verified.Tried, state.Keys.With(KeyScratch))
	if found.Candidate == nil || spec.Suspended {
		return found
	}

	id := scratchID(found.Candidate)
	name := spec.scratchName(id)
	cluster, existingCluster := observed.Ours(state, cnpg.Clusters, name)
	job, existingJob := observed.Ours(state, jobs, name)
	found.Scratch = cluster
	found.Timer = job
	found.Rehearsal = rehearsal.Observe(state, coder, keyScratchCoder)[id]
	found.AssignsUsers = rehearsal.ObserveAssignsUsers(state)
	existingDeployment := state.Existing(k8s.Deployments.TypeMeta, name)
	found.ScratchTaken = existingCluster.Taken() || existingJob.Taken() || existingDeployment.Taken()
	if spec.Isolated && !found.ScratchTaken {
		found.ScratchTaken = state.Existing(networkPolicies.TypeMeta, name).Taken()
	}
	if key, answer := state.Refusal(KeyScratch); strings.HasSuffix(key, id) && isRejection(answer) {
		found.ScratchRefused = cmp.Or(answer, msgScratchInvalid)
	}
	return found
}

// isRejection reports whether the API server has judged an object and turned it down. No answer means that it found the
// object invalid. Any other error is tried again, since a backup that fails its verification is never tried twice.
func isRejection(answer string) bool {
	return answer == "" || strings.Contains(answer, "forbidden") || strings.Contains(answer, "denied")
}

// candidate returns the newest completed backup after the one that was last tried, or nil. It stays with a backup that
// has a scratch object, so that a slow restore ends even if backups are frequent.
func candidate(backups []*cnpg.Backup, lastTried types.UID, scratch plan.Keys) *cnpg.Backup {
	var newest *cnpg.Backup
	for _, backup := range backups {
		if backup.UID == lastTried {
			newest = nil
			continue
		}
		if !backup.Completed() {
			continue
		}
		isItsKey := func(key string) bool { return strings.HasSuffix(key, scratchID(backup)) }
		if slices.ContainsFunc(scratch, isItsKey) {
			return backup
		}
		newest = backup
	}
	return newest
}

// scratchID ends the keys and the name of the objects that verify a backup.
func scratchID(backup *cnpg.Backup) string { return names.Hash(string(backup.UID)) }
