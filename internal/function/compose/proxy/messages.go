package proxy

const (
	msgStoring      = "Waiting for the token to be stored in Secret %q."
	msgUnregistered = "Waiting for Coder to find the proxy healthy. If this lasts, the pods' log says why."
	msgUnhealthy    = "Coder finds the proxy %s: check that Coder can reach it at status.accessURL. " +
		"Coder's list of workspace proxies has the error."
	msgNoPublicURL = "The proxy has no public URL, so nobody outside the cluster can use it: " +
		"set spec.accessURL or spec.expose."
	msgNoPrimary  = "give the URL at which the proxy reaches Coder"
	msgNoCoderURL = "give the URL of Coder"
	msgURLHasPath = "Coder can't be served under a path: remove the path"
)
