package database

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

// A Decision says what the database is to be, and what that means for Coder.
type Decision struct {
	// If Constraints freeze everything, only what is kept or dropped is decided beside them.
	Constraints []rollout.Constraint
	// Down is true while Coder can't connect, as far as is known.
	Down bool
	// Breach is the first of the policy.
	Breach error
	// Env points Coder at the database, and Secret holds the credentials of a Cluster.
	Env    []env.Var
	Secret env.Use

	Record Record
	// External is the ID of the user's own database, and Cluster describes ours.
	External, Alias annotation.DatabaseID
	Cluster         *Cluster

	// BackupStore and RecoveryStore are set if the Cluster archives, or has yet to be restored from an archive.
	BackupStore, RecoveryStore *cnpg.ObjectStoreSpec
	// Archive names the ScheduledBackup, which may have to be suspended.
	Archive         string
	SuspendSchedule bool
	BackupSpec      cnpg.BackupSpec
	// UpgradeBackup is the key of the Backup before an upgrade. Its spec can't change once it exists.
	UpgradeBackup     string
	UpgradeBackupSpec cnpg.BackupSpec
	// Verified is for the ScheduledBackup to remember, and Scratch is set while a backup is being tried.
	Verified *annotation.Verification
	Scratch  *Scratch
	// Trial is set while an edit is being tried, and Restart while it takes effect.
	Trial   *TrialDecision
	Restart *RestartDecision

	// KeepData are kept like Keep, and go on following the deletion policy. Drop goes even if all else stays.
	KeepData, Keep plan.Keys
	Drop           string
}

// Keep returns the decision that changes nothing. No edit drops what holds data or describes it.
func Keep(f *Facts) *Decision {
	d := &Decision{KeepData: plan.Keys{keyCluster, keyRecoveryStore}, Keep: plan.Keys{keyRecord}}
	if keys := f.Workload.Keys; slices.Contains(keys, keyCluster) {
		// A Cluster that is only kept goes on archiving, and stays shut off.
		d.KeepData = append(d.KeepData, keyBackupStore, keyNetworkPolicy)
		d.Keep = append(d.Keep, keys.With(keySchedule)...)
	}
	return d
}

// Decide returns what the database is to be.
func Decide(s Spec, f *Facts, p policy.Policy) (*Decision, error) {
	if err := cmp.Or(refuseTwoSources(s, f), refuseOrphaning(s, f)); err != nil {
		return nil, err
	}
	d := Keep(f)
	d.Down = unavailable(s, f) != nil
	for _, rule := range rules {
		d.Constraints = append(d.Constraints, rule(s, f)...)
	}
	if rollout.Frozen(d.Constraints) != nil {
		if f.deleting() {
			d.Drop, d.KeepData = keyCluster, plan.Keys{keyRecoveryStore}
		} else if f.Duplicated { // It must leave its original's folder at once.
			if c, err := decideCluster(s, f); err == nil && breach(s, f, c, p) == nil {
				d.Cluster, d.Record = c, f.Record
			}
		}
		return d, nil
	}

	ours := !f.External && f.Missing == ""
	switch {
	case f.External && f.Missing == "":
		d.External, d.Alias = f.ID, f.Alias
	case ours && awaitedSource(s, f) == nil:
		var err error
		if d.Cluster, err = decideCluster(s, f); err != nil {
			return nil, err
		}
		d.Breach = breach(s, f, d.Cluster, p)
		d.KeepData, d.Keep = plan.Keys{keyRecoveryStore}, plan.Keys{keyRecord}
		d.BackupStore, d.RecoveryStore = backupStore(s, f), recoveryStore(s, f)
		if err := refuseTwoRegions(d, f); err != nil {
			return nil, err
		}
		d.decideBackups(s, f)
		d.Trial, d.Restart = decideTrial(s, f), decideRestartObjects(f, d.Cluster)
	}
	if secret := s.Secret(); ours || f.External && f.URLField == "" {
		d.Env = []env.Var{env.Force(env.Secret(env.DatabaseURL, secret.Name, secret.Key))}
	}
	if ours {
		d.Secret = s.Secret()
	}
	d.Record, d.KeepData = f.Record, append(d.KeepData, upgradeBackups(f)...)
	return d, refuseDowngrade(f)
}

func (d *Decision) decideBackups(s Spec, f *Facts) {
	if s.Backup == nil {
		return
	}
	// CloudNativePG fails a backup for good that comes before the Cluster is set up for it.
	possible := func() bool {
		awaitsRestart := func(p *cnpg.Pod) bool { return p.AwaitsRestartFor(d.BackupStore) }
		if d.BackupStore != nil && slices.ContainsFunc(f.Pods, awaitsRestart) {
			return false
		}
		return unavailable(s, f) == nil && f.Cluster.Ready() && f.Existing.Matches(cluster(s, d))
	}
	// A first backup from before Coder was set up would fail its verification.
	early := s.verifies() && f.Blank
	d.Archive, d.SuspendSchedule = f.Archive, s.Suspended || !f.scheduled() && (early || !possible())
	d.BackupSpec = backupSpec(s, f.ServerName)
	d.decideVerification(s, f)
	if key := f.nextUpgradeKey(); f.UpgradeBackup != nil || key != "" && possible() {
		d.UpgradeBackup, d.UpgradeBackupSpec = key, ptr.Deref(f.UpgradeBackup, cnpg.Backup{Spec: d.BackupSpec}).Spec
	}
}
