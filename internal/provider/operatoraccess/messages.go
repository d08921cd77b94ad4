package operatoraccess

const (
	msgBadTimeout = "The annotation %s must be a duration, such as 15m."
	msgNoToken    = "Secret %q has no owner's token that works: store one there, under the key token"
	msgLockedOut  = "the operator has no working token, and Coder has password sign-in disabled: " +
		"enable it for a moment, or supply an owner's token through credentialsSecretRef"
	msgOwnerExists = "Coder has an owner already, and Secret %q has no credentials that work: " +
		"set credentialsSecretRef to a Secret with an owner's token, or email and password"
	msgNoCredentials = "Coder has an owner already, and Secret %q is missing or empty: " +
		"store an owner's token there, or email and password"
	msgRefused = "Coder refuses the credentials in Secret %q, or they aren't an owner's: " +
		"store an owner's token there, or email and password"

	msgMismatches      = "%s Run coderplane workspaces repair -n %s, which shows its steps and asks first."
	msgNotCompared     = "The workspaces can't be compared with the cluster: %s."
	msgOutOfReachStart = "Workspaces have objects in namespaces that can't be compared: "
	msgOutOfReach      = msgOutOfReachStart + "%s. If one is in this cluster, give it a CoderWorkspaceAccess."
	msgCommandSaysWhy  = "Coder or Kubernetes has failed or took too long, and coderplane workspaces shows the error"
)
