package database

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
)

// defaultVerifyTimeout is how many seconds the restore of a backup and its check may take together.
const defaultVerifyTimeout = 60 * 60

// A verificationStep says how far the verification of a backup has come. After a pass or a failure, the ScheduledBackup
// stores the result. That leaves no candidate, so the scratch objects go, and it is idle until the next backup.
type verificationStep int

const (
	// verificationIdle means that no backup is to be tried.
	verificationIdle verificationStep = iota
	// verificationRunning means that the backup is being restored into a scratch Cluster, which a Job waits to query.
	verificationRunning
	// verificationPassed means that the Job has found Coder's data.
	verificationPassed
	// verificationFailed means that it has not, or that the backup could not be tried.
	verificationFailed
)

// judgeVerification returns the step that the facts show. With verificationFailed it also says what went wrong.
func judgeVerification(spec Spec, facts *Facts) (step verificationStep, failure string) {
	if facts.Candidate == nil || spec.Suspended {
		return verificationIdle, ""
	}
	name := spec.scratchName(scratchID(facts.Candidate))
	end := finalCondition(facts.Check)

	switch {
	case facts.ScratchTaken:
		return verificationFailed, fmt.Sprintf(msgScratchTaken, name)
	case end.Type == batchv1.JobComplete, slices.Contains(facts.CheckExits, 0):
		return verificationPassed, ""
	case facts.ScratchRefused != "":
		return verificationFailed, fmt.Sprintf(msgScratchRefused, facts.ScratchRefused)
	case facts.Scratch.Unrecoverable():
		return verificationFailed, msgNotRestored
	case end.Reason == batchv1.JobReasonDeadlineExceeded:
		return verificationFailed, fmt.Sprintf(msgOverdue, ptr.Deref(facts.Check.Spec.ActiveDeadlineSeconds, 0))
	case end.Reason == batchv1.JobReasonPodFailurePolicy, slices.Contains(facts.CheckExits, exitNoData):
		return verificationFailed, msgNoData
	case end.Type == batchv1.JobFailed:
		return verificationFailed, fmt.Sprintf(msgNotChecked, name)
	default:
		return verificationRunning, ""
	}
}

// A VerificationDecision says which backup is being tried, and how the last one fared.
type VerificationDecision struct {
	// Result is for the ScheduledBackup to remember. It is nil until a backup has been tried.
	Result *annotation.Verification
	// Scratch is set while a backup is being tried.
	Scratch *Scratch
}

// A Scratch is a Cluster that a backup is restored into, with the Job that checks it.
type Scratch struct {
	ID     string
	Backup *cnpg.Backup
	// Model is the Cluster that was backed up. Image is the one that it runs, and Folder is where it archives.
	Model         cnpg.ClusterSpec
	Image, Folder string
	// HasCluster and HasJob leave those as they are, since an edit of their spec could only be refused.
	HasCluster, HasJob bool
}

func decideVerification(spec Spec, facts *Facts) VerificationDecision {
	var stored *annotation.Verification
	if facts.Verified.Tried != "" {
		stored = new(facts.Verified)
	}
	backup := facts.Candidate

	switch step, failure := judgeVerification(spec, facts); step {
	case verificationRunning:
		return VerificationDecision{Result: stored, Scratch: decideScratch(facts)}
	case verificationPassed:
		result := annotation.Verification{Tried: backup.UID, Good: backup.Name, GoodTime: backup.Status.StoppedAt}
		return VerificationDecision{Result: &result, Scratch: decideScratch(facts)}
	case verificationFailed:
		// The last good backup is still the last good one.
		result := facts.Verified
		result.Tried = backup.UID
		result.Failure = fmt.Sprintf(msgVerificationFailed, backup.Name, failure)
		return VerificationDecision{Result: &result, Scratch: decideScratch(facts)}
	default:
		return VerificationDecision{Result: stored}
	}
}

// decideScratch returns the objects that try the candidate, or nil. They stay until the result is stored, so that a
// pass which sees the ScheduledBackup late comes to the same result.
func decideScratch(facts *Facts) *Scratch {
	// To ask again for what was refused would keep Crossplane from writing the status.
	if facts.ScratchRefused != "" || facts.ScratchTaken {
		return nil
	}
	id := scratchID(facts.Candidate)
	return &Scratch{
		ID:         id,
		Backup:     facts.Candidate,
		Model:      facts.Cluster.Spec,
		Image:      facts.runningImage(),
		Folder:     facts.ServerName,
		HasCluster: slices.Contains(facts.Workload.Keys, keyScratchCluster+id),
		HasJob:     slices.Contains(facts.Workload.Keys, keyScratchJob+id),
	}
}
