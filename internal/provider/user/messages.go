package user

const (
	msgBadUsername = "Coder can't look up the username %q: choose another"
	msgNotAdmin    = "the token of %q may not manage users: store an owner's"
	msgNoPassword  = "a new account with loginType password needs one: " +
		"set passwordSecretRef or generatedPasswordSecretName"
	msgOtherEmail = "the account %q has the address %s, which Coder can't change: " +
		"set email to that. Its roles and suspension are still managed"
	msgNameTaken = "Coder's user %q has another email address, and is left alone: " +
		"give that address and set adoptExisting, or choose another username"
	msgOtherPerson = "Coder's user %q has another email address: correct email, or leave it out"
	msgNotOurs     = "Coder has a user %q that this resource didn't make, which is left alone: " +
		"choose another username, or set adoptExisting"
	msgInUse = "Coder won't delete user %q while they have workspaces, so the account is suspended and is no owner: " +
		"delete the workspaces, or take Delete out of managementPolicies to leave it so"
	msgConflict = "another account in Coder has the address %s or the username %q, and is left alone: " +
		"give both as that account has them and set adoptExisting, or choose others"
)
