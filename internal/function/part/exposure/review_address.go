package exposure

import (
	"net"
	"strings"

	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// reviewAddress holds the address that Coder gives out against the one at which it can be reached. A proxy or a CDN in
// front may make up for any difference, so those are only doubts.
func reviewAddress(review *check.Review, spec Spec, settings workload.Settings) {
	access := settings.Or(env.AccessURL, "spec.accessURL", string(spec.AccessURL))
	wildcard := settings.Or(env.WildcardAccessURL, "spec.wildcardAccessURL", string(spec.WildcardAccessURL))
	stated, _ := check.ParseURL(access.Text)
	routeField, route := routeHosts(spec, stated, wildcard.Text)

	routesOtherApps := wildcard.Text != "" && route.WildcardHost != "" &&
		routeWildcard(wildcard.Text) != routeWildcard(string(route.WildcardHost))
	if routesOtherApps {
		review.Doubt(wildcard.Field, "the route serves other names, so workspace apps are out of reach: "+
			"make it agree with %s.wildcardHost", routeField)
	}
	if stated == nil {
		return
	}

	review.Port(access.Field, stated.Port())
	host := strings.ToLower(stated.Hostname())
	isRouted := route.Host == "" || host == string(route.Host) || host == spec.inClusterHost()
	switch {
	case check.IsLoopback(host) && spec.Outward():
		review.Doubt(access.Field, "sends every browser and workspace to its own machine: give the public address")
	case !isRouted:
		review.Doubt(access.Field, "the route doesn't serve its host: make it agree with %s.host", routeField)
	}

	if stated.Scheme != "http" {
		return
	}
	if spec.ingress() != nil && spec.ingress().TLS != nil {
		review.Doubt(access.Field, "is plain HTTP, though the Ingress has a certificate: start it with https://")
	}
	// Browsers take localhost for secure.
	cookie := settings.Get("CODER_SECURE_AUTH_COOKIE")
	if cookie.On() && !check.IsLoopback(host) {
		review.Doubt(cookie.Field, "browsers drop such a cookie at an http:// address, so nobody stays signed in: "+
			"remove it, or serve HTTPS")
	}
}

// reviewListening checks the variables with which the user says how the pods listen.
func reviewListening(review *check.Review, spec Spec, settings workload.Settings) {
	listen := settings.Get("CODER_HTTP_ADDRESS")
	host, _, _ := net.SplitHostPort(listen.Text)
	if check.IsLoopback(host) && !net.ParseIP(host).IsUnspecified() {
		review.Doubt(listen.Field, "neither the Service nor a probe reaches %s: listen on 0.0.0.0", host)
	}

	// With spec.tls, coderplane sets whichever of the two the user doesn't.
	certificate := settings.Get("CODER_TLS_CERT_FILE")
	key := settings.Get("CODER_TLS_KEY_FILE")
	ownTLS := settings.Complete && !spec.servesTLS() && settings.Get("CODER_TLS_ENABLE").On()
	if ownTLS && certificate.Set != key.Set {
		review.Fault("spec.extraEnv", "Coder exits unless it has both CODER_TLS_CERT_FILE and CODER_TLS_KEY_FILE: "+
			"set the other, or use spec.tls")
	}
}
