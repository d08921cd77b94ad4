package idpsync

const (
	msgTaken = "someone else has set up this sync, in Coder or with the server's flags, and it is left alone: " +
		"set adoptExisting to take it over"
	msgMoved = "this resource has the sync of the organization %q: " +
		"set organization to that, or delete this resource and make another"
	msgNoTargets = "mapping names %s that Coder lacks: %s. Create them, or correct the names. " +
		"Nothing is changed until then"
	msgRegex  = "regexFilter is not a regular expression in Go's syntax: correct it. %s"
	msgLegacy = "any change drops the mapping in CODER_OIDC_GROUP_MAPPING: set mapping to take its place"
)
