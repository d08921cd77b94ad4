package reconciler

const (
	msgCreating     = "being created in Coder"
	msgUpdating     = "being updated in Coder"
	msgMayNotCreate = "Coder has no such %s: create it there, or add Create to managementPolicies"
	msgMayNotUpdate = "Coder differs from the spec: change either, or add Update to managementPolicies"
	msgAbandoned    = "gave up deleting after %s; the %s may remain in Coder: %s"
	msgNoMarker     = ". A later %s will need adoptExisting: %s"
	msgDeedNotSaved = "after a restore, this %s may not find its object in Coder again: %s"

	msgDeferred = "the %s remains in Coder for now. ConfigMap %q remembers the deletion, " +
		"which is carried out as soon as it can be: %s"
	msgLedgerTaken = "ConfigMap %q is someone else's, and is needed to remember what this deletion revokes: delete it"
	msgUnsigned    = "an entry is not signed with the key in the provider's Secret " + SigningKeySecret + ", " +
		"and is not carried out: restore that Secret, or take the access away in Coder and delete this ConfigMap"
	msgRevocationFailed = "a call to Coder or Kubernetes failed, and is tried again; the provider's log has the error"
	msgOtherDatabase    = "the %s is in the deployment %s, and Coder at %s runs on another database: " +
		"it is deleted if that deployment answers there again"

	msgConfigKind      = "providerConfigRef.kind is %q: set ProviderConfig or ClusterProviderConfig"
	msgConfigMissing   = "%s %q doesn't exist: create it, or change providerConfigRef"
	msgConfigNamespace = "%s %q doesn't serve namespace %q: add it to spec.namespaces there, or use a ProviderConfig"
	msgConfigInvalid   = "correct %s %q: %s"
	msgNotAToken       = "key %q of Secret %q is not a token: store a token there, and nothing else"
	msgSecretMissing   = "Secret %q doesn't exist: create it, with the key %q"
	msgKeyMissing      = "Secret %q has nothing under the key %q: store the value there"
	msgSecretTaken     = "Secret %q is someone else's, and is left alone: delete it, or choose another name"
	msgSecretInUse     = "writeConnectionSecretToRef names Secret %q, which forProvider names too: choose another name"
	msgNoSecretRef     = "set writeConnectionSecretToRef: Coder shows this secret only once"

	msgTwoReferences   = "set only one of %s, %[1]sRef and %[1]sSelector"
	msgNoReferent      = "%s %q doesn't exist: create it in this namespace, or correct %sRef"
	msgAmbiguous       = "%sSelector matches %d %s resources in this namespace: make it match one"
	msgInactive        = "the kind %s is inactive: activate it, or set %s to a name in Coder"
	msgReferentPending = "%s %q is not in Coder yet: see its conditions"

	msgUnreachable  = "Coder at %s is unreachable: %s. Check that it runs, and that the URL is right"
	msgRateLimited  = "Coder limits the rate of calls; the provider goes on when it allows"
	msgUnauthorized = "Coder refuses the credentials in Secret %q: store a valid token there"
	msgForbidden    = "Coder denies this to the credentials in Secret %q: " +
		"store an owner's token there. Coder says: %s"
	msgNotEntitled    = "Coder is not entitled to %s: add a licence that includes them"
	msgNoAPI          = "this Coder has no API for %s, like the open-source build: run Coder's official image"
	msgNoOrganization = "Coder has no organization %q that the token may see: create it, or name another"
	msgNoTemplate     = "Coder has no template %q that the token may see: create it, or correct template or organization"
	msgConflict       = "the name is taken in Coder: choose another. Coder says: %s"
	msgInvalid        = "Coder refuses this %s: correct the spec or Coder's settings. Coder says: %s"
	msgInUse          = "Coder won't delete this %s while it has workspaces: " +
		"delete them, or take Delete out of managementPolicies to leave it in Coder"
	msgFailed = "a call to Coder or Kubernetes failed, and is tried again; the Synced condition of the %s has the error"
)
