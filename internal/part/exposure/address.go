package exposure

import (
	"cmp"
	"net"
	"net/url"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/plan"
)

// resolveAddress finds the public URL and the wildcard, and the hosts of the route.
func (e *Exposure) resolveAddress() error {
	e.Status.URL = baseURL("http", e.inClusterHost(), e.httpPort()).String()

	stated, err := e.statedURL()
	if err != nil {
		return err
	}
	e.wildcard = e.statedWildcard()
	if err := e.resolveRoute(stated); err != nil {
		return err
	}
	e.public = cmp.Or(stated, e.routeURL(), e.loadBalancerURL())
	e.wildcard = cmp.Or(e.wildcard, string(e.route.WildcardHost))

	e.Status.AccessURL = e.Status.URL
	if e.public != nil {
		e.Status.AccessURL = e.public.String()
	} else if e.options.NeedsPublicURL && e.service.Type != corev1.ServiceTypeLoadBalancer && !e.unsure() {
		return plan.Invalid("spec.envUseClusterAccessURL", "is false and there is no public URL, so Coder would open a public tunnel: set spec.accessURL")
	}

	// An empty variable must not win, since Coder would open a public tunnel.
	if _, given := e.w.Env.Given(env.AccessURL); !given {
		e.w.Env.Force(env.Text(env.AccessURL, e.Status.AccessURL))
	}
	e.w.Env.Default(env.WildcardAccessURL, e.wildcard)
	return nil
}

// unsure reports whether the user may have given a URL that can't be read yet. The pods then wait.
func (e *Exposure) unsure() bool {
	_, blind := e.w.Blind()
	return blind
}

func (e *Exposure) statedURL() (*url.URL, error) {
	field, text := "spec.accessURL", string(e.spec.AccessURL)
	if v, given := e.w.Env.Given(env.AccessURL); given && v.Missing == "" {
		if text != "" && text != v.Text {
			e.w.Warn("%s in %s replaces spec.accessURL: remove one of them.", env.AccessURL, v.Field)
		}
		field, text = v.Field+": "+env.AccessURL, v.Text
	}
	if text == "" {
		return nil, nil
	}
	u, ok := check.ParseURL(text)
	if !ok {
		return nil, plan.Invalid(field, "must be a URL with a scheme and no line break, such as https://coder.example.com")
	}
	if credentials, _, _ := strings.Cut(text, "@"); u.User != nil && strings.Contains(credentials, "$(") {
		return nil, plan.Invalid(field, "a reference before the @ could expand to another host: remove it")
	}
	u.User = nil // The URL goes into the status.
	if u.Hostname() != e.inClusterHost() {
		e.Hosts[field] = u.Hostname()
	}
	return u, nil
}

func (e *Exposure) statedWildcard() string {
	field, text := "spec.wildcardAccessURL", string(e.spec.WildcardAccessURL)
	if v, given := e.w.Env.Given(env.WildcardAccessURL); given && v.Missing == "" {
		field, text = v.Field+": "+env.WildcardAccessURL, v.Text
	}
	if text != "" {
		e.Hosts[field] = routeWildcard(text)
	}
	return text
}

func (e *Exposure) resolveRoute(stated *url.URL) error {
	var field string
	switch {
	case e.ingress() != nil:
		field, e.route = "spec.expose.ingress", e.ingress().Hosts
	case e.gateway() != nil:
		field, e.route = "spec.expose.gateway", e.gateway().Hosts
	default:
		return nil
	}

	if e.route.Host == "" && stated != nil && net.ParseIP(stated.Hostname()) == nil {
		e.route.Host = v1alpha1.Host(strings.ToLower(stated.Hostname()))
	}
	e.route.WildcardHost = cmp.Or(e.route.WildcardHost, v1alpha1.WildcardHost(e.wildcard))
	if e.route.Host == "" {
		if e.unsure() {
			return nil
		}
		return plan.Invalid(field+".host", "a route needs a DNS name: set this, or spec.accessURL")
	}

	e.Hosts[field+".host"] = string(e.route.Host)
	if e.route.WildcardHost != "" {
		e.Hosts[field+".wildcardHost"] = routeWildcard(string(e.route.WildcardHost))
	}
	return nil
}

func (e *Exposure) routeURL() *url.URL {
	switch {
	case e.route.Host == "":
		return nil
	case e.ingress() != nil && e.ingress().TLS == nil:
		return &url.URL{Scheme: "http", Host: string(e.route.Host)}
	}
	return &url.URL{Scheme: "https", Host: string(e.route.Host)}
}

func (e *Exposure) loadBalancerURL() *url.URL {
	switch address := e.loadBalancerAddress(); {
	case address == "":
		return nil
	case e.servesTLS():
		return baseURL("https", address, httpsPort)
	default:
		return baseURL("http", address, e.httpPort())
	}
}

func (e *Exposure) inClusterHost() string {
	return e.name + "." + e.w.Namespace + ".svc." + e.options.ClusterDomain
}

// baseURL leaves out a default port, and brackets an IPv6 address.
func baseURL(scheme, host string, port int32) *url.URL {
	u := &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, strconv.Itoa(int(port)))}
	if scheme == "http" && port == httpPort || scheme == "https" && port == httpsPort {
		u.Host = u.Host[:strings.LastIndexByte(u.Host, ':')]
	}
	return u
}

// routeWildcard widens Coder's pattern to a whole label, which is all that routes and certificates
// know: *-apps.example.com:8443 becomes *.example.com.
func routeWildcard(pattern string) string {
	host, _, _ := strings.Cut(pattern, ":")
	_, domain, _ := strings.Cut(host, ".")
	return "*." + strings.ToLower(domain)
}

// hostnames returns a host and its wildcard as routes and certificates write them.
func hostnames[H, W ~string](host H, wildcard W) []string {
	if wildcard == "" {
		return []string{string(host)}
	}
	return []string{string(host), routeWildcard(string(wildcard))}
}
