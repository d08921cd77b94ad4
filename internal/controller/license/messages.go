package license

const (
	msgExpired     = "the licence in Secret %q has expired: store a new one there"
	msgNotALicense = "Secret %q doesn't hold a licence: store the JWT that Coder issued there, and nothing else"
	msgRefused     = "Coder refuses the licence in Secret %q: store a valid one there. Coder says: %s"
)
