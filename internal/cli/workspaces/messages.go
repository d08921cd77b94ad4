package workspaces

// These are errors and warnings.
const (
	msgBadTimeout   = "--timeout must be above zero, such as 10m"
	msgStdinTaken   = "with --token-file - there is no standard input left to answer on: name a file, or add --yes"
	msgBadURL       = "--url must be http://HOST or https://HOST, with no credentials"
	msgBadNamespace = "--workspace-namespace %q is not the name of a namespace"
	msgNoAddress    = "%s has no address yet: coderplane status says what it waits for"
	msgNoOperator   = "%s has no operator's token: add spec.bootstrap, or pass an owner's token with --token-file"
	msgNoSecret     = "cannot read the operator's token: %w. Pass an owner's token with --token-file"
	msgNotAToken    = "the token is not one word of text: pass an owner's token with --token-file"
	msgNotAnOwner   = "the token is that of %s, who isn't an owner and so sees only some workspaces: pass an owner's"
	msgNotCoder     = "the server doesn't answer (%s): see whether it runs with coderplane status, " +
		"or pass its address with --url"
	msgRefusesToken = "the server refuses the token: see whether bootstrap is well with coderplane status, " +
		"or pass an owner's token with --token-file"
	msgRepairOfCopy = "this control plane is a copy, and the workspaces that it knows are its original's: " +
		"once the original is gone, set database.recovery.promote, and then repair"
	msgOutOfReach = "workspaces have objects in the namespace %q, which wasn't compared: " +
		"if it is in this cluster, pass it with --workspace-namespace"
	msgShared = "the namespace %q has objects of workspaces that this Coder doesn't know. They are left out, since " +
		"another control plane, provisioner or CoderWorkspaceAccess may run workspaces there too"
	msgMayBeAnothers = "Another Coder may run workspaces in that namespace, and a clone would have this one too. " +
		"If it isn't that Coder's, delete it yourself, and restart the workspace."
	msgNotDeletable = "--delete-volume %s: that is not a volume of which Coder has no record. " +
		"Name one that coderplane workspaces shows as Unowned or Unrecorded, as NAMESPACE/NAME"
	msgNotMissing = "--empty-volume %s: no workspace lacks that volume. " +
		"Name one that coderplane workspaces shows as VolumeMissing, as NAMESPACE/NAME"
)

// These say what is wrong with a workspace.
const (
	msgBuildFailed   = "Its last %s has failed: %s"
	msgLogNotQuoted  = "its log is in Coder, and may repeat a template's secret variable that you can't read"
	msgNoProvisioner = "No running provisioner has the tags of its build"
	msgScriptFailed  = "A startup script of the agent %s has failed or timed out, and its log is in Coder"
	msgNotConnected  = "The agent %s isn't connected"
	msgPodRuns       = "The %s runs, so read its log, and check that it can reach Coder's access URL"
	msgPodsRefused   = "The %s can't make its pod: %s"
	msgUnbound       = "The %s is %s, and not bound to a volume: %s"
	msgNoEvent       = "check its storage class"
	msgPodPending    = "The %s is Pending: %s"
	msgPodEvicted    = "The %s was evicted: %s"
	msgImage         = "The %s can't pull the image %s: %s"
	msgOutOfMemory   = "The container %s of the %s was killed for using too much memory"
	msgContainer     = "The container %s of the %s fails: %s"
)

// These are about a repair.
const (
	msgAdvice     = "Coder's records and the cluster differ. To see the steps of a repair, run: %s"
	msgCopyAdvice = "This control plane is a copy. Restore the volumes that are missing before you promote it, " +
		"and repair the rest afterwards."
	msgAllMatch      = "Coder's records and the cluster match."
	msgAsk           = "Type yes to take these steps:"
	msgDeclined      = "Nothing was changed."
	msgSomeLeft      = "What was left as it is still counts as a mismatch, until you settle it as shown above."
	msgChanged       = "the workspaces have changed since the steps were shown, so nothing was done: run the command again"
	msgOvertaken     = "someone has built the workspace meanwhile: run the command again"
	msgRebuildFailed = "the build has failed, and coderplane workspaces --unwell says why"
	msgTimedOut      = "it was begun, and hasn't ended within --timeout"

	msgKeepVolume    = "To delete it with its data, add --delete-volume %s."
	msgRestoreVolume = "Restore it under that name, delete the workspace, or accept an empty one with --empty-volume %s."
	msgOwnsVolume    = "Kubernetes would delete the %s with it, so remove that volume's owner reference first."
	msgDeleteAgain   = "Its deletion has failed, so delete it again in Coder."
	msgVolumesFirst  = "The workspace isn't built until its volumes are settled."
)
