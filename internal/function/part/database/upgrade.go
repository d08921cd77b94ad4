package database

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// nextUpgradeKey returns that of the backup which is due before an upgrade, or "". PostgreSQL's turn comes after
// Coder's, so that it doesn't stop under a migration.
func (f *Facts) nextUpgradeKey() string {
	switch {
	case f.Upgrading():
		return f.upgradeKey(f.Image)
	case f.NextPostgres != "" && (f.Workload.Serving || f.Workload.Stopped()):
		return f.postgresKey()
	}
	return ""
}

// upgradeKey returns the key of the backup for an upgrade of Coder that has yet to begin.
func (f *Facts) upgradeKey(image string) string { return f.upgradePrefix() + names.Hash(image) }

func (f *Facts) upgradePrefix() string {
	return fmt.Sprintf("%s%s-%d-", keyUpgradeBackup, f.ID, f.Record.Changes)
}

// postgresKey returns the key of the backup for leaving the major version that the Cluster has.
func (f *Facts) postgresKey() string {
	return fmt.Sprintf("%spostgres-%s-%s", keyUpgradeBackup, f.ID, majorOf(f.Cluster.Spec.ImageName))
}

// upgradeBackups returns the backup of each upgrade that began. That of one that was called off
// goes, so that the next try takes a fresh one.
func upgradeBackups(f *Facts) plan.Keys {
	return slices.DeleteFunc(f.Workload.Keys.With(keyUpgradeBackup), func(key string) bool {
		if f.Cluster != nil && key == f.postgresKey() {
			return f.NextPostgres == ""
		}
		// A template that has been applied may start at any moment, whatever the spec now says.
		return strings.HasPrefix(key, f.upgradePrefix()) && key != f.upgradeKey(f.Workload.CurrentImage)
	})
}

// AwaitedBackup returns why an upgrade of Coder waits for its backup, if it does.
func AwaitedBackup(s Spec, f *Facts) *plan.Cause {
	if !f.Upgrading() || !backsUp(s, f) {
		return nil
	}
	return awaitedBackup(s, f)
}

func awaitedBackup(s Spec, f *Facts) *plan.Cause {
	switch name := s.upgradeBackupName(f.nextUpgradeKey()); {
	case f.UpgradeBackup.Completed():
		return nil
	case f.UpgradeBackup.Failed():
		return plan.Because(v1alpha1.ReasonBackupFailed, msgUpgradeBackupFailed, name)
	default:
		return plan.Because(v1alpha1.ReasonBackingUp, msgUpgradeBackup, name)
	}
}

// heldPostgres returns why the Cluster stays at its major version, if it does. The upgrade can't be undone.
func heldPostgres(s Spec, f *Facts) *plan.Cause {
	const key = v1alpha1.AnnotationConfirmDatabase
	switch code := "postgres" + f.NextPostgres; {
	case f.NextPostgres == "" || f.Confirmation == code:
		return nil
	case s.Backup == nil:
		return plan.Because(v1alpha1.ReasonUpgradeUnconfirmed, msgPostgresUnconfirmed, f.NextPostgres, key, code)
	case f.nextUpgradeKey() != f.postgresKey():
		return plan.Because(v1alpha1.ReasonWaiting, msgPostgresWaits, f.NextPostgres, key, code)
	}
	return awaitedBackup(s, f)
}
