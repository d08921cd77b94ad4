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
	// Public is the URL from outside the cluster, or nil while none is known.
	Public *url.URL
	// AccessURL is Public, or else the in-cluster URL. Wildcard is the pattern of the hosts of workspace apps.
	AccessURL, Wildcard string
	// Route has the hosts of the Ingress or the HTTPRoute. There is no route without a Host.
	Route v1alpha1.Hosts
	// LoadBalancer is the host name or IP address of the Service's load balancer, if it has one.
	LoadBalancer string
	// Hosts are the public names that the user chose, by the field that gives each. The policy checks them.
	Hosts    map[string]string
	Warnings []string
}

// resolveAddress puts the address together. What the user states comes first, then the route, then the load balancer.
// publishes is false while the Service gets no load balancer.
func resolveAddress(spec Spec, facts *Facts, publishes bool) (Address, error) {
	address := Address{Hosts: map[string]string{}}
	user := facts.Workload.Env
	// While the user may have given a URL that can't be read yet, the pods wait, and the lack of one is not refused.
	settingsKnown := workload.MissingSettings(facts.Workload) == nil

	access := settingOf(user, env.AccessURL, "spec.accessURL", string(spec.AccessURL))
	stated, err := parseAccessURL(access, facts.LastURL)
	if err != nil {
		return Address{}, err
	}
	address.Warnings = accessURLWarnings(spec, user, access, stated)
	if stated != nil && stated.Hostname() != spec.inClusterHost() {
		address.Hosts[access.field] = stated.Hostname()
	}

	wildcard := settingOf(user, env.WildcardAccessURL, "spec.wildcardAccessURL", string(spec.WildcardAccessURL))
	if wildcard.text != "" {
		if !mayBeWildcard(wildcard.text) {
			return Address{}, plan.Invalid(wildcard.field, msgNotAWildcard)
		}
		address.Hosts[wildcard.field] = routeWildcard(wildcard.text)
	}

	routeField, route := routeHosts(spec, stated, wildcard.text)
	if routeField != "" && route.Host == "" && settingsKnown {
		return Address{}, plan.Invalid(routeField+".host", msgNoHost)
	}
	if route.Host != "" {
		address.Hosts[routeField+".host"] = string(route.Host)
		if route.WildcardHost != "" {
			address.Hosts[routeField+".wildcardHost"] = routeWildcard(string(route.WildcardHost))
		}
		address.Warnings = append(address.Warnings, listenerWarnings(spec, route)...)
	}
	address.Route = route
	address.Wildcard = cmp.Or(wildcard.text, string(route.WildcardHost))

	if spec.hasLoadBalancer() && publishes {
		address.LoadBalancer = loadBalancerAddress(facts)
	}
	address.Public = cmp.Or(stated, derivedURL(spec, route, address.LoadBalancer))
	if address.Public != nil {
		address.AccessURL = address.Public.String()
		return address, nil
	}
	// A load balancer may yet bring a public URL.
	if spec.NeedsPublicURL && !spec.hasLoadBalancer() && settingsKnown {
		return Address{}, plan.Invalid("spec.envUseClusterAccessURL", msgNoPublicURL)
	}
	address.AccessURL = spec.URL()
	return address, nil
}

// A setting is a text that Coder gets, and the field of the spec that it comes from.
type setting struct{ field, text string }

// settingOf returns the user's variable if they gave it, since that replaces the field. Otherwise it returns the field.
func settingOf(user env.User, variable, field, text string) setting {
	if value, given := user.Given(variable); given && value.Missing == "" {
		return setting{field: value.Field + ": " + variable, text: value.Text}
	}
	return setting{field: field, text: text}
}

// parseAccessURL returns the URL that the user states, or nil if they state none. last is the one that has been in use.
func parseAccessURL(access setting, last string) (*url.URL, error) {
	if access.text == "" {
		return nil, nil
	}
	parsed, isURL := check.ParseURL(access.text)
	if !isURL {
		return nil, plan.Invalid(access.field, msgNotAURL)
	}
	credentials, _, _ := strings.Cut(access.text, "@")
	if parsed.User != nil && strings.Contains(credentials, "$(") {
		return nil, plan.Invalid(access.field, msgExpandingURL)
	}
	// The URL goes into the status.
	parsed.User = nil

	// A Coder that runs with a path already only gets a warning, so that its other edits still go through.
	inUse := last == access.text || last == parsed.String()
	if hasPath(parsed) && !inUse {
		return nil, plan.Invalid(access.field, msgPath)
	}
	return parsed, nil
}

func hasPath(address *url.URL) bool { return strings.Trim(address.Path, "/") != "" }

