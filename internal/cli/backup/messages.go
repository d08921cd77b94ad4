package backup

// Errors, after which no manifest is printed.
const (
	msgNegativeTimeout = "--timeout is negative: give a time such as 5m, or 0 to wait for ever"
	msgGoBackPromotes  = "--promote is for a restore into a new control plane: leave it out with --go-back"

	// The two messages after this one give its reason.
	msgCannotGoBack   = "cannot take %s back: %w"
	msgExternalGoBack = "its database is your own: restore that with its own tools, and point the spec at the result"
	msgNoUpgrade      = "no backup was taken before an upgrade: name a Backup with --from"

	// The messages after this one give its reason.
	msgCannotBackUp = "cannot back up %s: %w"
	msgExternal     = "its database is your own: back that up with its own tools, such as pg_dump"
	msgNoCluster    = "it has no database yet, or has lost it: coderplane status says why"
	msgNoSchedule   = "it takes no backups: set spec.database.backup, and wait until coderplane status shows the first"
	msgNotSetUp     = "its database is not set up for backups yet: wait until coderplane status shows the first"
	msgSuspended    = "it is suspended: set spec.suspended to false, or name an earlier Backup with --from"
	msgUpgrading    = "it is being upgraded: wait with coderplane status --watch, or name an earlier Backup with --from"
	msgNotServing   = "its Cluster %q is down or restarting: " +
		"wait with coderplane status --watch, or name an earlier Backup with --from"

	msgNoBackup     = "cannot find Backup %q: kubectl get backups.postgresql.cnpg.io -n %s lists those that exist"
	msgOtherCluster = "the Backup %q is of Cluster %q, not of %q: name the control plane that it belongs to"
	msgFailed       = "the Backup %q has failed: %s. Check spec.database.backup and its credentials, and take another"
	msgTimedOut     = "the Backup %q has not ended after %s, and goes on: wait for it with --from %[1]s"
	msgInterrupted  = "the Backup %q goes on: wait for it with --from %[1]s: %w"
	msgStoreGone    = "the Backup %q is in an object store that the spec no longer names: " +
		"describe that in spec.database.recovery.objectStore yourself, with the backupID %s"
)

// Warnings, which are printed on standard error and above the manifest.
const (
	msgSnapshot = "Snapshots go with their namespace, and this manifest works only while the Backup exists.\n" +
		"To survive the loss of the namespace, use spec.database.backup.objectStore."
	msgEarlier = "The database or spec.database.backup has changed since this Backup was taken.\n" +
		"Check that the store in recovery, image and imageName are those of that time."
	msgBeforeUpgrade = "This Backup is from before the last upgrade, when Coder ran %s or an earlier version.\n" +
		"To undo that upgrade, set image and imageName to those of that time."
	msgVersionUnknown = "This Backup doesn't say which Coder wrote it. If Coder was upgraded since, " +
		"set spec.image to the version\nof that time, or the data will be migrated again."
	msgNeedsUnknown = "It may need more Secrets than are named: %v."
)

// Comments above the manifest.
const (
	msgTitle = "Restores the database as it was at the end of Backup %s, at %s.\n" +
		"A restore never overwrites data: apply this where the original is gone, or under another name."
	msgGoBackTitle = "Goes back to Backup %s, which ended at %s.\n" +
		"Coder loses all that has happened since. That stays in Cluster %s until you delete it."
	msgGoBackEdit = "Preview this with coderplane diff and apply it, or set these fields in your own manifest:"
	msgPinned     = "To restore all that has been archived since, remove spec.database.recovery.objectStore.backupID.\n" +
		"You must remove it once this backup has expired under spec.database.backup.retention."
	msgNeeds    = "Create these in its namespace first. No backup holds them, so keep them outside the cluster:"
	msgOperator = ", with an owner's credentials: the data of Secret %s, as it is now"
	msgCopy     = "It starts as a copy, with no provisioner, workspace rights or routes, so it leaves the original's\n" +
		"workspaces alone. Once the original is gone for good, set spec.database.recovery.promote to true."
	msgPromoted = "It starts as a full Coder, which stops and deletes workspaces on their schedules. " +
		"While the original\n" +
		"runs, remove spec.database.recovery.promote to get a copy, with no provisioner, workspace rights or routes."
)
