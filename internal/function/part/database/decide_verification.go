package database

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
)

const defaultVerifyTimeout = 60 * 60

// A Scratch is a Cluster that a backup is restored into, with the Job that checks it.
type Scratch struct {
	ID     string
	Backup *cnpg.Backup
	// Model is the Cluster that was backed up, and Folder its archive.
	Model         cnpg.ClusterSpec
	Image, Folder string
	// HasCluster and HasJob leave those as they are, since an edit of the spec could only be refused.
	HasCluster, HasJob bool
}

func (d *Decision) decideVerification(s Spec, f *Facts) {
	if f.Verified.Tried != "" {
		d.Verified = new(f.Verified)
	}
	b := f.Candidate
	if b == nil || s.Suspended {
		return
	}
	id := scratchID(b)
	passed, failure := judgeScratch(f, s.scratchName(id))
	switch {
	case passed:
		d.Verified = &annotation.Verification{Tried: b.UID, Good: b.Name, GoodTime: b.Status.StoppedAt}
	case failure != "":
		d.Verified = new(f.Verified)
		d.Verified.Tried, d.Verified.Failure = b.UID, fmt.Sprintf(msgVerificationFailed, b.Name, failure)
	}
	// It stays until the result is stored, so a pass that sees the schedule late comes to the same. But to ask again
	// for what was refused would keep Crossplane from writing the status.
	if f.ScratchRefused == "" && !f.ScratchTaken {
		d.Scratch = &Scratch{
			ID: id, Backup: b, Model: f.Cluster.Spec, Folder: f.ServerName,
			Image:      cmp.Or(f.Cluster.Status.Image, f.Cluster.Spec.ImageName),
			HasCluster: slices.Contains(f.Workload.Keys, keyScratchCluster+id),
			HasJob:     slices.Contains(f.Workload.Keys, keyScratchJob+id),
		}
	}
}

// judgeScratch returns neither a pass nor a failure while the restore or the check goes on.
func judgeScratch(f *Facts, name string) (passed bool, failure string) {
	switch end := ended(f.Check); {
	case f.ScratchTaken:
		return false, fmt.Sprintf(msgScratchTaken, name)
	case end.Type == batchv1.JobComplete, slices.Contains(f.CheckExits, 0):
		return true, ""
	case f.ScratchRefused != "":
		return false, fmt.Sprintf(msgScratchRefused, f.ScratchRefused)
	case f.Scratch.Unrecoverable():
		return false, msgNotRestored
	case end.Reason == batchv1.JobReasonDeadlineExceeded:
		return false, fmt.Sprintf(msgOverdue, ptr.Deref(f.Check.Spec.ActiveDeadlineSeconds, 0))
	case end.Reason == batchv1.JobReasonPodFailurePolicy, slices.Contains(f.CheckExits, exitNoData):
		return false, msgNoData
	case end.Type == batchv1.JobFailed:
		return false, fmt.Sprintf(msgNotChecked, name)
	}
	return false, ""
}
