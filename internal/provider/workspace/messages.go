package workspace

const (
	msgNoUser    = "Coder has no user %q that the token may see: create it, or correct user"
	msgNoVersion = "template %q has no version %q: correct templateVersion"
	msgArchived  = "version %q of template %q is archived: unarchive it, or change templateVersion"
	msgBadTTL    = "ttl %q is not a duration of a minute or more: use one such as 8h, or 0h for no autostop"
	msgNotAnID   = "the annotation crossplane.io/external-name is %.64q: set it to a workspace's ID, or remove it"

	msgUnknownParameters = "version %s of the template has no parameters %q: correct them in parameters"

	msgExternalAuth = "the template requires the external auth providers %q, and Coder makes the workspace once its " +
		"owner has signed in to them: ask the owner to do that under Settings, External Authentication, " +
		"or make the template's coder_external_auth optional"

	msgMoveHeld = "the workspace stays on version %s, since the update to version %s may destroy its data. " +
		"To move it all the same, add approvedVersion: %s. %s"
	msgNoManager = "No Template resource can rehearse the update: none manages the template, " +
		"or several do and this resource's providerConfigRef doesn't single one out."
	msgRehearsing      = "The Template %s/%s is rehearsing the update, and the workspace moves once that has passed."
	msgNotRehearsed    = "The Template can't rehearse the update. "
	msgRehearsalFailed = "The Template's rehearsal of the update has failed. "

	msgNameTaken = "Coder has a workspace %s that this resource didn't make, which is left alone: " +
		"choose another name, or set adoptExisting"
	msgAnother = "the workspace is %s, of template %q, and is left alone, since the spec names another: " +
		"make name, user and template match it, or choose another name and remove the annotation " +
		"crossplane.io/external-name to get a new workspace"
	msgDeleted = "the workspace was deleted in Coder: delete this resource, or remove its annotation " +
		"crossplane.io/external-name to get a new workspace"

	msgBuilding      = "the build to %s the workspace is %s"
	msgNoProvisioner = "no running provisioner can build the workspace, whose job has the tags %s: " +
		"start one with those tags"
	msgBuildFailed = "the workspace fails to %s, which is tried again: correct the template, templateVersion or " +
		"parameters. %s"
	msgLeftFailed = "a build to %s the workspace failed or was cancelled, and is left to its owner: " +
		"build it again in Coder, or change running. %s"
	msgScriptFailed = "a startup script of agent %q failed: read its log in Coder, correct it, and restart the workspace"
	msgStopped      = "%s has stopped the workspace: start it in Coder, add running to enforce, " +
		"or take running out of the spec"
	msgStarted = "%s has started the workspace: stop it in Coder, add running to enforce, " +
		"or take running out of the spec"

	msgNotQuoted = "Coder has the build's log, which may repeat a secret variable of the template"

	msgDeleting     = "the workspace is being deleted: %s"
	msgDeleteFailed = "Terraform fails to delete the workspace, which is tried again: remove what stands in its way, " +
		"or set deletionPolicy to Retain to leave it in Coder. %s"
)
