package database

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/podstatus"
)

const (
	// defaultVerifyTimeout is how many seconds the restore of a backup and the rehearsal on it may take together.
	defaultVerifyTimeout = 60 * 60
	// verifyRetries is how often the kubelet may start a failing container of that rehearsal again, which takes it a few
	// minutes. A backup is never tried twice, so it must not fail for a trouble that passes.
	verifyRetries = 5
)

// A verificationStep says how far the verification of a backup has come. After a pass or a failure, the ScheduledBackup
// stores the result. That leaves no candidate, so the scratch objects go, and it is idle until the next backup.
type verificationStep int

const (
	// verificationIdle means that no backup is to be tried.
	verificationIdle verificationStep = iota
	// verificationRunning means that the backup is being restored into a scratch Cluster, or that the running version of
	// Coder is being rehearsed on that.
	verificationRunning
	// verificationPassed means that Coder has served the data, and has found a user in it.
	verificationPassed
	// verificationFailed means that it has not, or that the backup could not be tried.
	verificationFailed
)

// judgeVerification returns the step that the facts show. With verificationFailed it also says what went wrong.
func judgeVerification(spec Spec, facts *Facts) (step verificationStep, failure string) {
	if facts.Candidate == nil || spec.Suspended {
		return verificationIdle, ""
	}
	// The rehearsal runs the pod template of the moment, so a mistake in an edit would be blamed on the backup.
	coderSettled := facts.Workload.Serving || facts.Workload.Stopped()
	if facts.Timer == nil && !coderSettled {
		return verificationIdle, ""
	}

	pod := facts.Workload.Deployment.Spec.Template.Spec
	served := rehearsal.Judge(facts.Rehearsal, pod, pod)
	quote := podstatus.Quote(served.Message, facts.Workload.SecretValues(pod))
	overdue := finalCondition(facts.Timer).Type == batchv1.JobFailed

	switch {
	case facts.ScratchTaken:
		return verificationFailed, fmt.Sprintf(msgScratchTaken, spec.scratchName(scratchID(facts.Candidate)))
	case served.Step == rehearsal.StepPassed:
		return verificationPassed, ""
	case facts.ScratchRefused != "":
		return verificationFailed, fmt.Sprintf(msgScratchRefused, facts.ScratchRefused)
	case facts.Scratch.Unrecoverable():
		return verificationFailed, msgNotRestored
	case served.Fault == rehearsal.FaultNoUser:
		return verificationFailed, msgNoData
	case served.Step == rehearsal.StepFailed && (overdue || served.Retries >= verifyRetries):
		return verificationFailed, fmt.Sprintf(msgNotServed, quote)
	case overdue:
		return verificationFailed, fmt.Sprintf(msgOverdue, ptr.Deref(facts.Timer.Spec.ActiveDeadlineSeconds, 0))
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

// A Scratch is a Cluster that a backup is restored into, with the rehearsal that serves from it.
type Scratch struct {
	ID     string
	Backup *cnpg.Backup
	// Model is the Cluster that was backed up. Image is the one that it runs, and Folder is where it archives.
	Model         cnpg.ClusterSpec
	Image, Folder string
	// HasCluster and HasTimer leave those as they are, since an edit of their spec could only be refused.
	HasCluster, HasTimer bool
	// Restored is true from the moment that the Cluster serves, and only then does the Rehearsal begin.
	Restored  bool
	Rehearsal rehearsal.Rehearsal
}

func decideVerification(spec Spec, facts *Facts) VerificationDecision {
	var stored *annotation.Verification
	if facts.Verified.Tried != "" {
		stored = new(facts.Verified)
	}
	backup := facts.Candidate

	switch step, failure := judgeVerification(spec, facts); step {
	case verificationRunning:
		return VerificationDecision{Result: stored, Scratch: decideScratch(spec, facts)}
	case verificationPassed:
		result := annotation.Verification{Tried: backup.UID, Good: backup.Name, GoodTime: backup.Status.StoppedAt}
		return VerificationDecision{Result: &result, Scratch: decideScratch(spec, facts)}
	case verificationFailed:
		// The last good backup is still the last good one.
		result := facts.Verified
		result.Tried = backup.UID
		result.Failure = fmt.Sprintf(msgVerificationFailed, backup.Name, failure)
		return VerificationDecision{Result: &result, Scratch: decideScratch(spec, facts)}
	default:
		return VerificationDecision{Result: stored}
	}
}

// decideScratch returns the objects that try the candidate, or nil. They stay until the result is stored, so that a
// pass which sees the ScheduledBackup late comes to the same result.
func decideScratch(spec Spec, facts *Facts) *Scratch {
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
		HasTimer:   slices.Contains(facts.Workload.Keys, keyScratchJob+id),
		Restored:   facts.Rehearsal.Begun || (facts.Scratch != nil && facts.Scratch.Ready()),
		Rehearsal:  rehearsalOfBackup(spec, facts, id),
	}
}

// rehearsalOfBackup starts the pod that serves on a copy of the scratch Cluster. It gets no token, since the operator's
// may be younger than the backup.
func rehearsalOfBackup(spec Spec, facts *Facts, id string) rehearsal.Rehearsal {
	name := spec.scratchName(id)
	server := facts.Workload.Deployment.Spec
	return rehearsal.Rehearsal{
		ID:           id,
		KeyPrefix:    keyScratchCoder,
		Name:         name,
		Template:     server.Template,
		Server:       server.Selector,
		Original:     clusterAsOriginal(spec, facts, name+"-app"),
		NeedsUser:    true,
		Begun:        facts.Rehearsal.Begun,
		AssignsUsers: facts.AssignsUsers,
	}
}
