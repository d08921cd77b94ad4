package codertest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

const keyLength = 43

type provisionerKey struct {
	codersdk.ProvisionerKey
	secret  string
	daemons []codersdk.ProvisionerDaemon
}

func (s *Server) keys() *table[provisionerKey] { return tableOf[provisionerKey](s) }

// ProvisionerKey returns the valid key of that name, or "" if there is none.
func (s *Server) ProvisionerKey(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k := find(s.keys().rows, func(k *provisionerKey) bool { return strings.EqualFold(k.Name, name) }); k != nil {
		return k.secret
	}
	return ""
}

// SeedDaemon has a provisioner of that name connect with a key.
func (s *Server) SeedDaemon(key, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k := find(s.keys().rows, func(k *provisionerKey) bool { return k.secret == key }); k != nil {
		k.daemons = append(k.daemons, codersdk.ProvisionerDaemon{ID: uuid.New(), KeyID: k.ID, Name: name})
	}
}

var _ = register(func(s *Server) {
	entitled := s.entitledTo(codersdk.FeatureExternalProvisionerDaemons)
	guards := []handler{s.enterprise, s.signedIn, s.inOrganization, entitled, owner}
	s.route("GET /organizations/{org}/provisionerkeys", s.listKeys, guards...)
	s.route("GET /organizations/{org}/provisionerkeys/daemons", s.listDaemons, guards...)
	s.route("POST /organizations/{org}/provisionerkeys", withBody(s.createKey), guards...)
	s.route("DELETE /organizations/{org}/provisionerkeys/{key}", withObject(s.keyInPath, s.deleteKey), guards...)
	s.route("GET /provisionerkeys/{key}", s.fetchKey, s.enterprise)
})

func (s *Server) keyNamed(org uuid.UUID, name string) *provisionerKey {
	named := func(k *provisionerKey) bool { return k.OrganizationID == org && strings.EqualFold(k.Name, name) }
	return find(s.keys().rows, named)
}

func (s *Server) keyInPath(c *call) *provisionerKey { return s.keyNamed(c.org.ID, c.PathValue("key")) }

func (s *Server) listKeys(c *call) reply {
	return ok(collect(s.keys().rows, func(k *provisionerKey) (codersdk.ProvisionerKey, bool) {
		return k.ProvisionerKey, k.OrganizationID == c.org.ID
	}))
}

func (s *Server) listDaemons(c *call) reply {
	return ok(collect(s.keys().rows, func(k *provisionerKey) (codersdk.ProvisionerKeyDaemons, bool) {
		return codersdk.ProvisionerKeyDaemons{Key: k.ProvisionerKey, Daemons: k.daemons}, k.OrganizationID == c.org.ID
	}))
}

func (s *Server) createKey(c *call, req codersdk.CreateProvisionerKeyRequest) reply {
	name := strings.ToLower(req.Name)
	switch {
	case name == "" || len(name) > 64 || slices.Contains(codersdk.ReservedProvisionerKeyNames(), name):
		return invalid("name")
	case s.keyNamed(c.org.ID, name) != nil:
		return message(http.StatusConflict, "Provisioner key with that name already exists in organization")
	}
	k := &provisionerKey{secret: random(keyLength)}
	k.ID = uuid.New()
	k.OrganizationID = c.org.ID
	k.Name = name
	k.Tags = req.Tags
	k.CreatedAt = s.settings.Now()
	s.keys().rows = append(s.keys().rows, k)
	return created(codersdk.CreateProvisionerKeyResponse{Key: k.secret})
}

func (s *Server) deleteKey(_ *call, k *provisionerKey) reply {
	s.keys().rows = slices.DeleteFunc(s.keys().rows, func(other *provisionerKey) bool { return other == k })
	return noContent()
}

// fetchKey ignores the key in the path, as Coder does.
func (s *Server) fetchKey(c *call) reply {
	secret := c.Header.Get(codersdk.ProvisionerDaemonKey)
	if secret != "" && len(secret) != keyLength {
		return message(http.StatusBadRequest, "provisioner daemon key invalid")
	}
	k := find(s.keys().rows, func(k *provisionerKey) bool { return k.secret == secret })
	if k == nil {
		return message(http.StatusUnauthorized, "provisioner daemon key invalid")
	}
	return ok(k.ProvisionerKey)
}
