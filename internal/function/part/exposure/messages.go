package exposure

// These are messages of conditions.
const (
	msgServiceTaken = "Service %q is someone else's, so no route leads to it: see the condition ObjectsOwned."
	msgNoAddressYet = "Waiting for the load balancer's address, which the certificate must name."
	msgIssuing      = "Waiting for cert-manager. If this lasts, kubectl describe certificate/%s says why."
	msgNotCovered   = "No certificate in Secret %s covers %s: add that name to it, or change the address."
	msgSecretTaken  = "Secret %q exists and is not ours: remove it, " +
		"or set spec.adoptExisting to true to have it overwritten."
	msgKeyMismatch = "The key in Secret %q doesn't match its certificate: " +
		"store the pair together, with the server's certificate first in a chain."
	msgUnusable = "Secret %q holds no usable certificate: " +
		"put it in tls.crt and its unencrypted key in tls.key, both as PEM."
	msgRouteAwaited = "Waiting for a Gateway to accept HTTPRoute %q. " +
		"If this lasts, check that spec.expose.gateway.parentRefs names one that exists."
	msgRouteRefused = "Gateway %q refuses the route (%s): " +
		"check that a listener matches the host and allows routes from this namespace."
	msgListenersAwaited = "Waiting for a Gateway to serve ListenerSet %q. If this lasts, check that " +
		"spec.expose.gateway.listenerSet names a Gateway and Secrets that exist, and that its controller knows the kind."
	msgListenersRefused = "The Gateway refuses ListenerSet %q (%s): " +
		"check its allowedListeners, and that no other listener has the same host and port."
	msgNoListener       = "No listener serves %s: add one with that hostname to spec.expose.gateway.listenerSet.listeners."
	msgNoIngressAddress = "Ingress %q has no address. Some controllers give none; " +
		"if yours does, check that spec.expose.ingress.className is its class."
	msgNoLoadBalancer = "Waiting for Service %q to get an address. " +
		"If this lasts, check that the cluster has a load balancer controller."
)

// These are warnings, and messages of refusals.
const (
	msgRouteOpen    = "%s %q still routes traffic"
	msgServiceOpen  = "Service %q is still a %s"
	msgRangesOpen   = "Service %q still admits its earlier source ranges"
	msgPortOpen     = "Service %q still serves on port %d"
	msgTwoURLs      = "%s in %s replaces spec.accessURL: remove one of them."
	msgNotAURL      = "must be a URL with a scheme and no line break, such as https://coder.example.com"
	msgExpandingURL = "a reference before the @ could expand to another host: remove it"
	msgPath         = "Coder can't be served under a path: remove it, and give Coder a host of its own"
	msgNotAWildcard = "must start with *: drop any https://, as in *.apps.example.com"
	msgNoHost       = "a route needs a DNS name: set this, or spec.accessURL"
	msgNoPublicURL  = "is false and there is no public URL, so Coder would open a public tunnel: set spec.accessURL"
	msgAdoptedPort  = "Service %q serves on port %d: use that until it has been adopted"
	msgAdoptedType  = "Service %q is a %s, and would lose its public address: " +
		"set that type to keep the address, or ClusterIP to give it up"
	msgPortName      = "must be lower-case letters, digits and -, such as metrics"
	msgPortNameTaken = "the Service uses the name %q already: choose another"
	msgPortTaken     = "the Service has port %d already: choose another"
	msgTargetPort    = "must be a number from 1 to 65535 without quotes, or the name of a port of the pods, such as http"
	msgAppProtocol   = "must be a name such as https or kubernetes.io/ws"
)
