package codertest

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"
)

const everyone = "Everyone"

type group struct {
	codersdk.Group
	members map[*user]bool
}

func (s *Server) groups() *table[group] { return tableOf[group](s) }

// SeedSyncedGroup adds a group to the default organization, as group sync does for a claim that has none.
func (s *Server) SeedSyncedGroup(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addGroup(s.orgs[0], name).Source = codersdk.GroupSourceOIDC
}

var _ = register(func(s *Server) {
	guards := []handler{s.enterprise, s.signedIn, s.entitledTo(codersdk.FeatureTemplateRBAC), owner}
	inOrg := append(slices.Clone(guards), s.inOrganization)
	get := func(_ *call, g *group) reply { return ok(s.showGroup(g)) }
	s.route("POST /organizations/{org}/groups", withBody(s.createGroup), inOrg...)
	s.route("GET /organizations/{org}/groups/{name}", withObject(s.groupByName, get), inOrg...)
	s.route("GET /groups", s.listGroups, guards...)
	s.route("GET /groups/{group}", withObject(s.groupInPath, get), guards...)
	s.route("PATCH /groups/{group}", withObject(s.groupInPath, s.patchGroup), guards...)
	s.route("DELETE /groups/{group}", withObject(s.groupInPath, s.deleteGroup), guards...)
})

func (s *Server) addGroup(org codersdk.Organization, name string) *group {
	g := &group{members: map[*user]bool{}}
	g.ID = uuid.New()
	g.Name = name
	g.Source = codersdk.GroupSourceUser
	g.OrganizationID = org.ID
	g.OrganizationName = org.Name
	s.groups().rows = append(s.groups().rows, g)
	return g
}

func (s *Server) groupNamed(org uuid.UUID, name string) *group {
	return find(s.groups().rows, func(g *group) bool { return g.OrganizationID == org && g.Name == name })
}

func (s *Server) groupByID(id string) *group {
	return find(s.groups().rows, func(g *group) bool { return g.ID.String() == id })
}

func (s *Server) groupByName(c *call) *group { return s.groupNamed(c.org.ID, c.PathValue("name")) }

func (s *Server) groupInPath(c *call) *group { return s.groupByID(c.PathValue("group")) }

func (s *Server) showGroup(g *group) codersdk.Group {
	shown := g.Group
	shown.Members = collect(s.users, func(u *user) (codersdk.ReducedUser, bool) {
		return u.ReducedUser, (g.members[u] || u.in(g.ID)) && !u.isSystem()
	})
	shown.TotalMemberCount = len(shown.Members)
	return shown
}

func (s *Server) listGroups(c *call) reply {
	return ok(collect(s.groups().rows, func(g *group) (codersdk.Group, bool) {
		return s.showGroup(g), g.OrganizationID.String() == c.URL.Query().Get("organization")
	}))
}

func (s *Server) createGroup(c *call, req codersdk.CreateGroupRequest) reply {
	switch {
	case codersdk.GroupNameValid(req.Name) != nil || req.Name == everyone:
		return invalid("name")
	case s.groupNamed(c.org.ID, req.Name) != nil:
		return message(http.StatusConflict, "A group with that name already exists.")
	}
	g := s.addGroup(c.org, req.Name)
	g.DisplayName = req.DisplayName
	g.AvatarURL = req.AvatarURL
	g.QuotaAllowance = req.QuotaAllowance
	return created(s.showGroup(g))
}

func (s *Server) refuseGroupPatch(g *group, req codersdk.PatchGroupRequest) reply {
	renames := req.Name != "" && req.Name != g.Name
	users := slices.Concat(req.AddUsers, req.RemoveUsers)
	stranger := func(id string) bool {
		u := s.userNamed(id)
		return u == nil || !u.in(g.OrganizationID)
	}
	switch {
	case req.Name != "" && codersdk.GroupNameValid(req.Name) != nil, renames && req.Name == everyone:
		return invalid("name")
	case g.IsEveryone() && (renames || ptr.Deref(req.DisplayName, "") != ""):
		return message(http.StatusBadRequest, `Cannot rename the "Everyone" group!`)
	case g.IsEveryone() && len(users) > 0:
		return message(http.StatusForbidden, `Cannot add or remove users from the "Everyone" group!`)
	case slices.ContainsFunc(users, stranger):
		return message(http.StatusBadRequest, "User must be a member of organization")
	case renames && s.groupNamed(g.OrganizationID, req.Name) != nil:
		return message(http.StatusConflict, "A group with that name already exists.")
	case slices.ContainsFunc(req.AddUsers, func(id string) bool { return g.members[s.userNamed(id)] }):
		return message(http.StatusBadRequest, "Cannot add the same user to a group twice!")
	}
	return reply{}
}

func (s *Server) patchGroup(c *call, g *group) reply {
	return withBody(func(_ *call, req codersdk.PatchGroupRequest) reply {
		if refusal := s.refuseGroupPatch(g, req); refusal.answers() {
			return refusal
		}
		g.Name = cmp.Or(req.Name, g.Name)
		g.QuotaAllowance = ptr.Deref(req.QuotaAllowance, g.QuotaAllowance)
		g.DisplayName = ptr.Deref(req.DisplayName, g.DisplayName)
		g.AvatarURL = ptr.Deref(req.AvatarURL, g.AvatarURL)
		for _, id := range req.AddUsers {
			g.members[s.userNamed(id)] = true
		}
		for _, id := range req.RemoveUsers {
			delete(g.members, s.userNamed(id))
		}
		return ok(s.showGroup(g))
	})(c)
}

func (s *Server) deleteGroup(_ *call, g *group) reply {
	if g.IsEveryone() {
		return message(http.StatusBadRequest, `"Everyone" is a reserved group and cannot be deleted!`)
	}
	s.groups().rows = slices.DeleteFunc(s.groups().rows, func(other *group) bool { return other == g })
	return message(http.StatusOK, "Successfully deleted group!")
}
