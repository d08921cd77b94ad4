package database

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// Going back to a backup is a move to another Cluster, which spec.database.revertTo both describes and confirms.
//
//  1. Locate finds that the field names the present Cluster as the one to leave. From then on the spec's Cluster is a
//     new one, which is restored from the backup. Its Record starts as that of the backup, so the earlier version of
//     Coder is no downgrade there. The present Cluster is kept as it is.
//  2. The rule waitForRevert keeps the old pods until the new Cluster is ready.
//  3. The pods are replaced as in any move: the new one is rehearsed, builds end, and the old one stops.
//  4. The new Cluster gets the highest annotation.Succession, which makes it the present one whatever the spec says.
//
// Nothing else is stored, so to undo the edit before step 4 only leaves an unused Cluster.

// A revertStep says how far going back has come.
type revertStep int

const (
	// revertNone means that Coder isn't going back, or has been switched already.
	revertNone revertStep = iota
	// revertAwaitingBackup means that the backup can't be found or has yet to complete, so no Cluster is made.
	revertAwaitingBackup
	// revertRestoring means that the new Cluster has yet to serve with all of its instances.
	revertRestoring
	// revertFailed means that its restore fails. CloudNativePG tries seven times, so it may still succeed.
	revertFailed
	// revertSwitching means that the new Cluster is ready, and Coder's pods may be replaced.
	revertSwitching
)

// A revertVerdict is the step of going back, and why Coder stays on the present data, if it does.
type revertVerdict struct {
	step  revertStep
	cause *plan.Cause
}

// judgeRevert returns the step that the facts show.
func judgeRevert(spec Spec, facts *Facts) revertVerdict {
	if !facts.GoingBack() {
		return revertVerdict{step: revertNone}
	}
	if cause := awaitedSource(spec, facts); cause != nil {
		return revertVerdict{step: revertAwaitingBackup, cause: cause}
	}
	// The Cluster gets its folder in its second pass, and Coder must write nothing that isn't archived.
	hasFolder := facts.ServerName != "" || !spec.archives()
	if facts.Cluster.Serves() && facts.Cluster.Ready() && hasFolder {
		return revertVerdict{step: revertSwitching}
	}
	if len(facts.MissingAuthorities) > 0 {
		return revertVerdict{step: revertRestoring, cause: workload.SourceMissing(facts.MissingAuthorities...)}
	}

	failure := restoreFailure(facts)
	if failure == "" {
		cause := plan.Because(v1alpha1.ReasonRestoring, msgReverting, facts.Revert.Backup, spec.name(), spec.leaving)
		return revertVerdict{step: revertRestoring, cause: cause}
	}
	quote := strings.TrimSuffix(podstatus.Quote(failure, nil), ".")
	cause := plan.Because(v1alpha1.ReasonRestoreFailed, msgRevertFailed,
		spec.leaving, facts.Revert.Backup, quote, spec.name())
	// CloudNativePG names a Cluster's ServiceAccount after it, and the backup plugin works with no other.
	if spec.archives() && spec.Backup.ObjectStore.CredentialsSecretRef == nil {
		cause.Message += fmt.Sprintf(msgRevertIdentity, spec.name())
	}
	return revertVerdict{step: revertFailed, cause: cause}
}

// awaitedRevertBackup returns why the backup to go back to can't be restored yet, if so.
func awaitedRevertBackup(facts *Facts) *plan.Cause {
	backup := facts.Target.Backup
	switch {
	case backup == nil:
		return plan.Because(v1alpha1.ReasonSourceMissing, msgRevertNoBackup, facts.Revert.Backup)
	case !backup.Completed():
		return plan.Because(v1alpha1.ReasonSourceMissing, msgRevertIncomplete, backup.Name)
	case backup.Spec.Method == methodPlugin && facts.Target.Store == "":
		return plan.Because(v1alpha1.ReasonSourceMissing, msgRevertNoStore, backup.Name)
	}
	return nil
}

// restoreFailure returns what CloudNativePG or Kubernetes says against the restore, or "" if it only needs time.
func restoreFailure(facts *Facts) string {
	if facts.Cluster.Unrecoverable() {
		return cmp.Or(facts.Cluster.Status.PhaseReason, facts.Cluster.Status.Phase)
	}
	var exits []string
	for _, pod := range facts.Pods {
		findings := podstatus.Judge(pod.Status)
		if pod.Status.Phase == corev1.PodFailed {
			exits = append(exits, failedExit(findings))
			continue
		}
		if failure := findings.Failure(); failure != nil && !awaitsVolume(failure) {
			return failure.Message
		}
	}
	// The first try may come before the backup plugin has given the Cluster its Role.
	if len(exits) < 2 {
		return ""
	}
	return exits[0]
}

// failedExit says how a pod of a Job has failed.
func failedExit(findings podstatus.Findings) string {
	// The plugin's sidecar is an init container, and is ended after the one that counts, so the last finding tells most.
	for _, finding := range slices.Backward(findings) {
		if finding.Exit != nil && finding.Exit.ExitCode != 0 {
			return "container " + finding.Container.Name + ": " + podstatus.ExitMessage(*finding.Exit)
		}
	}
	return msgRestorePodFailed
}

