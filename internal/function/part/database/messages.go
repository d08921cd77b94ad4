package database

// These are messages of conditions.
const (
	msgExternal        = "The database is your own. Its health shows only when a pod starts."
	msgMayNameDatabase = "%s, which may name a database"
	msgHibernates      = "The database hibernates: set spec.suspended to false to resume."
	msgStayDown        = "Waiting for the database: see the condition DatabaseReady."
	msgDeleting        = "Cluster %q is being deleted."
	msgNoPrimary       = "Cluster %q has no ready primary: kubectl describe clusters.postgresql.cnpg.io/%[1]s says why."
	msgRestarting      = "CloudNativePG is restarting Cluster %q to change it."
	msgNoPod           = "Cluster %q has no pod. Most likely a quota or an admission policy refuses it, " +
		"as CloudNativePG's log would show: make room, " +
		"or set spec.database.resources and backup.objectStore.sidecarResources."
	msgTooFewInstances = "Cluster %q has too few ready instances for spec.database.synchronous, so writes wait: " +
		"kubectl describe clusters.postgresql.cnpg.io/%[1]s says why. " +
		"To go on without them, set its dataDurability to preferred."
	msgAwaitingStandbys = "Waiting for the standbys of Cluster %q, before commits do."
	msgStarting         = "Waiting for Cluster %q to start. " +
		"If this lasts, kubectl describe clusters.postgresql.cnpg.io/%[1]s says why."
	msgRestoring = "Waiting for Cluster %q to be restored. " +
		"If this lasts, kubectl logs --selector %s=%[1]s --tail 100 says why."
	msgTaken = "Cluster %q is someone else's: see the condition ObjectsOwned, " +
		"or use it through spec.database.external."
	msgCloneSource = "Waiting for Cluster %q to serve: spec.database.recovery.controlPlaneRef must name " +
		"a running control plane in this namespace with a composed database."
	msgBackupIncomplete = "Waiting for Backup %q to complete. If it has failed, name another in spec.database.recovery."
	msgBackupLost       = "The ObjectStore that holds Backup %q can't be found: " +
		"describe it in spec.database.recovery.objectStore, with the backupID %s."
	msgPostgresUnconfirmed = "The upgrade to PostgreSQL %s can't be undone, and there is no backup: " +
		"set spec.database.backup, or confirm it with the annotation %s=%s."
	msgPostgresWaits = "The upgrade to PostgreSQL %s waits until Coder serves its current spec. " +
		"To have it now and with no backup, set the annotation %s=%s."
	msgVanished = "The Cluster %q that Coder ran on is gone. To go on with a new one, " +
		"which is empty unless spec.database.recovery fills it, set the annotation %s=%s."
	msgChanged = "The spec points to another database than the one Coder runs on, and no data is copied. " +
		"Undo that, or confirm the move with the annotation %s=%s."
	msgVersionUnknown = "It is unknown which Coder last ran on this data, and a later one would migrate it for good. " +
		"Set spec.image to that version. If the database is empty, choose a version, such as %s."
	msgAwaitingApproval = "The upgrade to Coder %s waits for your approval: at an hour that suits, " +
		"set the annotation %s=%[1]s."
	msgNoBackupTaken = " It can't be undone, and coderplane takes no backup of this database, so take one first."
	msgUnconfirmed   = "The upgrade to Coder %s can't be undone, and there is no backup: set spec.database.backup, " +
		"or confirm it with the annotation %s=%[1]s. To call it off, set spec.image to %[3]s."
	msgUnconfirmedExternal = "The upgrade to Coder %s can't be undone, and the database is your own: back it up, " +
		"and then confirm it with the annotation %s=%[1]s. To call it off, set spec.image to %[3]s."

	msgFirstBackup         = "Waiting for the first backup."
	msgBackupFailed        = "The last backup failed: kubectl describe backups.postgresql.cnpg.io/%s says why."
	msgUpgradeBackup       = "Waiting for Backup %q before the upgrade."
	msgUpgradeBackupFailed = "The backup before the upgrade failed: " +
		"kubectl describe backups.postgresql.cnpg.io/%s says why. Delete it to try again."
	msgNotArchiving = "The write-ahead log isn't being archived, and will fill the volume: " +
		"check spec.database.backup.objectStore and its credentials. A store that isn't Amazon's " +
		"may need its region, endpointCASecretRef, or checksums: WhenRequired."
)

// These are messages of the condition DatabaseReady during an edit.
const (
	msgTryingInstance = "Trying the edit of spec.database in Deployment %q, before the database restarts."
	msgTryingStore    = "Trying spec.database.backup.objectStore with Cluster %q, before the database restarts."
	msgTakingEffect   = "Waiting for the edit to take effect in Cluster %q, which may restart. " +
		"If this lasts, kubectl describe clusters.postgresql.cnpg.io/%[1]s says why."

	msgEditHeld    = "The database runs on without the edit, since "
	msgEditCrashes = "PostgreSQL doesn't start with it: %s. " +
		"Correct spec.database.parameters, imageName or resources, or undo the edit."
	msgEditUnstartable = "its container can't be made: %s. " +
		"Correct spec.database.imageName or imagePullSecrets, or undo the edit."
	msgEditHasNoPlace = "its pod can't run beside the present one: %s. " +
		"Make room, correct the resources or the placement in spec.database, or undo the edit."
	msgEditNotArchived = "the log can't be archived: %s. Correct spec.database.backup.objectStore or its credentials, " +
		"or undo the edit. kubectl logs %s-1 --container plugin-barman-cloud has the store's answer."
	msgEditOverdue = "its trial has no result after %d seconds: kubectl describe %s says why. " +
		"Correct that, or undo the edit."
	msgEditRefused = "the API server refuses it or its trial: %s. " +
		"Correct or undo the edit, or have the cluster allow it and set the annotation %s=%s."
	msgEditAnyway = " If the trial is wrong, apply the edit all the same with the annotation %s=%s."
	msgReplacing  = " Pod %q is stuck on earlier settings, and is being replaced. " +
		"If this lasts, delete it: its volume stays."
	msgScratchHasNoPod = "Cluster %q got no pod"
)

