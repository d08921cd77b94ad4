package codertest

import (
	"net/http"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

var _ = register(func(s *Server) {
	guards := []handler{s.enterprise, s.signedIn, owner, s.entitledTo(codersdk.FeatureTemplateRBAC)}
	s.route("GET /templates/{template}/acl", withObject(s.templateByID, s.getACL), guards...)
	s.route("PATCH /templates/{template}/acl", withObject(s.templateByID, s.patchACL), guards...)
})

// getACL leaves out suspended users, as Coder does.
func (s *Server) getACL(_ *call, t *template) reply {
	return ok(codersdk.TemplateACL{
		Users: collect(s.users, func(u *user) (codersdk.TemplateUser, bool) {
			role := t.acl[u.ID]
			return codersdk.TemplateUser{User: u.User, Role: role}, role != "" && u.Status != codersdk.UserStatusSuspended
		}),
		Groups: collect(s.groups().rows, func(g *group) (codersdk.TemplateGroup, bool) {
			return codersdk.TemplateGroup{Group: s.showGroup(g), Role: t.acl[g.ID]}, t.acl[g.ID] != ""
		}),
	})
}

func (s *Server) patchACL(c *call, t *template) reply {
	return withBody(func(_ *call, req codersdk.UpdateTemplateACL) reply {
		for id, role := range req.UserPerms {
			if role != codersdk.TemplateRoleDeleted && s.userNamed(id) == nil {
				return invalid("user_perms")
			}
		}
		for id, role := range req.GroupPerms {
			if role != codersdk.TemplateRoleDeleted && s.groupByID(id) == nil {
				return invalid("group_perms")
			}
		}
		for _, perms := range []map[string]codersdk.TemplateRole{req.UserPerms, req.GroupPerms} {
			for id, role := range perms {
				t.acl[uuid.MustParse(id)] = role
			}
		}
		return message(http.StatusOK, "Successfully updated template ACL list.")
	})(c)
}
