package codertest

import (
	"net/http"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
)

type proxy struct {
	codersdk.WorkspaceProxy
	token string
}

func (p *proxy) newToken() string {
	p.token = p.ID.String() + ":" + random(64)
	return p.token
}

func (s *Server) proxies() *table[proxy] { return tableOf[proxy](s) }

// ProxyNames lists the proxies that haven't been deleted.
func (s *Server) ProxyNames() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return collect(s.proxies().rows, func(p *proxy) (string, bool) { return p.Name, !p.Deleted })
}

// ProxyToken returns the token that is valid for a proxy, or "" if there is no such proxy.
func (s *Server) ProxyToken(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.proxyNamed(name); p != nil {
		return p.token
	}
	return ""
}

// SeedProxyHealth sets what the server thinks of a proxy's health.
func (s *Server) SeedProxyHealth(name string, health codersdk.ProxyHealthStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.proxyNamed(name); p != nil {
		p.Status.Status = health
		p.Healthy = health == codersdk.ProxyHealthy
	}
}

var _ = register(func(s *Server) {
	entitled := s.entitledTo(codersdk.FeatureWorkspaceProxy)
	asOwner := []handler{s.enterprise, entitled, s.signedIn, owner}
	s.route("GET /workspaceproxies", s.listProxies, s.enterprise, entitled, s.signedIn)
	s.route("POST /workspaceproxies", withBody(s.createProxy), asOwner...)
	s.route("GET /workspaceproxies/me/crypto-keys", s.cryptoKeys, s.enterprise, entitled)
	s.route("GET /workspaceproxies/{proxy}", withObject(s.proxyInPath, getProxy), s.enterprise, entitled, s.signedIn)
	s.route("PATCH /workspaceproxies/{proxy}", withObject(s.proxyInPath, s.patchProxy), asOwner...)
	s.route("DELETE /workspaceproxies/{proxy}", withObject(s.proxyInPath, deleteProxy), asOwner...)
})

func (s *Server) proxyNamed(name string) *proxy {
	return find(s.proxies().rows, func(p *proxy) bool { return !p.Deleted && strings.EqualFold(p.Name, name) })
}

// proxyInPath minds the case of a name, and finds a deleted proxy by its ID, as Coder does.
func (s *Server) proxyInPath(c *call) *proxy {
	name := c.PathValue("proxy")
	return find(s.proxies().rows, func(p *proxy) bool { return p.ID.String() == name || (!p.Deleted && p.Name == name) })
}

func getProxy(_ *call, p *proxy) reply { return ok(p.WorkspaceProxy) }

func (s *Server) listProxies(*call) reply {
	primary := &proxy{}
	primary.ID = s.orgs[0].ID
	primary.Name = "primary"
	primary.Healthy = true
	primary.Status.Status = codersdk.ProxyHealthy
	all := append([]*proxy{primary}, s.proxies().rows...)
	regions := collect(all, func(p *proxy) (codersdk.WorkspaceProxy, bool) { return p.WorkspaceProxy, !p.Deleted })
	return ok(codersdk.RegionsResponse[codersdk.WorkspaceProxy]{Regions: regions})
}

func (s *Server) createProxy(_ *call, req codersdk.CreateWorkspaceProxyRequest) reply {
	switch {
	case req.Name == "" || strings.EqualFold(req.Name, "primary"):
		return invalid("name")
	case s.proxyNamed(req.Name) != nil:
		return message(http.StatusConflict, "Workspace proxy with that name already exists.")
	}
	p := &proxy{WorkspaceProxy: codersdk.WorkspaceProxy{
		Region:      codersdk.Region{ID: uuid.New(), Name: req.Name, DisplayName: req.DisplayName, IconURL: req.Icon},
		DerpEnabled: true,
		CreatedAt:   s.settings.Now(),
		Status:      codersdk.WorkspaceProxyStatus{Status: codersdk.ProxyUnregistered},
	}}
	s.proxies().rows = append(s.proxies().rows, p)
	return created(codersdk.UpdateWorkspaceProxyResponse{Proxy: p.WorkspaceProxy, ProxyToken: p.newToken()})
}

func (s *Server) patchProxy(c *call, p *proxy) reply {
	return withBody(func(_ *call, req codersdk.PatchWorkspaceProxy) reply {
		if req.Name == "" || req.DisplayName == "" || req.Icon == "" {
			return invalid("name, display_name or icon")
		}
		if other := s.proxyNamed(req.Name); other != nil && other != p {
			return message(http.StatusInternalServerError, "An internal server error occurred.")
		}
		p.Name = req.Name
		p.DisplayName = req.DisplayName
		p.IconURL = req.Icon
		res := codersdk.UpdateWorkspaceProxyResponse{Proxy: p.WorkspaceProxy}
		if req.RegenerateToken {
			res.ProxyToken = p.newToken()
		}
		return ok(res)
	})(c)
}

func deleteProxy(_ *call, p *proxy) reply {
	p.Deleted = true
	return message(http.StatusOK, "Proxy has been deleted!")
}

func (s *Server) cryptoKeys(c *call) reply {
	token := c.Header.Get(coder.ProxyTokenHeader)
	if find(s.proxies().rows, func(p *proxy) bool { return !p.Deleted && p.token == token }) == nil {
		return message(http.StatusUnauthorized, "Invalid external proxy token")
	}
	return message(http.StatusBadRequest, "Missing feature query parameter.")
}
