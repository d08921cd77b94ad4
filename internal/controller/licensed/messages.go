package licensed

const (
	msgNotEntitled = "Coder is not entitled to the feature %s: add a licence that includes it, " +
		"which needs Coder's official image"
	msgRival = "%s manages this in Coder already: delete one of the two, " +
		"or give this one managementPolicies: [Observe]"
	msgNoReferent = "%s has the userRef %q, but no User of that name in this namespace is in Coder: " +
		"see its conditions, or correct the name"
	msgTwice      = "%s names the user %q twice: remove one entry"
	msgSystemUser = "%s names the system user %q, which Coder manages: remove that entry"
	msgNoUsers    = "%s names users that %s lacks: %s. Add them there, or remove those entries. " +
		"The rest of the list is applied"
)
