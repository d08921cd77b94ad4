package database

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// unavailable returns why Coder can't connect, as far as can be known. The rules and the report both go by it.
func unavailable(spec Spec, facts *Facts) *plan.Cause {
	if facts.Missing != "" {
		return workload.SourceMissing(facts.Missing)
	}
	if facts.External {
		return unusableURL(spec, facts)
	}
	if cause := awaitedSource(spec, facts); cause != nil {
		return cause
	}

	hibernates := facts.Hibernation == hibernationOn
	switch {
	case facts.Existing.Taken():
		return plan.Because(v1alpha1.ReasonNameTaken, msgTaken, spec.name())
	case hibernates && spec.Suspended:
		return plan.Because(v1alpha1.ReasonSuspended, msgHibernates)
	case !hibernates && facts.Cluster.Serves():
		return nil
	case len(facts.MissingAuthorities) > 0:
		// An instance can't start without its volumes.
		return workload.SourceMissing(facts.MissingAuthorities...)
	case facts.hasClients():
		return outage(spec, facts)
	default:
		return plan.Because(v1alpha1.ReasonWaiting, msgStarting, spec.name())
	}
}

// outage returns why a running Coder has lost its database. It tells a restart, which passes by itself, from a fault.
func outage(spec Spec, facts *Facts) *plan.Cause {
	stuck := func(pod *cnpg.Pod) bool { return pod.DeletionTimestamp == nil && podstatus.Stuck(pod.Status) }
	switch {
	case facts.podRefused():
		return plan.Because(v1alpha1.ReasonDatabaseUnavailable, msgNoPod, spec.name())
	case facts.lacksPod():
		return plan.Because(v1alpha1.ReasonWaiting, msgStarting, spec.name())
	case facts.Cluster.Restarts() && !slices.ContainsFunc(facts.Pods, stuck):
		return plan.Because(v1alpha1.ReasonRollingOut, msgRestarting, spec.name())
	case facts.Cluster.LacksStandbys():
		return plan.Because(v1alpha1.ReasonDatabaseUnavailable, msgTooFewInstances, spec.name())
	default:
		return plan.Because(v1alpha1.ReasonDatabaseUnavailable, msgNoPrimary, spec.name())
	}
}

// hasClients reports whether Coder has pods on this database.
func (f *Facts) hasClients() bool { return f.InUse() && f.Workload.Deployment.Status.Replicas > 0 }

// lacksPod reports whether CloudNativePG has seen that a running Coder's database has no pod, and has made none.
func (f *Facts) lacksPod() bool {
	if f.Cluster == nil || f.Cluster.Serves() || !f.hasClients() {
		return false
	}
	return len(f.Cluster.Status.DanglingPVC) > 0 && len(f.Pods) == 0
}

// podRefused reports whether the pod is missing for longer than the short gap that each restart has. That gap is over
// by the second pass, when DatabaseReady no longer says RollingOut.
func (f *Facts) podRefused() bool { return f.lacksPod() && f.LastReason != v1alpha1.ReasonRollingOut }

// awaitedSource returns why a new Cluster can't be told where its data is, if so.
func awaitedSource(spec Spec, facts *Facts) *plan.Cause {
	if facts.Cluster != nil {
		return nil
	}
	if facts.GoingBack() {
		return awaitedRevertBackup(facts)
	}
	if spec.ClonedFrom() != "" && !facts.Source.Serves() {
		return plan.Because(v1alpha1.ReasonSourceMissing, msgCloneSource, spec.source)
	}
	backup := facts.Backup
	if backup == nil {
		return nil
	}
	if !backup.Completed() {
		return plan.Because(v1alpha1.ReasonSourceMissing, msgBackupIncomplete, backup.Name)
	}
	if facts.SourceStore == nil {
		return plan.Because(v1alpha1.ReasonSourceMissing, msgBackupLost, backup.Name, backup.Status.BackupID)
	}
	return nil
}