func accessURLWarnings(spec Spec, user env.User, access setting, stated *url.URL) []string {
	var warnings []string
	if spec.AccessURL != "" && access.text != string(spec.AccessURL) {
		variable, _ := user.Given(env.AccessURL)
		warnings = append(warnings, fmt.Sprintf(msgTwoURLs, env.AccessURL, variable.Field))
	}
	if stated != nil && hasPath(stated) {
		warnings = append(warnings, access.field+": "+msgPath+".")
	}
	return warnings
}

// mayBeWildcard is false for a text on which Coder would exit. Only the kubelet knows what a $(REFERENCE) comes to.
func mayBeWildcard(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "*") || strings.HasPrefix(text, "$(")
}

// routeHosts returns the field that asks for a route, if any, and the route's hosts. They default to the URL and the
// wildcard that the user states.
func routeHosts(spec Spec, stated *url.URL, wildcard string) (field string, hosts v1alpha1.Hosts) {
	switch {
	case spec.ingress() != nil:
		field = "spec.expose.ingress"
		hosts = spec.ingress().Hosts
	case spec.gateway() != nil:
		field = "spec.expose.gateway"
		hosts = spec.gateway().Hosts
	default:
		return "", v1alpha1.Hosts{}
	}
	statesDNSName := stated != nil && net.ParseIP(stated.Hostname()) == nil
	if hosts.Host == "" && statesDNSName {
		hosts.Host = v1alpha1.Host(strings.ToLower(stated.Hostname()))
	}
	hosts.WildcardHost = cmp.Or(hosts.WildcardHost, v1alpha1.WildcardHost(wildcard))
	return field, hosts
}

// listenerWarnings names each host that no listener serves, if the route has only ours. A Gateway accepts the route all
// the same if it serves the other host.
func listenerWarnings(spec Spec, route v1alpha1.Hosts) []string {
	set := spec.listenerSet()
	if set == nil || len(spec.gateway().ParentRefs) > 0 {
		return nil
	}
	var warnings []string
	for _, host := range hostnames(route.Host, route.WildcardHost) {
		if !slices.ContainsFunc(set.Listeners, func(listener v1alpha1.Listener) bool { return serves(listener, host) }) {
			warnings = append(warnings, fmt.Sprintf(msgNoListener, host))
		}
	}
	return warnings
}

func serves(listener v1alpha1.Listener, host string) bool {
	if domain, isWildcard := strings.CutPrefix(listener.Hostname, "*"); isWildcard {
		return strings.HasSuffix(host, domain)
	}
	return listener.Hostname == "" || listener.Hostname == host
}

// loadBalancerAddress stays with the address in use while that is offered, or none is, since another restarts the pods.
func loadBalancerAddress(facts *Facts) string {
	if len(facts.Offered) == 0 || slices.Contains(facts.Offered, facts.LastAddress) {
		return facts.LastAddress
	}
	return facts.Offered[0]
}

// derivedURL returns the URL of the route, else that of the load balancer, else nil.
func derivedURL(spec Spec, route v1alpha1.Hosts, loadBalancer string) *url.URL {
	plainIngress := spec.ingress() != nil && spec.ingress().TLS == nil
	switch {
	case route.Host != "" && plainIngress:
		return &url.URL{Scheme: "http", Host: string(route.Host)}
	case route.Host != "":
		return &url.URL{Scheme: "https", Host: string(route.Host)}
	case loadBalancer == "":
		return nil
	case spec.servesTLS():
		return baseURL("https", loadBalancer, httpsPort)
	default:
		return baseURL("http", loadBalancer, spec.httpPort())
	}
}

// baseURL leaves out a default port, and brackets an IPv6 address.
func baseURL(scheme, host string, port int32) *url.URL {
	defaultPort := httpPort
	if scheme == "https" {
		defaultPort = httpsPort
	}
	hostPort := net.JoinHostPort(host, strconv.Itoa(int(port)))
	return &url.URL{Scheme: scheme, Host: strings.TrimSuffix(hostPort, ":"+strconv.Itoa(defaultPort))}
}

// routeWildcard widens Coder's pattern to a whole label, which is all that routes and certificates know. For example,
// *-apps.example.com:8443 becomes *.example.com.
func routeWildcard(pattern string) string {
	host, _, _ := strings.Cut(pattern, ":")
	_, domain, _ := strings.Cut(host, ".")
	return "*." + strings.ToLower(domain)
}

// hostnames returns a host and its wildcard, if it has one, as routes and certificates write them.
func hostnames[H, W ~string](host H, wildcard W) []string {
	if wildcard == "" {
		return []string{string(host)}
	}
	return []string{string(host), routeWildcard(string(wildcard))}
}
