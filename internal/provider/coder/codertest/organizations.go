package codertest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"
)

var _ = register(func(s *Server) {
	entitled := s.entitledTo(codersdk.FeatureMultipleOrganizations)
	guards := []handler{s.enterprise, s.signedIn, entitled, s.inOrganization, owner}
	s.route("GET /organizations", func(*call) reply { return ok(s.orgs) }, s.signedIn)
	s.route("POST /organizations", withBody(s.createOrganization), s.enterprise, s.signedIn, entitled, owner)
	s.route("PATCH /organizations/{org}", withBody(s.patchOrganization), guards...)
	s.route("DELETE /organizations/{org}", s.deleteOrganization, guards...)
})

func (s *Server) addOrganization(req codersdk.CreateOrganizationRequest) codersdk.Organization {
	org := codersdk.Organization{Description: req.Description, IsDefault: len(s.orgs) == 0}
	org.ID = uuid.New()
	org.Name = req.Name
	org.DisplayName = cmp.Or(req.DisplayName, req.Name)
	org.Icon = req.Icon
	s.orgs = append(s.orgs, org)
	s.addGroup(org, everyone).ID = org.ID
	return org
}

func (s *Server) refuseOrganizationName(name string, self uuid.UUID) reply {
	taken := func(o codersdk.Organization) bool { return o.ID != self && strings.EqualFold(o.Name, name) }
	switch {
	case codersdk.NameValid(name) != nil || name == codersdk.DefaultOrganization:
		return invalid("name")
	case slices.ContainsFunc(s.orgs, taken):
		return message(http.StatusConflict, "Organization already exists with that name.")
	}
	return reply{}
}

func (s *Server) createOrganization(c *call, req codersdk.CreateOrganizationRequest) reply {
	if refusal := s.refuseOrganizationName(req.Name, uuid.Nil); refusal.answers() {
		return refusal
	}
	org := s.addOrganization(req)
	c.caller.OrganizationIDs = append(c.caller.OrganizationIDs, org.ID)
	return created(org)
}

func (s *Server) patchOrganization(c *call, req codersdk.UpdateOrganizationRequest) reply {
	org := &s.orgs[slices.IndexFunc(s.orgs, func(o codersdk.Organization) bool { return o.ID == c.org.ID })]
	if refusal := s.refuseOrganizationName(cmp.Or(req.Name, org.Name), org.ID); refusal.answers() {
		return refusal
	}
	org.Name = cmp.Or(req.Name, org.Name)
	org.DisplayName = cmp.Or(req.DisplayName, org.DisplayName)
	org.Description = ptr.Deref(req.Description, org.Description)
	org.Icon = ptr.Deref(req.Icon, org.Icon)
	return ok(*org)
}

// deleteOrganization allows one member and one group, as the trigger in Coder's database does.
func (s *Server) deleteOrganization(c *call) reply {
	if c.org.IsDefault {
		return message(http.StatusBadRequest, "Default organization cannot be deleted.")
	}
	id := c.org.ID
	var content []string
	has := func(what string, n int) {
		if n == 1 {
			content = append(content, "1 "+what)
		} else if n > 1 {
			content = append(content, fmt.Sprintf("%d %ss", n, what))
		}
	}
	has("workspace", count(s.workspaces(), func(w *workspace) bool { return w.template.OrganizationID == id }))
	has("template", count(s.templates, func(t *template) bool { return t.OrganizationID == id }))
	has("member", count(s.users, func(u *user) bool { return u.in(id) })-1)
	has("group", count(s.groups().rows, func(g *group) bool { return g.OrganizationID == id })-1)
	has("provisioner key", count(s.keys().rows, func(k *provisionerKey) bool { return k.OrganizationID == id }))
	if len(content) > 0 {
		return reply{http.StatusInternalServerError, codersdk.Response{
			Message: "Error deleting organization.",
			Detail:  "This organization has " + strings.Join(content, ", ") + " that must be deleted first.",
		}}
	}
	s.orgs = slices.DeleteFunc(s.orgs, func(o codersdk.Organization) bool { return o.ID == id })
	return message(http.StatusOK, "Organization has been deleted.")
}

func count[T any](all []*T, match func(*T) bool) int {
	return len(collect(all, func(item *T) (*T, bool) { return item, match(item) }))
}
