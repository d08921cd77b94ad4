package database

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// Report sets DatabaseReady and the conditions of backups. The status is nil while there is nothing to show.
func Report(spec Spec, facts *Facts, decision *Decision) (plan.Report, *v1alpha1.DatabaseStatus) {
	ready := readyCondition(spec, facts, decision)
	report := plan.Report{Conditions: plan.Conditions{ready}, Warnings: warnings(spec, facts, decision)}
	status := v1alpha1.DatabaseStatus{
		ID:            string(facts.Previous),
		KeptClusters:  keptClusters(spec, facts),
		Copy:          facts.Copy(),
		UpgradeBackup: upgradeBackupStatus(facts),
	}

	cluster := decision.Cluster
	if cluster != nil && !ready.True {
		report.Unready = plan.Keys{spec.clusterKey(spec.name())}
	}
	isOurs := cluster != nil && !cluster.Taken

	switch {
	case facts.GoingBack():
		// Until the switch, the status is that of the data which Coder writes to.
		status.ClusterName = spec.leaving
		status.ServerName = facts.Leaving.ServerName
		verification := decideVerification(spec, facts.Leaving)
		report.Conditions = append(report.Conditions, reportBackups(spec, facts.Leaving, verification, &status)...)
	case isOurs:
		status.ClusterName = spec.name()
		status.ServerName = cmp.Or(facts.ServerName, cluster.ServerName)
		report.Conditions = append(report.Conditions, reportBackups(spec, facts, decision.Verification, &status)...)
	case spec.isReverted(spec.name()):
		// Only the status remembers a Cluster that has vanished. Without that, an earlier one would pass for the present.
		status.ClusterName = spec.name()
	}

	if reflect.ValueOf(status).IsZero() {
		return report, nil
	}
	return report, &status
}

// reportBackups returns the conditions of a Cluster's backups, and adds the last good ones to the status.
func reportBackups(
	spec Spec, facts *Facts, verification VerificationDecision, status *v1alpha1.DatabaseStatus,
) plan.Conditions {
	if spec.Backup == nil {
		return nil
	}
	conditions := plan.Conditions{backupFault(facts).Condition(v1alpha1.TypeBackupReady)}
	if backup := lastCompleted(facts.Backups); backup != nil {
		status.LastBackup = backup.Name
		status.LastBackupTime = backup.Status.StoppedAt
	}
	if !spec.verifies() {
		return conditions
	}
	if result := verification.Result; result != nil {
		status.LastVerifiedBackup = result.Good
		status.LastVerifiedBackupTime = result.GoodTime
	}
	return append(conditions, unverified(spec, verification).Condition(v1alpha1.TypeBackupVerified))
}

// readyCondition returns DatabaseReady, which is true once the database serves with all that the spec asks of it.
func readyCondition(spec Spec, facts *Facts, decision *Decision) plan.Condition {
	if decision.External != "" && unusableURL(spec, facts) == nil {
		return plan.Because(v1alpha1.ReasonExternal, msgExternal).TrueCondition(v1alpha1.TypeDatabaseReady)
	}
	revert := judgeRevert(spec, facts)
	cause := cmp.Or(
		revert.cause,
		unavailable(spec, facts),
		heldEdit(spec, decision.verdict),
		heldPostgres(spec, facts),
		awaitedStandbys(spec, decision.Cluster),
		awaitedRestart(spec, decision.Cluster),
	)
	if cause == nil && revert.step == revertSwitching {
		switching := plan.Because(v1alpha1.ReasonSwitching, msgSwitching, facts.Revert.Backup, spec.name())
		return switching.TrueCondition(v1alpha1.TypeDatabaseReady)
	}
	ready := cause.Condition(v1alpha1.TypeDatabaseReady)
	if decision.Restart != nil && decision.Restart.Stuck != nil {
		ready.Message += fmt.Sprintf(msgReplacing, decision.Restart.Stuck.Name)
	}
	return ready
}

// heldEdit returns why the Cluster doesn't have the spec's settings, if it doesn't.
func heldEdit(spec Spec, verdict trialVerdict) *plan.Cause {
	// The Cluster gets them only in the next pass.
	if verdict.step == trialPassed {
		return plan.Because(v1alpha1.ReasonRollingOut, msgTakingEffect, spec.name())
	}
	return verdict.cause
}

