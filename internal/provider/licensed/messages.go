package licensed

const (
	msgNotEntitled = "Coder is not entitled to the feature %s: add a licence that includes it, " +
		"which needs Coder's official image"
	msgRival = "%s manages this in Coder already: delete one of the two, " +
		"or give this one managementPolicies: [Observe]"
	msgNoReferent = "%s has the userRef %q, but this namespace has no User of that name: " +
		"create it, or remove the entry. Until then no user is removed, and the rest is applied"
	msgReferentPending = "%s has the userRef %q, but that User is not in Coder yet: see its conditions. " +
		"The rest of the list is applied"
	msgTwice      = "%s names the user %q twice: remove one entry"
	msgSystemUser = "%s names the system user %q, which Coder manages: remove that entry"
	msgNoUsers    = "%s names users that %s lacks: %s. Add them there, or remove those entries. " +
		"The rest of the list is applied"
)
