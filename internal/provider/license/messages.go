package license

const (
	msgExpired       = "the licence in Secret %q has expired: store a new one there"
	msgObservedEnded = "Coder's licence %s has expired: upload a new one"
	msgNotALicense   = "Secret %q doesn't hold a licence: store the JWT that Coder issued there, and nothing else"
	msgRefused       = "Coder refuses the licence in Secret %q: store a valid one there. Coder says: %s"
)
