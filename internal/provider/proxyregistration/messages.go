package proxyregistration

const (
	msgRename    = "cannot rename the proxy, since Coder has another called %q: choose another name"
	msgNameTaken = "Coder has a proxy %q that this resource didn't register, which is left alone: " +
		"choose another name, or set adoptExisting"
	msgTokenLost = "Secret %q has no token that Coder accepts, and regenerateToken is OnRequest: " +
		"give the annotation %s a new value, which cuts off the proxy that has the old token"
)
