package codertest

import (
	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

// An idpSync holds the settings of an organization, or under uuid.Nil those of the deployment.
type idpSync struct {
	org           uuid.UUID
	groups        codersdk.GroupSyncSettings
	roles         codersdk.RoleSyncSettings
	organizations codersdk.OrganizationSyncSettings
}

func (s *Server) syncOf(org uuid.UUID) *idpSync {
	all := tableOf[idpSync](s)
	found := find(all.rows, func(i *idpSync) bool { return i.org == org })
	if found == nil {
		found = &idpSync{org: org, organizations: codersdk.OrganizationSyncSettings{AssignDefault: true}}
		all.rows = append(all.rows, found)
	}
	return found
}

// SeedGroupSyncFlags stands for CODER_OIDC_GROUP_FIELD and CODER_OIDC_GROUP_MAPPING, which hold until a write.
func (s *Server) SeedGroupSyncFlags(field string, mapping map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.syncOf(s.orgs[0].ID).groups = codersdk.GroupSyncSettings{Field: field, LegacyNameMapping: mapping}
}

// Coder asks for no licence on these routes, and doesn't check what a mapping leads to.
var _ = register(func(s *Server) {
	const inOrg = "/organizations/{org}/settings/idpsync/"
	syncRoutes(s, inOrg+"groups", func(i *idpSync) *codersdk.GroupSyncSettings { return &i.groups }, s.inOrganization)
	syncRoutes(s, inOrg+"roles", func(i *idpSync) *codersdk.RoleSyncSettings { return &i.roles }, s.inOrganization)
	syncRoutes(s, "/settings/idpsync/organization",
		func(i *idpSync) *codersdk.OrganizationSyncSettings { return &i.organizations })
})

func syncRoutes[T any](s *Server, path string, part func(*idpSync) *T, guards ...handler) {
	guards = append([]handler{s.enterprise, s.signedIn, owner}, guards...)
	s.route("GET "+path, func(c *call) reply { return ok(part(s.syncOf(c.org.ID))) }, guards...)
	s.route("PATCH "+path, withBody(func(c *call, req T) reply {
		*part(s.syncOf(c.org.ID)) = req
		return ok(req)
	}), guards...)
}
