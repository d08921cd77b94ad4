package template

import "github.com/coderplane/coderplane/apis/provider/v1alpha1"

const (
	msgBadName        = "choose another name for the template: %s"
	msgBadDisplayName = "choose another displayName: it %s"
	msgNoConfigMap    = "ConfigMap %q doesn't exist: create it, with a key for each file"
	msgTooLarge       = "the files make an archive of %d bytes, and the limit is %d: " +
		"move large parts into a Terraform module"
	msgTooMany = "there are %d files, and the limit is %d: move some into a Terraform module"
	msgBadPath = "the file name %.300q is not a plain relative path: " +
		"use one such as modules/main.tf, of %d bytes at most"
	msgFileAndDir  = "%q is both a file and a directory: rename one"
	msgNoTerraform = "the files have no Terraform at the top level: add main.tf"

	msgImporting     = "Coder is importing template %q"
	msgImportFailed  = "the import of template %q failed: correct it, or " + tryImportAgain + ". %s"
	msgNoProvisioner = "no running provisioner can import template %q, whose job has the tags %s: " +
		"start one with those tags, or change provisionerTags"
	msgNameTaken = "Coder has a template %q that this resource didn't make, which is left alone: " +
		"choose another name, or set adoptExisting"
	msgOtherOrganization = "the template with the ID in crossplane.io/external-name is in the organization %q, " +
		"and Coder can't move it: name that organization, or remove the annotation"
	msgNotEntitled    = "Coder ignores %s without a licence that includes it: add one, or take that out of the spec"
	msgCannotRestrict = "template %q isn't made yet, since the TemplateACL %s/%s restricts it, and Coder can't do that " +
		"without a licence: add one, or delete that TemplateACL"

	msgNoCredentials    = "Secret %q doesn't exist: create it, with the credentials for the template's source"
	msgSourceDown       = "the template's source can't be read, and the active version stays: %s"
	msgPolicyUnreadable = "the provider may not read the EnvironmentConfig %s, so it refuses git and oci: " +
		"ask the platform team to apply coderplane's RBAC again"
	msgPolicyInvalid   = "the EnvironmentConfig %s can't be understood: ask the platform team to correct it: %s"
	msgForbiddenSource = "the rule templateSources of %s forbids this source: use one from %q"

	msgTesting          = "version %s of template %q is being tested; %s"
	msgRefused          = "version %s of template %q is refused; %s. %s"
	msgActiveStays      = "the active version stays"
	msgUntested         = "the template is untested, and Coder can't hide it from users without a licence"
	msgHidden           = "the template is untested, and hidden from users"
	msgAwaitingApproval = "template %q has a version that awaits approval: " +
		"to make it active, give the whole name: set approvedVersion to %s"
	msgNotRehearsed = "version %s of template %q can't be rehearsed, and may destroy data; %s. " +
		"To make it active all the same, add approvedVersion: %s. %s"

	tryAgain       = "give the Template's annotation " + v1alpha1.AnnotationRetryTest + " a new value to try again"
	tryImportAgain = "give the Template's annotation " + v1alpha1.AnnotationRetryImport + " a new value to try again"
	runAgain       = "run the test again"
	correct        = "correct the template, or " + tryAgain

	msgTesterTaken = "Coder's user %q, who is to own test workspaces, has a role, is suspended or can sign in: " +
		"undo that, or delete the user"
	msgTesterInUse = "Coder's user %q, who is to own test workspaces, can sign in with a password, and is replaced " +
		"once it has no workspace: wait for another template's test to end, or delete that workspace"
	msgParameterRequired = "The parameters %q of version %s have no default, no preset and no option: " +
		"give each a default, or a value as in test: {parameters: {%q: VALUE}}."
	msgMayNotTest = "Coder doesn't let the provider's token make the test workspace or its user: " +
		"use an owner's token, let the organization's members have workspaces, and " + tryAgain + ". Coder says: %s"
	msgBuildRefused = "Coder refuses to build a workspace on version %s: correct test.parameters, or the template. " +
		"Coder says: %s"
	msgNoRehearsal = "A workspace on version %s fails to stop: if the cause lies outside the template, " +
		tryAgain + ". %s"
	msgNoExternalAuth = "The test workspace has no token for the template's coder_external_auth, which may be the cause. "
	msgBlankFailed    = "Coder failed to import version %s, on which the test workspace begins: " + tryAgain + ". %s"
	msgDestroysData   = "An update from version %s destroys %s, which a stopped workspace keeps: " +
		"undo that change, or list what may go, as in test: {allowReplace: %s}."
	msgBuildFailed   = "The workspace fails to %s: " + correct + ". %s"
	msgBuildTimeout  = "The workspace didn't %s within %s: raise test.timeout, " + correct + ". %s"
	msgLogIncomplete = "Coder has kept only part of the build's log, which doesn't show what an update destroys: " +
		"make the template print less, or " + tryAgain + "."
	msgProvisionerLost = "The provisioner died during a build, so Terraform has lost track of what it made: " +
		"delete what is left of workspace %s by hand, and " + tryAgain + "."
	// Stored results are compared with msgDeprecated, in expired. Other words would keep those from expiring.
	msgDeprecated = "The template is deprecated, so Coder builds no new workspace: " +
		"set deprecationMessage to \"\" to have it rehearsed."
	msgNoEvidence   = "Not all events and logs could be read: %s"
	msgSeeCoder     = "Coder has the build's log."
	msgNoAgent      = "The workspace has no agent: give the token of a coder_agent to the resource that runs it."
	msgScriptFailed = "A startup script of agent %q failed: " + correct + "."
	msgAgentTimeout = "After %s, %s: raise test.timeout, " + correct + "."
	msgLogEnds      = " The agent's log ends with:"

	msgNoBuilder = "no running provisioner can build the test workspace %s, whose job has the tags %s: " +
		"start one with those tags"
	msgDeleting     = "the test workspace %s is being deleted"
	msgDeleteFailed = "Terraform fails to delete the test workspace %s, which is tried again: " +
		"remove what stands in its way, or delete it in Coder. %s"

	scratchDescription = "For one run of coderplane template test, which deletes it. Make no workspace of it."
	msgBadArchive      = "the archive can't be read, since %s: let coderplane template test make it"
	msgNoTemplateOfRun = "Coder has no template with the ID %s: wait until its Template is ready, and " + runAgain
	msgRunUnderWay     = "the run is under way"
	msgRunCleansUp     = "the run is removing what it has made: %s"
	msgRunTimeout      = "The run has no result after %s: raise its timeout, or remove what held it up. Its last state: %s"

	msgUpdating        = "stopped workspaces are being updated to version %s"
	msgRehearsing      = "the update from version %s to version %s is being rehearsed"
	msgWorkspacesInUse = "the outdated workspaces run, are dormant or pinned, have failed or were just used: " +
		"each that isn't pinned is updated once it has been stopped for two minutes"
	msgHeld             = "workspaces on version %s, such as %s, stay there. %s"
	msgOwnersMustUpdate = "The new parameters %q have no default: their owners must update them, and choose values."
	msgHalted           = "the rollout is halted, since workspace %s failed to stop on the active version: " +
		"build or delete that workspace, or correct the template. %s"
	msgUpdateRefused = "the rollout is halted, since Coder refuses to update workspace %s: " +
		"update or delete that workspace, or " + tryAgain + ". Coder says: %s"
)
