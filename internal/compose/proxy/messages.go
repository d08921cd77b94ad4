package proxy

const (
	msgStoring      = "Waiting for the token to be stored in Secret %q."
	msgNoPrimary    = "give the URL at which the proxy reaches Coder"
	msgReservedName = "Coder keeps the name primary for itself: choose another"
)
