package group

const (
	msgNameTaken = "Coder has a group %q that this resource didn't make, which is left alone: " +
		"choose another name, or set adoptExisting to take it over"
	msgRenameTaken = "Coder has another group %q: choose another name"
	msgMoved       = "the group is in the organization %q, and Coder can't move it: " +
		"set organization to that, or delete this resource and make another"
	msgEveryone = "the group Everyone has all the organization's members: remove members"
	msgSynced   = "%s, so members is not applied: remove members, and assign them in the identity provider"

	whyMade   = "group sync made this group"
	whyMapped = "group sync maps to this group"
	whyOIDC   = "group sync is on, and sets all the groups of a member who signs in with OIDC"
)
