package license

const (
	msgExpired     = "the licence in Secret %q has expired: store a new one there"
	msgNotALicense = "Secret %q doesn't hold a licence: store the JWT that Coder issued there, and nothing else"
	msgRefused     = "Coder refuses the licence in Secret %q: " +
		"it has expired, is for another deployment, or isn't signed by Coder. Store a valid one there"
)
