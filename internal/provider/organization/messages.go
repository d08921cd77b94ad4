package organization

const (
	msgNameTaken = "Coder has an organization %q that this resource didn't make, which is left alone: " +
		"choose another name, or set adoptExisting to take it over"
	msgRenameTaken   = "Coder has another organization %q: choose another name"
	msgMembersSynced = "organization sync writes the members of organizations, so members is not applied: " +
		"remove members, or turn that sync off"
	msgRolesSynced = "role sync writes the roles in this organization, so those in members are not applied: " +
		"remove roles from each entry, or turn that sync off"
	msgOwnRoles = "Coder lets no one change their own roles, and %q is the provider's user: " +
		"remove roles from that entry of members"
	msgInUse = "the organization has %s, and is not deleted: " +
		"remove that in Coder, or take Delete out of managementPolicies to leave the organization there"
)