// GoingBack reports whether Coder is to be switched to a backup, and has yet to be.
func (f *Facts) GoingBack() bool { return f.Leaving != nil }

// ServedID returns the ID of the database that the provider works on. While Coder goes back, which may take hours or
// be called off, that is still the present one.
func (f *Facts) ServedID() annotation.DatabaseID {
	if f.GoingBack() {
		return f.Previous
	}
	return f.ID
}

// HasOwnerOf reports whether the data is a backup of another database, from a time when that had an owner.
func (f *Facts) HasOwnerOf(other annotation.DatabaseID) bool {
	return f.Revert != nil && f.Revert.HasOwner && f.Revert.FromID == other
}

// revertBackup returns the name of the Backup in spec.database.revertTo, which must be set.
func (s Spec) revertBackup() string { return string(s.RevertTo.BackupRef.Name) }

// revertedName returns the name of the Cluster that spec.database.revertTo describes, which must be set.
func (s Spec) revertedName() string {
	return names.RevertedCluster(s.Workload.Composite.Name, string(s.RevertTo.FromCluster), s.revertBackup())
}

// revertsFrom reports whether the spec asks to go back from a Cluster of the control plane.
func (s Spec) revertsFrom(cluster string) bool {
	if s.RevertTo == nil {
		return false
	}
	if s.RevertTo.FromCluster == "" {
		return !s.isReverted(cluster)
	}
	return string(s.RevertTo.FromCluster) == cluster
}

// refuseRevert refuses a way back that is for another occasion, or whose backup can't be restored here.
func refuseRevert(spec Spec, facts *Facts) error {
	if spec.RevertTo == nil || !facts.composed() {
		return nil
	}
	// To undo a second going back brings the field of the first back, which must not lose the data once more.
	if spec.name() != spec.revertedName() && !spec.revertsFrom(spec.name()) {
		return plan.Invalid("spec.database.revertTo.fromCluster", msgRevertElsewhere, spec.name(), spec.revertBackup())
	}

	backup := facts.Target.Backup
	if backup == nil {
		return nil
	}
	// A full Coder on another's data would stop and delete that one's workspaces.
	of := backup.Spec.Cluster.Name
	if !names.IsClusterOf(spec.Workload.Composite.Name, of) {
		return plan.Invalid("spec.database.revertTo.backupRef", msgRevertForeign, backup.Name, of)
	}
	written := facts.Target.PostgresMajor
	wanted := majorOf(postgresImage(spec, facts, ptr.Deref(facts.Source, cnpg.Cluster{}).Spec))
	if written != "" && wanted != "" && written != wanted {
		return plan.Invalid("spec.database.imageName", msgRevertMajor, backup.Name, written)
	}
	return nil
}

// succession returns the Cluster's number, which it gets once Coder's pod template points at it.
func succession(spec Spec, facts *Facts) int {
	if facts.Cluster == nil || !spec.isReverted(spec.name()) {
		return 0
	}
	if facts.Succession > 0 || facts.Previous != facts.ID {
		return facts.Succession
	}
	return facts.OthersSuccession + 1
}

// clusterKeys returns those of some keys that are of a Cluster with the control plane's data.
func clusterKeys(keys plan.Keys) plan.Keys {
	clusters := keys.With(keyRevertedCluster)
	if slices.Contains(keys, keyCluster) {
		clusters = append(clusters, keyCluster)
	}
	return clusters
}

// keptAfterRevert returns the keys of the Clusters that Coder doesn't use, and of what they need.
func keptAfterRevert(spec Spec, facts *Facts) plan.Keys {
	// This goes by the keys, so that no Cluster is dropped for want of being looked up.
	kept := without(clusterKeys(facts.Workload.Keys), spec.clusterKey(spec.name()))
	for _, other := range facts.Others {
		kept = append(kept, spec.policyKey(other.Name))

		// To go on applying a Cluster that a person deletes could make an empty one the moment that it is gone. But
		// Crossplane deletes what is left out with its volumes, which that person may have asked to keep.
		if other.DeletionTimestamp != nil && !slices.Contains(other.Finalizers, metav1.FinalizerOrphanDependents) {
			kept = without(kept, spec.clusterKey(other.Name))
		}
	}
	// CloudNativePG stalls a Cluster whose store is deleted, be it one that it was only restored from.
	if len(facts.Others) > 0 || facts.Revert != nil {
		kept = append(kept, keyBackupStore)
	}
	return kept
}

func without(keys plan.Keys, key string) plan.Keys {
	return slices.DeleteFunc(keys, func(each string) bool { return each == key })
}

// keptClusters names the Clusters that wait for a person to delete them.
func keptClusters(spec Spec, facts *Facts) []string {
	var kept []string
	for _, other := range facts.Others {
		if other.Name != spec.leaving && other.DeletionTimestamp == nil {
			kept = append(kept, other.Name)
		}
	}
	return kept
}