// These are messages of the condition DatabaseReady while Coder goes back to a backup.
const (
	msgRevertNoBackup = "Backup %q can't be found: name one that kubectl get backups.postgresql.cnpg.io lists " +
		"in spec.database.revertTo, or remove that field."
	msgRevertIncomplete = "Waiting for Backup %q to complete. If it has failed, name another in spec.database.revertTo."
	msgRevertNoStore    = "The ObjectStore that holds Backup %q can't be found: " +
		"set spec.database.backup.objectStore as it was when that was taken."
	msgReverting = "Restoring Backup %q into Cluster %q, while Coder stays on Cluster %q. " +
		"If this lasts, kubectl describe clusters.postgresql.cnpg.io/%[2]s says why."
	msgRevertFailed = "Coder stays on Cluster %q, since Backup %q can't be restored: %s. " +
		"kubectl logs --selector cnpg.io/cluster=%s --all-containers --tail 20 says more. " +
		"Mend the cause and delete Cluster %[4]q to try again, or undo the edit."
	msgRestorePodFailed = "its pods fail"
	msgRevertIdentity   = " The cloud role that reads the backups must trust the ServiceAccount %q too."
	msgSwitching        = "Backup %q is restored, and Coder is being switched to Cluster %q: " +
		"see the condition WorkloadReady."
)

// These are messages of the condition BackupVerified.
const (
	msgVerifying          = "Restoring Backup %q into Cluster %q, to start Coder on it."
	msgVerificationFailed = "Backup %q %s Then try another, which coderplane backup takes."

	msgNotRestored = "could not be restored: to see why, restore it into a control plane of another name."
	msgOverdue     = "was not served within %d seconds. It may be damaged, or the namespace may lack room " +
		"for two copies of the database. If it is only large, raise spec.database.backup.verifyTimeoutSeconds."
	msgNoData = "was restored, but has no user. " +
		"If nobody had visited /setup when it was taken, do that."
	msgNotServed      = "was restored, but Coder could not serve from it: %s."
	msgScratchRefused = "could not be tried, since the cluster refuses a scratch object: allow it. It says: %.500s."
	msgScratchInvalid = "it is invalid, and the composite's events say why"
	msgScratchTaken   = "could not be tried, since the name %q is someone else's."
)

// These are warnings.
const (
	msgNothingToIsolate = "spec.networkPolicy has no effect on a database of your own: protect that yourself."
	msgNoVersion        = "The tag of %s is not a version, so downgrades can't be refused " +
		"and a restart may upgrade Coder unnoticed: use a tag such as v2.34.18."
	msgNoSpareStandby = "Writes stop whenever an instance restarts, since spec.database.synchronous waits for every " +
		"standby: set spec.database.instances to %d."
	msgKept = "Coder doesn't use Cluster %q, which going back has left. Once you don't need its data, " +
		"run kubectl delete clusters.postgresql.cnpg.io/%[1]s -n %s."
	msgEditUntried = "The database gets an edit that there was no room to try: %s."
	msgCopy        = "This is a copy, with no provisioner, workspace rights or routes: " +
		"set spec.database.recovery.promote to true once the original is gone for good."
)

// These are messages of refusals.
const (
	msgTwoSources = "two database sources: remove either this or the database URL in %s"
	msgOrphaning  = "Cluster %q is being deleted without its volumes: wait until it is gone"
	msgNotASize   = "%.64q is not a size such as 20Gi"
	msgShrinks    = "storage cannot shrink: use %s or more"
	msgHasData    = "Cluster %q has its data already, and a recovery never overwrites: " +
		"remove this, and go back with spec.database.revertTo or restore into a control plane of another name"
	msgRevertElsewhere = "Coder runs on Cluster %q, which this doesn't name: to keep that data, " +
		"remove spec.database.revertTo; to go back from it to Backup %q, set this to %[1]s"
	msgRevertForeign = "Backup %q is of Cluster %q, which isn't this control plane's: " +
		"name one of its own, or restore that one with spec.database.recovery in a new control plane"
	msgRevertMajor = "Backup %q was written by PostgreSQL %s, and no other major version can restore it: " +
		"set this to an image of that version"
	msgOnlyS3     = "is only for a destinationPath that starts with s3://: remove it"
	msgNoGoogleCA = "the backup plugin can't give Google's client an authority: remove it"
	msgTwoRegions = "is %q, but the backup plugin would also use it for the source, which is in %q: " +
		"restore with spec.database.backup.enabled set to false, and remove that once the database serves"
	msgFixedParameter   = "CloudNativePG doesn't let this parameter be set: remove it"
	msgTooManyStandbys  = "waits for %d of %d standbys: set spec.database.instances to %d or more, or lower this"
	msgRecoveryOutdated = "spec.database.recovery: Cluster %q has its data from another source or time, and ignores " +
		"edits: to keep that data, undo the edit or remove this field; to lose it and start over, delete the Cluster"
	msgDowngrade = "spec.image: Coder %s has run on this database, and its migrations can't be undone: " +
		"use that version or a later one, go back to a backup with spec.database.revertTo, " +
		"or set the annotation %s=%s"
	msgMayBeDowngrade = "spec.image: Coder %s may have migrated this database, since nothing is known of its pod: " +
		"check that coderplane's provider runs, and may write Secrets here"
	msgSpent = " anew: it has lapsed, so first remove it with spec.image at the later version"
)
