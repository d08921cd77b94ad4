package exposure

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// An Address is where people reach a workload.
type Address struct {
	// Public is nil while only the in-cluster URL is known. AccessURL then is that.
	Public              *url.URL
	AccessURL, Wildcard string
	// Route has the hosts of the Ingress or the HTTPRoute. There is none without a Host.
	Route        v1alpha1.Hosts
	LoadBalancer string
	// Hosts are the public names that the user chose, by the field that gives each.
	Hosts    map[string]string
	Warnings []string
}

func resolveAddress(s Spec, f *Facts, open bool) (Address, error) {
	a := Address{Hosts: map[string]string{}}
	// While the user may have given a URL that can't be read yet the pods wait, and nothing is refused.
	user, sure := f.Workload.Env, workload.MissingSettings(f.Workload) == nil
	if err := a.readURL(s, user, f.LastURL); err != nil {
		return a, err
	}
	field, wildcard := setting(user, env.WildcardAccessURL, "spec.wildcardAccessURL", string(s.WildcardAccessURL))
	if a.Wildcard = wildcard; wildcard != "" {
		// Coder would exit. Only the kubelet knows what a reference comes to.
		if !strings.HasPrefix(strings.TrimSpace(wildcard), "*") && !strings.HasPrefix(wildcard, "$(") {
			return a, plan.Invalid(field, msgNotAWildcard)
		}
		a.Hosts[field] = routeWildcard(wildcard)
	}
	if field := a.readRoute(s); field != "" && a.Route.Host == "" && sure {
		return a, plan.Invalid(field+".host", msgNoHost)
	}
	if s.balanced() && open {
		// The address in use stays while it is offered, or none is.
		if a.LoadBalancer = f.LastAddress; len(f.Offered) > 0 && !slices.Contains(f.Offered, f.LastAddress) {
			a.LoadBalancer = f.Offered[0]
		}
	}

	a.Public, a.Wildcard = cmp.Or(a.Public, a.derivedURL(s)), cmp.Or(a.Wildcard, string(a.Route.WildcardHost))
	if a.AccessURL = s.URL(); a.Public != nil {
		a.AccessURL = a.Public.String()
	} else if s.NeedsPublicURL && !s.balanced() && sure {
		return a, plan.Invalid("spec.envUseClusterAccessURL", msgNoPublicURL)
	}
	return a, nil
}

// setting returns the user's variable in place of a field, if they gave it, and where it is from.
func setting(user env.User, variable, field, value string) (from, text string) {
	if v, given := user.Given(variable); given && v.Missing == "" {
		return v.Field + ": " + variable, v.Text
	}
	return field, value
}

func (a *Address) readURL(s Spec, user env.User, last string) error {
	field, text := setting(user, env.AccessURL, "spec.accessURL", string(s.AccessURL))
	if v, _ := user.Given(env.AccessURL); s.AccessURL != "" && text != string(s.AccessURL) {
		a.Warnings = []string{fmt.Sprintf(msgTwoURLs, env.AccessURL, v.Field)}
	}
	if text == "" {
		return nil
	}
	u, ok := check.ParseURL(text)
	if !ok {
		return plan.Invalid(field, msgNotAURL)
	}
	if credentials, _, _ := strings.Cut(text, "@"); u.User != nil && strings.Contains(credentials, "$(") {
		return plan.Invalid(field, msgExpandingURL)
	}
	u.User = nil // The URL goes into the status.
	if strings.Trim(u.Path, "/") != "" {
		if last != text && last != u.String() {
			return plan.Invalid(field, msgPath)
		}
		a.Warnings = append(a.Warnings, field+": "+msgPath+".")
	}
	if a.Public = u; u.Hostname() != s.inClusterHost() {
		a.Hosts[field] = u.Hostname()
	}
	return nil
}

// readRoute returns the field that asks for a route, if any. Its hosts default to those that the user stated.
func (a *Address) readRoute(s Spec) (field string) {
	switch {
	case s.ingress() != nil:
		field, a.Route = "spec.expose.ingress", s.ingress().Hosts
	case s.gateway() != nil:
		field, a.Route = "spec.expose.gateway", s.gateway().Hosts
	default:
		return ""
	}
	if a.Route.Host == "" && a.Public != nil && net.ParseIP(a.Public.Hostname()) == nil {
		a.Route.Host = v1alpha1.Host(strings.ToLower(a.Public.Hostname()))
	}
	a.Route.WildcardHost = cmp.Or(a.Route.WildcardHost, v1alpha1.WildcardHost(a.Wildcard))
	if a.Route.Host != "" {
		for i, host := range hostnames(a.Route.Host, a.Route.WildcardHost) {
			a.Hosts[field+[]string{".host", ".wildcardHost"}[i]] = host
			if unheard(s, host) {
				a.Warnings = append(a.Warnings, fmt.Sprintf(msgNoListener, host))
			}
		}
	}
	return field
}

// unheard reports whether the route has only our listeners, and none for a host. A Gateway accepts it all the same if
// it serves the other host.
func unheard(s Spec, host string) bool {
	hears := func(l v1alpha1.Listener) bool {
		domain, wildcard := strings.CutPrefix(l.Hostname, "*")
		return l.Hostname == "" || l.Hostname == host || wildcard && strings.HasSuffix(host, domain)
	}
	set := s.listenerSet()
	return set != nil && len(s.gateway().ParentRefs) == 0 && !slices.ContainsFunc(set.Listeners, hears)
}

// derivedURL returns that of the route, else of the load balancer, else nil.
func (a *Address) derivedURL(s Spec) *url.URL {
	switch {
	case a.Route.Host != "" && s.ingress() != nil && s.ingress().TLS == nil:
		return &url.URL{Scheme: "http", Host: string(a.Route.Host)}
	case a.Route.Host != "":
		return &url.URL{Scheme: "https", Host: string(a.Route.Host)}
	case a.LoadBalancer == "":
		return nil
	case s.servesTLS():
		return baseURL("https", a.LoadBalancer, httpsPort)
	}
	return baseURL("http", a.LoadBalancer, s.httpPort())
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
