package database

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	// KeyScratch starts the keys of the objects that verify a backup or try an edit. They come and go by themselves.
	KeyScratch = plan.KeyPrefix + "scratch-"

	keyScratchCluster = KeyScratch + "cluster-"
	keyScratchJob     = KeyScratch + "job-"
	keyScratchPolicy  = KeyScratch + "network-policy-"

	// maxScratchName leaves room for the Job that CloudNativePG names <cluster>-1-snapshot-recovery.
	maxScratchName = 43
)

// lasting tells the API server's refusals from its passing errors, such as a webhook that restarts.
var lasting = regexp.MustCompile(`^$|forbidden|denied`)

var jobs = k8s.NewKind[batchv1.Job]("batch/v1", "Job")

// VerificationFacts are what is known of the attempts to restore a Cluster's backups.
type VerificationFacts struct {
	// Verified is the stored result. Candidate is the Backup to try next, or that is being tried.
	Verified  annotation.Verification
	Candidate *cnpg.Backup
	// Scratch is the Cluster that it is restored into, and Check the Job that looks into that.
	Scratch *cnpg.Cluster
	Check   *batchv1.Job
	// CheckExits are the exit codes of the check's own container, in the pods of a Job that has yet to end.
	CheckExits []int32
	// ScratchRefused is the API server's answer if it didn't take one of them. ScratchTaken is true if their name is.
	ScratchRefused string
	ScratchTaken   bool
	// Blank is true while a new database has nothing to look for yet. Only the control plane can tell.
	Blank bool
}

func (f *Facts) observeVerification(o *observed.State, s Spec) {
	if stored := annotation.Verified.Read(f.Schedule); stored != nil {
		f.Verified = *stored
	}
	if f.Candidate = f.candidate(o.Keys.With(KeyScratch)); f.Candidate == nil || s.Suspended {
		return
	}
	id := scratchID(f.Candidate)
	cluster, a := observed.Ours(o, cnpg.Clusters, s.scratchName(id))
	job, b := observed.Ours(o, jobs, s.scratchName(id))
	f.Scratch, f.Check, f.ScratchTaken = cluster, job, a.Taken() || b.Taken()
	if job != nil && ended(job).Type == "" {
		f.CheckExits = observeCheckExits(o, job)
	}
	if s.Isolated {
		f.ScratchTaken = f.ScratchTaken || o.Existing(networkPolicies.TypeMeta, s.scratchName(id)).Taken()
	}
	if key, why := o.Refusal(KeyScratch); strings.HasSuffix(key, id) && lasting.MatchString(why) {
		f.ScratchRefused = cmp.Or(why, msgScratchInvalid)
	}
}

// observeCheckExits looks into the pods, because a Job never ends while a container that a webhook has added still
// runs, as the proxies of Istio and Linkerd do.
func observeCheckExits(o *observed.State, job *batchv1.Job) []int32 {
	var codes []int32
	for _, pod := range observed.List(o, cnpg.Pods, batchv1.ControllerUidLabel, string(job.UID)) {
		for _, container := range pod.Status.ContainerStatuses {
			if container.Name == checkContainer && container.State.Terminated != nil {
				codes = append(codes, container.State.Terminated.ExitCode)
			}
		}
	}
	return codes
}

// candidate stays with the Backup that has a scratch object, so that a slow restore ends even if backups are frequent.
func (f *Facts) candidate(scratch plan.Keys) (newest *cnpg.Backup) {
	for _, b := range f.Backups {
		begun := func(key string) bool { return strings.HasSuffix(key, scratchID(b)) }
		switch {
		case b.UID == f.Verified.Tried:
			newest = nil
		case b.Completed() && slices.ContainsFunc(scratch, begun):
			return b
		case b.Completed():
			newest = b
		}
	}
	return newest
}

// ended returns the condition with which a Job has ended, or the zero one.
func ended(j *batchv1.Job) (end batchv1.JobCondition) {
	for i := 0; j != nil && i < len(j.Status.Conditions); i++ {
		c := j.Status.Conditions[i]
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
			end = c
		}
	}
	return end
}

func scratchID(b *cnpg.Backup) string { return names.Hash(string(b.UID)) }

func (s Spec) scratchName(id string) string {
	return names.Bounded(s.name()+"-verify-"+id, maxScratchName)
}
