package consequence

// A message that starts with a space is a sentence to add to another.

// Of readiness.
const (
	msgConfirm    = "Needs a confirmation. %s"
	msgMadeUpCode = " The annotation's real value depends on the cluster: compare with that to get it."
	msgNotReady   = "Leaves it not Ready. %s"
	msgWarns      = "Gets a warning. %s"
)

// Of pods.
const (
	msgUpgrades   = "Upgrades %s from %s to %s."
	msgDowngrades = "Downgrades %s from %s to %s."
	msgRehearses  = " That is rehearsed while the old version serves."
	msgBacksUp    = " The database is backed up first."
	msgNoBackup   = " No backup is taken, and a migration of the database can't be undone."

	msgRolls             = "Restarts %s. Each old pod serves until a new one is ready."
	msgRecreates         = "Restarts %s. The old pods stop before a new one starts, so it is down for a moment."
	msgBecauseOfVersion  = " Two versions can't share a database."
	msgBecauseOfDatabase = " The new pods run on another database."
	msgBecauseOfStrategy = " The strategy Recreate asks for that."
	msgForSecret         = " The content of a Secret or ConfigMap that it reads has changed."
	msgUnlessUndone      = " If this only undoes the edit that is rolling out, the pod that serves stays."

	msgStops      = "Stops %s."
	msgStarts     = "Starts %s."
	msgAutoscaled = "Scales %s from %d pods to 1, and leaves the number to an autoscaler from then on."
)

// Of the database.
const (
	msgRestartsDatabase     = "Restarts the database. Coder answers with errors while it has no primary."
	msgRestartsOnlyInstance = "Restarts the database's only instance. Coder answers with errors until it is back."
	msgMayRestart           = "May restart the database: an extension is loaded only at its start."

	msgOnlyNewPods    = "The database's pods stay, and get the new priority class or cloud identity only once replaced."
	msgFewerInstances = "Deletes %d of the database's %d instances, with their volumes."
	msgNotRetained    = "From now on %s %q is deleted with this manifest, and all of Coder's data with it."
)

// Of going back to a backup.
const (
	msgReverts        = "Goes back to Backup %q, which ended at %s, %s ago."
	msgRevertsUndated = "Goes back to Backup %q."
	msgRevertLoses    = " Coder loses all that has happened since: new users, workspaces, builds, template versions and " +
		"audit records. Access that was revoked since works again. A workspace that was made since keeps running " +
		"unknown to Coder, until you delete its resources."
	msgMadeUpBackup = " Only the cluster has the Backup: compare with that to see its age."
	msgRevertKeeps  = "Keeps the present data in Cluster %q until you delete it. " +
		"Coder stays on that until the backup is restored into Cluster %q."
)

// Of templates.
const (
	msgNewVersion    = "Makes a new version of the template %q, if its content differs."
	msgUntested      = " It goes live untested."
	msgTested        = " It is tested first, and goes live if it passes."
	msgHeld          = " It goes live untested, once approvedVersion names it."
	msgTestedAndHeld = " It is tested first, and goes live once approvedVersion names it."
	msgRehearsed     = " If the template has workspaces, an update is rehearsed first, and the version goes live if " +
		"that destroys no data. One that can't be rehearsed waits until you add approvedVersion: NAME. " +
		"To do without rehearsals, add skipRehearsal: true."
	msgRehearsedAndHeld = " If the template has workspaces, an update is rehearsed first. " +
		"It goes live once approvedVersion names it."

	msgApproves        = "Lets version %s of the template %q go live, if that is the whole name of its candidate."
	msgApprovesAll     = "Lets any version of the template %q that awaits approval go live."
	msgStopsTesting    = "Stops testing the template %q, so nothing checks its agents. To keep that, write test: {}."
	msgStopsRehearsing = "Stops rehearsing updates of the template %q, so a new version may destroy people's volumes."
	msgMoves           = "Moves the stopped workspaces of the template %q to its active version, " +
		"and others once they stop."
)

// Of access.
const (
	msgMakesOwner  = "Makes %q an owner of Coder."
	msgDemotes     = "Takes the owner role from %q, who keeps their account and workspaces, and can still sign in."
	msgStaysOwner  = "Leaves %q an owner in Coder's database. To demote them, first remove them from adminUsers."
	msgTakesRights = "Takes away %s in the namespace %q. " +
		"Templates that need them can no longer start, stop or delete their workspaces there."
)

// Of objects. Each takes a kind and a name.
const (
	msgCreates     = "Creates %s %q."
	msgAdopts      = "Takes over %s %q."
	msgDeletes     = "Deletes %s %q."
	msgDeletesData = "Deletes %s %q, with all of Coder's data."
	msgKeeps       = "Leaves %s %q in place, for a composite of this name to take back."
)