// awaitedStandbys returns why commits wait for fewer standbys than the spec asks for, if they do.
func awaitedStandbys(spec Spec, cluster *Cluster) *plan.Cause {
	if cluster == nil || cluster.Standbys == spec.standbys() {
		return nil
	}
	return plan.Because(v1alpha1.ReasonRollingOut, msgAwaitingStandbys, spec.name())
}

// awaitedRestart returns why the settings that the Cluster has may not be in effect yet.
func awaitedRestart(spec Spec, cluster *Cluster) *plan.Cause {
	if cluster == nil || cluster.Edits.Restart == nil {
		return nil
	}
	return plan.Because(v1alpha1.ReasonRollingOut, msgTakingEffect, spec.name())
}

// warnings name what is allowed, but likely a mistake.
func warnings(spec Spec, facts *Facts, decision *Decision) []string {
	var all []string
	if cluster := decision.Cluster; cluster != nil {
		standbys := spec.standbys()
		waitsForAll := standbys > 0 && standbys+1 == cluster.Instances
		if waitsForAll && spec.Synchronous.DataDurability != v1alpha1.DurabilityPreferred {
			all = append(all, fmt.Sprintf(msgNoSpareStandby, standbys+2))
		}
		if cluster.Edits.NoRoom != "" {
			all = append(all, fmt.Sprintf(msgEditUntried, cluster.Edits.NoRoom))
		}
	}
	for _, kept := range keptClusters(spec, facts) {
		all = append(all, fmt.Sprintf(msgKept, kept, spec.Workload.Composite.Namespace))
	}
	if spec.Isolated && facts.External {
		all = append(all, msgNothingToIsolate)
	}
	if names.CoderVersion(facts.Image) == "" {
		all = append(all, fmt.Sprintf(msgNoVersion, facts.Image))
	}
	if facts.Copy() {
		all = append(all, msgCopy)
	}
	return all
}

// backupFault returns why backups don't work, or aren't known to yet.
func backupFault(facts *Facts) *plan.Cause {
	if len(facts.MissingAuthorities) > 0 {
		return workload.SourceMissing(facts.MissingAuthorities...)
	}
	var last *cnpg.Backup
	for _, backup := range facts.Backups {
		if backup.Completed() || backup.Failed() {
			last = backup
		}
	}
	if last == nil {
		return plan.Because(v1alpha1.ReasonWaiting, msgFirstBackup)
	}
	// Archiving also fails in passing: before an instance has restarted with the plugin, and while it stops. So it
	// counts only after a first backup, and while the Cluster serves.
	archivingFails := meta.IsStatusConditionFalse(facts.Cluster.Status.Conditions, cnpg.ConditionArchiving)
	if archivingFails && facts.Cluster.Serves() {
		return plan.Because(v1alpha1.ReasonBackupFailed, msgNotArchiving)
	}
	if !last.Completed() {
		return plan.Because(v1alpha1.ReasonBackupFailed, msgBackupFailed, last.Name)
	}
	return nil
}

func lastCompleted(backups []*cnpg.Backup) *cnpg.Backup {
	for _, backup := range slices.Backward(backups) {
		if backup.Completed() {
			return backup
		}
	}
	return nil
}

// unverified returns why BackupVerified is false, if it is. The last result holds while the next backup is tried, so
// that no alert comes and goes.
func unverified(spec Spec, verification VerificationDecision) *plan.Cause {
	if result := verification.Result; result != nil {
		if result.Failure == "" {
			return nil
		}
		return plan.Because(v1alpha1.ReasonVerificationFailed, "%s", result.Failure)
	}
	if scratch := verification.Scratch; scratch != nil {
		return plan.Because(v1alpha1.ReasonVerifying, msgVerifying, scratch.Backup.Name, spec.scratchName(scratch.ID))
	}
	return plan.Because(v1alpha1.ReasonWaiting, msgFirstBackup)
}

// upgradeBackupStatus describes the last backup before an upgrade that completed, with all that a way back needs.
func upgradeBackupStatus(facts *Facts) *v1alpha1.BackupStatus {
	backup := facts.UpgradeBackup
	if !backup.Completed() || facts.Cluster == nil {
		return facts.LastUpgradeBackup
	}
	_, folder := backup.Spec.PluginConfiguration.Folder()
	return &v1alpha1.BackupStatus{
		Name:       backup.Name,
		Time:       backup.Status.StoppedAt,
		ServerName: folder,
		BackupID:   backup.Status.BackupID,
		Image:      facts.Record.Image,
		ImageName:  facts.Cluster.Spec.ImageName,
	}
}
