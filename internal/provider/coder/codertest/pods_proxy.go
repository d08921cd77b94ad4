package codertest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A ProxyReplica is what one pod of a proxy has said of itself when it last registered.
type ProxyReplica struct {
	ID               uuid.UUID `json:"replica_id"`
	Hostname         string    `json:"hostname"`
	AccessURL        string    `json:"access_url"`
	WildcardHostname string    `json:"wildcard_hostname"`
	DERPEnabled      bool      `json:"derp_enabled"`
	DERPOnly         bool      `json:"derp_only"`
	RelayAddress     string    `json:"replica_relay_address"`
	// Error says why the pod can't reach the proxy's other pods.
	Error string `json:"replica_error"`

	// Proxy is the name of the proxy whose token it used.
	Proxy string `json:"-"`
	// Meshed counts its registrations in a row that were answered with other pods to reach. A pod tries them
	// after each answer, and tells the result in Error the next time.
	Meshed int `json:"-"`
}

type registeredReplica struct {
	MeshKey  string             `json:"derp_mesh_key"`
	RegionID int32              `json:"derp_region_id"`
	Siblings []codersdk.Replica `json:"sibling_replicas"`
}

// ProxyReplicas lists the pods that have registered for a proxy and not deregistered, by their host names.
func (p *Pods) ProxyReplicas(name string) []ProxyReplica {
	p.mu.Lock()
	defer p.mu.Unlock()
	var replicas []ProxyReplica
	for _, replica := range p.replicas {
		if replica.Proxy == name {
			replicas = append(replicas, replica)
		}
	}
	slices.SortFunc(replicas, func(a, b ProxyReplica) int { return strings.Compare(a.Hostname, b.Hostname) })
	return replicas
}

// ProxyReport returns what the last check of a proxy's health has found, and false if there has been none.
func (p *Pods) ProxyReport(name string) (codersdk.ProxyHealthReport, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	report, checked := p.reports[name]
	return report, checked
}

// asProxy hands next the name of the proxy whose token a request has, or answers 401.
func (p *Pods) asProxy(next func(w http.ResponseWriter, r *http.Request, name string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get(coder.ProxyTokenHeader)
		for _, name := range p.ProxyNames() {
			if token != "" && token == p.ProxyToken(name) {
				next(w, r, name)
				return
			}
		}
		message(http.StatusUnauthorized, "Invalid external proxy token").send(w)
	}
}

func (p *Pods) registerReplica(w http.ResponseWriter, r *http.Request, name string) {
	replica := ProxyReplica{Proxy: name}
	if err := json.NewDecoder(r.Body).Decode(&replica); err != nil {
		badRequest("Request body must be valid JSON.", err.Error()).send(w)
		return
	}
	if problem := replica.problem(); problem != "" {
		badRequest("The registration is invalid.", problem).send(w)
		return
	}

	// A proxy exits if the key or the region ever changes.
	answer := registeredReplica{MeshKey: strings.Repeat("0123456789abcdef", 4), RegionID: 10001}
	for _, other := range p.ProxyReplicas(name) {
		if other.ID != replica.ID {
			sibling := codersdk.Replica{ID: other.ID, Hostname: other.Hostname, RelayAddress: other.RelayAddress}
			answer.Siblings = append(answer.Siblings, sibling)
		}
	}

	p.mu.Lock()
	if len(answer.Siblings) > 0 {
		replica.Meshed = p.replicas[replica.ID].Meshed + 1
	}
	p.replicas[replica.ID] = replica
	p.mu.Unlock()
	created(answer).send(w)

	// Coder, too, checks after each registration, which a pod repeats every five seconds.
	go p.checkHealth(context.WithoutCancel(r.Context()), replica)
}

// problem says why Coder would refuse a registration, or returns "".
func (r ProxyReplica) problem() string {
	address, err := url.Parse(r.AccessURL)
	switch {
	case err != nil:
		return err.Error()
	case address.Scheme != "http" && address.Scheme != "https":
		return "the access URL is neither HTTP nor HTTPS"
	case address.Path != "" && address.Path != "/":
		return "the access URL has a path"
	case r.DERPOnly && !r.DERPEnabled:
		return "a proxy that only relays has its relay turned off"
	}
	return ""
}

func (p *Pods) deregisterReplica(w http.ResponseWriter, r *http.Request, _ string) {
	var replica ProxyReplica
	if err := json.NewDecoder(r.Body).Decode(&replica); err != nil {
		badRequest("Request body must be valid JSON.", err.Error()).send(w)
		return
	}
	p.mu.Lock()
	delete(p.replicas, replica.ID)
	p.mu.Unlock()
	noContent().send(w)
}

func (p *Pods) checkHealth(ctx context.Context, replica ProxyReplica) {
	health, report := p.askHealth(ctx, replica.AccessURL)
	p.SeedProxyHealth(replica.Proxy, health)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reports[replica.Proxy] = report
}

func (p *Pods) askHealth(
	ctx context.Context, accessURL string,
) (codersdk.ProxyHealthStatus, codersdk.ProxyHealthReport) {
	failure := func(err error) codersdk.ProxyHealthReport {
		return codersdk.ProxyHealthReport{Errors: []string{err.Error()}}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(accessURL, "/")+"/healthz-report", nil)
	if err != nil {
		return codersdk.ProxyUnhealthy, failure(err)
	}
	res, err := p.client.Do(req)
	if err != nil {
		return codersdk.ProxyUnreachable, failure(err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return codersdk.ProxyUnhealthy, failure(fmt.Errorf("the proxy answers %s", res.Status))
	}

	var report codersdk.ProxyHealthReport
	if err := json.NewDecoder(res.Body).Decode(&report); err != nil {
		return codersdk.ProxyUnhealthy, failure(err)
	}
	if len(report.Errors) > 0 {
		return codersdk.ProxyUnhealthy, report
	}
	return codersdk.ProxyHealthy, report
}

// serveCryptoKeys has no key to give, since a proxy needs one only to let someone into a workspace's app.
func (p *Pods) serveCryptoKeys(w http.ResponseWriter, r *http.Request) {
	// The provider asks with no feature, to learn whether a token is valid.
	if !r.URL.Query().Has("feature") {
		p.Server.ServeHTTP(w, r)
		return
	}
	p.asProxy(func(w http.ResponseWriter, _ *http.Request, _ string) {
		ok(struct {
			Keys []codersdk.CryptoKey `json:"crypto_keys"`
		}{}).send(w)
	})(w, r)
}

// coordinateNothing keeps a proxy's connection open, as a Coder does that has no workspace to tell of.
func coordinateNothing(w http.ResponseWriter, r *http.Request, _ string) {
	session, err := acceptSession(w, r)
	if err != nil {
		return
	}
	defer session.Close()
	for err == nil {
		_, err = session.Accept()
	}
}
