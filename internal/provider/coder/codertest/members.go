package codertest

import (
	"net/http"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

var organizationRoles = []string{
	codersdk.RoleOrganizationAdmin, codersdk.RoleOrganizationAuditor, codersdk.RoleOrganizationMember,
	codersdk.RoleOrganizationTemplateAdmin, codersdk.RoleOrganizationUserAdmin,
	codersdk.RoleOrganizationWorkspaceCreationBan,
}

// SeedUser adds an active user to the default organization. The one named prebuilds is Coder's system user.
func (s *Server) SeedUser(name string, login codersdk.LoginType) {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.addUser(name, name+"@example.com", "")
	u.LoginType = login
	if name == "prebuilds" {
		u.ID = uuid.MustParse(codersdk.PrebuildsSystemUserID)
	}
}

func (u *user) in(org uuid.UUID) bool { return slices.Contains(u.OrganizationIDs, org) }

func (u *user) isSystem() bool { return u.ID.String() == codersdk.PrebuildsSystemUserID }

// membership holds a user's roles in an organization. Who is a member is in each user's OrganizationIDs.
func (s *Server) membership(org uuid.UUID, u *user) *codersdk.OrganizationMember {
	all := tableOf[codersdk.OrganizationMember](s)
	m := find(all.rows, func(m *codersdk.OrganizationMember) bool { return m.OrganizationID == org && m.UserID == u.ID })
	if m == nil {
		m = &codersdk.OrganizationMember{OrganizationID: org, UserID: u.ID, Roles: slimRoles(nil)}
		all.rows = append(all.rows, m)
	}
	return m
}

var _ = register(func(s *Server) {
	guards := []handler{s.signedIn, s.inOrganization, owner}
	s.route("GET /organizations/{org}/members", s.listMembers, guards...)
	s.route("GET /organizations/{org}/members/roles", listOrganizationRoles, guards...)
	s.route("POST /organizations/{org}/members/{user}", s.forUser(s.addMember), guards...)
	s.route("DELETE /organizations/{org}/members/{user}", withObject(s.memberInPath, s.removeMember), guards...)
	s.route("PUT /organizations/{org}/members/{user}/roles", withObject(s.memberInPath, s.putMemberRoles), guards...)
})

func (s *Server) memberInPath(c *call) *user {
	if u := s.userNamed(c.PathValue("user")); u != nil && u.in(c.org.ID) {
		return u
	}
	return nil
}

func (s *Server) listMembers(c *call) reply {
	return ok(collect(s.users, func(u *user) (codersdk.OrganizationMemberWithUserData, bool) {
		return codersdk.OrganizationMemberWithUserData{
			Username: u.Username, Email: u.Email, GlobalRoles: u.Roles, OrganizationMember: *s.membership(c.org.ID, u),
		}, u.in(c.org.ID) && !u.isSystem()
	}))
}

func listOrganizationRoles(c *call) reply {
	var all []codersdk.AssignableRoles
	for _, name := range organizationRoles {
		role := codersdk.Role{Name: name, OrganizationID: c.org.ID.String()}
		all = append(all, codersdk.AssignableRoles{Role: role, Assignable: true, BuiltIn: true})
	}
	return ok(all)
}

func (s *Server) addMember(c *call, u *user) reply {
	switch {
	case u.LoginType == codersdk.LoginTypeOIDC && s.licensed() && s.syncOf(uuid.Nil).organizations.Field != "":
		return message(http.StatusBadRequest, "Organization sync is enabled for OIDC users.")
	case u.in(c.org.ID):
		return message(http.StatusBadRequest, "User is already an organization member")
	}
	u.OrganizationIDs = append(u.OrganizationIDs, c.org.ID)
	return ok(s.membership(c.org.ID, u))
}

func (s *Server) removeMember(c *call, u *user) reply {
	if u == c.caller {
		return message(http.StatusBadRequest, "cannot remove self from an organization")
	}
	u.OrganizationIDs = slices.DeleteFunc(u.OrganizationIDs, func(id uuid.UUID) bool { return id == c.org.ID })
	s.membership(c.org.ID, u).Roles = slimRoles(nil)
	for _, g := range s.groups().rows {
		if g.OrganizationID == c.org.ID {
			delete(g.members, u)
		}
	}
	return noContent()
}

func (s *Server) putMemberRoles(c *call, u *user) reply {
	return withBody(func(_ *call, req codersdk.UpdateRoles) reply {
		switch {
		case u.LoginType == codersdk.LoginTypeOIDC && s.licensed() && s.syncOf(c.org.ID).roles.Field != "":
			return message(http.StatusBadRequest, "Cannot modify roles for OIDC users when role sync is enabled.")
		case u == c.caller:
			return message(http.StatusBadRequest, "You cannot change your own organization roles.")
		}
		for _, role := range req.Roles {
			if !slices.Contains(organizationRoles, role) {
				return message(http.StatusBadRequest, `"`+role+`" is not a supported role`)
			}
		}
		m := s.membership(c.org.ID, u)
		m.Roles = slimRoles(req.Roles)
		return ok(m)
	})(c)
}
