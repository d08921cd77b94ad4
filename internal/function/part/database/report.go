package database

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// Report sets DatabaseReady and the conditions of backups. The status is nil while there is nothing to show.
func Report(s Spec, f *Facts, d *Decision) (r plan.Report, _ *v1alpha1.DatabaseStatus) {
	cause := cmp.Or(unavailable(s, f), heldEdit(s, f), heldPostgres(s, f), awaitedStandbys(s, d), awaitedRestart(s, d))
	ready := cause.Condition(v1alpha1.TypeDatabaseReady)
	if d.Restart != nil && d.Restart.Stuck != nil {
		ready.Message += fmt.Sprintf(msgReplacing, d.Restart.Stuck.Name)
	}
	if d.External != "" {
		ready = plan.Because(v1alpha1.ReasonExternal, msgExternal).TrueCondition(v1alpha1.TypeDatabaseReady)
	}
	r.Conditions = plan.Conditions{ready}

	status := v1alpha1.DatabaseStatus{ID: string(f.Previous), Copy: f.Copy(), UpgradeBackup: upgradeBackupStatus(f)}
	if c := d.Cluster; c != nil {
		if !c.Taken {
			status.ClusterName = s.name()
		}
		status.ServerName = cmp.Or(f.ServerName, c.ServerName)
		if !ready.True {
			r.Unready = plan.Keys{keyCluster}
		}
		if n := s.standbys(); n > 0 && n+1 == c.Instances && s.Synchronous.DataDurability != v1alpha1.DurabilityPreferred {
			r.Warnings = append(r.Warnings, fmt.Sprintf(msgNoSpareStandby, n+2))
		}
		if c.Edits.NoRoom != "" {
			r.Warnings = append(r.Warnings, fmt.Sprintf(msgEditUntried, c.Edits.NoRoom))
		}
		if s.Backup != nil && !c.Taken {
			r.Conditions = append(r.Conditions, reportBackups(f, &status).Condition(v1alpha1.TypeBackupReady))
		}
		if s.verifies() && !c.Taken {
			r.Conditions = append(r.Conditions, reportVerification(s, d, &status).Condition(v1alpha1.TypeBackupVerified))
		}
	}
	if s.Isolated && f.External {
		r.Warnings = append(r.Warnings, msgNothingToIsolate)
	}
	if names.CoderVersion(f.Image) == "" {
		r.Warnings = append(r.Warnings, fmt.Sprintf(msgNoVersion, f.Image))
	}
	if f.Copy() {
		r.Warnings = append(r.Warnings, msgCopy)
	}
	if status == (v1alpha1.DatabaseStatus{}) {
		return r, nil
	}
	return r, &status
}

func awaitedStandbys(s Spec, d *Decision) *plan.Cause {
	if d.Cluster == nil || d.Cluster.Standbys == s.standbys() {
		return nil
	}
	return plan.Because(v1alpha1.ReasonRollingOut, msgAwaitingStandbys, s.name())
}

// reportVerification holds the last result while the next backup is tried, so that no alert comes and goes.
func reportVerification(s Spec, d *Decision, status *v1alpha1.DatabaseStatus) *plan.Cause {
	switch {
	case d.Verified == nil && d.Scratch == nil:
		return plan.Because(v1alpha1.ReasonWaiting, msgFirstBackup)
	case d.Verified == nil:
		return plan.Because(v1alpha1.ReasonVerifying, msgVerifying, d.Scratch.Backup.Name, s.scratchName(d.Scratch.ID))
	}
	status.LastVerifiedBackup, status.LastVerifiedBackupTime = d.Verified.Good, d.Verified.GoodTime
	if d.Verified.Failure != "" {
		return plan.Because(v1alpha1.ReasonVerificationFailed, "%s", d.Verified.Failure)
	}
	return nil
}

// reportBackups returns why backups don't work, and puts the last good one in the status.
func reportBackups(f *Facts, status *v1alpha1.DatabaseStatus) *plan.Cause {
	cause := plan.Because(v1alpha1.ReasonWaiting, msgFirstBackup)
	for _, b := range f.Backups {
		if b.Completed() {
			cause, status.LastBackup, status.LastBackupTime = nil, b.Name, b.Status.StoppedAt
		} else if b.Failed() {
			cause = plan.Because(v1alpha1.ReasonBackupFailed, msgBackupFailed, b.Name)
		}
	}
	if len(f.MissingAuthorities) > 0 {
		return workload.SourceMissing(f.MissingAuthorities...)
	}
	// Archiving also fails in passing: before an instance has restarted with the plugin, and while it stops.
	tried := cause == nil || cause.Reason == v1alpha1.ReasonBackupFailed
	if tried && f.Cluster.Serves() && meta.IsStatusConditionFalse(f.Cluster.Status.Conditions, cnpg.ConditionArchiving) {
		return plan.Because(v1alpha1.ReasonBackupFailed, msgNotArchiving)
	}
	return cause
}

func upgradeBackupStatus(f *Facts) *v1alpha1.BackupStatus {
	b := f.UpgradeBackup
	if !b.Completed() || f.Cluster == nil {
		return f.LastUpgradeBackup
	}
	_, folder := b.Spec.PluginConfiguration.Folder()
	return &v1alpha1.BackupStatus{
		Name: b.Name, ServerName: folder, BackupID: b.Status.BackupID,
		Image: f.Record.Image, ImageName: f.Cluster.Spec.ImageName,
	}
}
