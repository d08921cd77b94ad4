package database

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

// An upgrade of Coder, or to another major version of PostgreSQL, can't be undone. So it waits for a Backup of its own.
// The key of that Backup says which upgrade it is for, and nothing else remembers that.

// nextUpgradeKey returns the key of the backup that is due before an upgrade, or "". PostgreSQL's turn comes after
// Coder's, so that it doesn't stop under a migration.
func (f *Facts) nextUpgradeKey() string {
	if f.Upgrading() {
		return f.upgradeKey(f.Image)
	}
	coderSettled := f.Workload.Serving || f.Workload.Stopped()
	if f.NextPostgres != "" && coderSettled {
		return f.postgresKey()
	}
	return ""
}

// upgradeKey returns the key of the backup for an upgrade to an image of Coder that has yet to start.
func (f *Facts) upgradeKey(image string) string { return f.upgradePrefix() + names.Hash(image) }

// upgradePrefix starts the keys of all backups that were taken since the present image of Coder first started.
func (f *Facts) upgradePrefix() string {
	return fmt.Sprintf("%s%s-%d-", keyUpgradeBackup, f.ID, f.Record.Changes)
}

// postgresKey returns the key of the backup for leaving the major version that the Cluster has.
func (f *Facts) postgresKey() string {
	return fmt.Sprintf("%spostgres-%s-%s", keyUpgradeBackup, f.ID, majorOf(f.Cluster.Spec.ImageName))
}

// keptUpgradeBackups returns the keys of the backups of all upgrades that began. The backup of one that was called off
// goes, so that the next try takes a fresh one.
func keptUpgradeBackups(facts *Facts) plan.Keys {
	notBegun := func(key string) bool {
		if facts.Cluster != nil && key == facts.postgresKey() {
			return facts.NextPostgres == ""
		}
		// A pod template that has been applied may start at any moment, whatever the spec now says.
		applied := key == facts.upgradeKey(facts.Workload.CurrentImage)
		return strings.HasPrefix(key, facts.upgradePrefix()) && !applied
	}
	return slices.DeleteFunc(facts.Workload.Keys.With(keyUpgradeBackup), notBegun)
}

// AwaitedBackup returns why an upgrade of Coder waits for its backup, if it does.
func AwaitedBackup(spec Spec, facts *Facts) *plan.Cause {
	if !facts.Upgrading() || !backsUp(spec, facts) {
		return nil
	}
	return incompleteBackup(spec, facts)
}

// incompleteBackup returns why the backup before the next upgrade can't be relied on yet, or nil if it can.
func incompleteBackup(spec Spec, facts *Facts) *plan.Cause {
	if facts.UpgradeBackup.Completed() {
		return nil
	}
	name := spec.upgradeBackupName(facts.nextUpgradeKey())
	if facts.UpgradeBackup.Failed() {
		return plan.Because(v1alpha1.ReasonBackupFailed, msgUpgradeBackupFailed, name)
	}
	return plan.Because(v1alpha1.ReasonBackingUp, msgUpgradeBackup, name)
}

// heldPostgres returns why the Cluster stays at its major version though the spec asks for a higher one, if it does.
func heldPostgres(spec Spec, facts *Facts) *plan.Cause {
	const confirm = v1alpha1.AnnotationConfirmDatabase
	major := facts.NextPostgres
	code := "postgres" + major

	switch {
	case major == "" || facts.Confirmation == code:
		return nil
	case spec.Backup == nil:
		return plan.Because(v1alpha1.ReasonUpgradeUnconfirmed, msgPostgresUnconfirmed, major, confirm, code)
	case facts.nextUpgradeKey() != facts.postgresKey():
		// Coder is being upgraded or rolled out, and goes first.
		return plan.Because(v1alpha1.ReasonWaiting, msgPostgresWaits, major, confirm, code)
	default:
		return incompleteBackup(spec, facts)
	}
}

var leadingDigits = regexp.MustCompile(`^\d*`)

// majorOf reads PostgreSQL's major version from an image's tag, as CloudNativePG does. It is "" if the tag has none.
func majorOf(image string) string { return leadingDigits.FindString(names.ImageTag(image)) }

// higherMajor returns the major version of the wanted image if that is higher than the current image's, or else "".
func higherMajor(currentImage, wantedImage string) string {
	current := majorOf(currentImage)
	wanted := majorOf(wantedImage)
	if current == "" || semver.Compare("v"+wanted, "v"+current) <= 0 {
		return ""
	}
	return wanted
}
