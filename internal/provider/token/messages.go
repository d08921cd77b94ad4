package token

const (
	msgNoUser    = "Coder has no user %q that the provider may see: create it, or correct user, userRef or userSelector"
	msgSuspended = "user %q is suspended, so Coder refuses their tokens: activate the account, or name another user"
	msgTooLong   = "lifetime is %s, and Coder allows user %q at most %s: lower it, or raise " +
		"CODER_MAX_TOKEN_LIFETIME, which for an owner is CODER_MAX_ADMIN_TOKEN_LIFETIME"
	msgScopes = "Coder refuses the token: correct scopes. Coder says: %s"
)
