package controlplane

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// These are messages of conditions.
const (
	msgSuspended   = "Coder is suspended: set spec.suspended to false to resume."
	msgEarlierPods = "Waiting for earlier pods to finish their builds and end."
	msgNotStarted  = "Waiting for Coder to start: see the condition WorkloadReady."
	msgRehearsed   = " On a copy of the data the migration took %s: " +
		"expect Coder to be down for that long, and for a restart."
	msgRehearsedEmpty = " The new version has served on an empty database, " +
		"which doesn't tell how long it will migrate."
	msgStoppingOld        = "The old pods finish their builds and stop; then %s starts. WorkloadReady says if it can't."
	msgMigrating          = "Waiting for %s to migrate the database and serve. Don't stop it."
	msgNoHighAvailability = "The licence lacks high availability: set spec.licenseSecretRef, or spec.replicas to 1."
	msgLicenseError       = "Correct the licence in spec.licenseSecretRef, or use less of it. Coder says: %.1000s"
	msgNoRoleManagement   = "spec.bootstrap.adminGroups has no effect without a licence for user role management: " +
		"set spec.licenseSecretRef, or use adminUsers."
)

// These messages are about who gets in.
const (
	msgClosed              = "Coder isn't reachable from outside until it has an owner"
	msgBootstrapMakesOwner = msgClosed + ": see the condition Initialized."
	msgNoOwner             = msgClosed + ", since the first visitor would become one. Add spec.bootstrap.adminUsers, " +
		"or run kubectl -n %s port-forward deployment/%s 8080:http and visit http://localhost:8080/setup. " +
		"To publish it as it is, set spec.publishWithoutOwner to true."
	msgOwnerUnknown = msgClosed + ", and the provider can't ask it about one. Let the provider reach it, " +
		"or set spec.publishWithoutOwner to true. The provider says: %.1000s"
	msgOwnerUnchecked = "Coder is reachable from outside, and the provider can't ask it whether it has an owner: %.1000s"
	msgStillOwner     = "%q is still an owner"

	msgSignupsUnrestricted = "Anyone can have an account at this OIDC issuer, so sign-ups are off until you say who " +
		"may make one. Set spec.oidc.emailDomains, which doesn't count while ignoreEmailVerified is true, or " +
		envAllowedGroups + " together with spec.oidc.groupField. Or set spec.oidc.allowSignups: " +
		"false keeps them off, and true lets the world in."
	msgSignupsStillOpen = " Until the pods have been replaced they may still be open: see the condition WorkloadReady."
	msgAsVariables      = " Since you have no spec.oidc, set %s where you set the issuer."
	msgEmailUnverified  = "This version of Coder refuses a sign-in without the claim email_verified, " +
		"which Microsoft Entra ID doesn't send. Set spec.oidc.ignoreEmailVerified to true if you trust " +
		"your tenant's addresses, or to false if you have added that claim."
)

// operatorMessages replace the provider's for the OperatorAccess, by its reason.
var operatorMessages = map[v1alpha1.Reason]string{
	provider.ReasonOwnerExists: "Coder has an owner already: " +
		"name a Secret with an owner's token, or email and password, in spec.bootstrap.operatorSecretRef.",
	provider.ReasonLockedOut: "The operator's token no longer works, and password sign-in is off: set the annotation " +
		v1alpha1.AnnotationAllowPasswordAuth +
		"=true until this clears, or give an owner's token in spec.bootstrap.operatorSecretRef.",
}

// These are warnings, and messages of refusals.
const (
	msgReplicas    = "More than one replica needs a licence with high availability: add one, or set spec.replicas to 1."
	msgNoAdmin     = "bootstrap names no administrator, so only automation is an owner: add spec.bootstrap.adminUsers."
	msgNoBackup    = "The database has no backup: set spec.database.backup."
	msgPasswordsOn = "Password sign-in is on: remove the annotation " + v1alpha1.AnnotationAllowPasswordAuth +
		" once the operator has access again."
	msgPasswordsNeeded = "Password sign-in stays on until bootstrap has completed %s: see the condition Initialized."
	msgNoGitHub        = "An administrator with loginType github can't sign in: set " + envGitHubClient +
		", its secret and the allowed organizations in spec.extraEnv, or choose another loginType."
	msgNoOIDC      = "An administrator with loginType oidc can't sign in: set spec.oidc, or choose another loginType."
	msgRoleMapping = "Your " + envRoleMapping + " lets a group named owner, user-admin, template-admin or auditor " +
		"give that role: map each of those names, to [] if it should give none."
	msgRedirect = "CODER_REDIRECT_TO_ACCESS_URL turns away the provider, which calls Coder inside the cluster: " +
		"redirect at the Ingress instead."
	msgSourceDown         = "The source of %s can't be read: %.1000s"
	msgRolloutHeld        = "The rollout of %s has stopped: %.1000s"
	msgRequiredParameters = "Version %s of %s asks whoever updates a workspace for %s: " +
		"give each a default to spare them that."
	msgOtherService   = "%s describes another service under %s*: number those variables from %d on"
	msgGroupsNeedOIDC = "groups come from single sign-on: set spec.oidc, or remove this"
)
