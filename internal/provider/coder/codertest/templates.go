package codertest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

type template struct {
	codersdk.Template
	workspaces bool
	prebuilt   bool                                // A prebuilt workspace waits to be claimed.
	acl        map[uuid.UUID]codersdk.TemplateRole // by user or group
}

// Hidden reports whether ordinary users lack the right to use a template.
func (s *Server) Hidden(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := find(s.templates, func(t *template) bool { return t.Name == name })
	return t.acl[t.OrganizationID] == codersdk.TemplateRoleDeleted
}

var _ = register(func(s *Server) {
	inOrg := []handler{s.signedIn, s.inOrganization, owner}
	s.route("GET /organizations/{org}/templates", s.listTemplates, inOrg...)
	s.route("POST /organizations/{org}/templates", withBody(s.createTemplate), inOrg...)
	s.route("GET /organizations/{org}/templates/{name}", with(s.templateByName, getTemplate), inOrg...)
	s.route("GET /templates/{template}", with(s.templateByID, getTemplate), s.signedIn, owner)
	s.route("PATCH /templates/{template}", with(s.templateByID, s.patchTemplate), s.signedIn, owner)
	s.route("DELETE /templates/{template}", with(s.templateByID, s.deleteTemplate), s.signedIn, owner)
	s.route("GET /templates/{template}/versions", with(s.templateByID, s.listVersions), s.signedIn, owner)
	s.route("PATCH /templates/{template}/versions", with(s.templateByID, s.promote), s.signedIn, owner)

	s.route("POST /files", s.upload, s.signedIn, owner)
	s.route("POST /organizations/{org}/templateversions", withBody(s.createVersion), inOrg...)
	s.route("GET /organizations/{org}/provisionerjobs", s.listJobs, inOrg...)
	s.route("GET /templateversions/{version}", with(s.versionInPath, s.getVersion), s.signedIn, owner)
	s.route("PATCH /templateversions/{version}", with(s.versionInPath, s.patchVersion), s.signedIn, owner)
	s.route("POST /templateversions/{version}/archive", with(s.versionInPath, s.archive(true)), s.signedIn, owner)
	s.route("POST /templateversions/{version}/unarchive", with(s.versionInPath, s.archive(false)), s.signedIn, owner)
	s.route("GET /templateversions/{version}/rich-parameters", with(s.versionInPath, s.getParameters), s.signedIn, owner)
	s.route("GET /templateversions/{version}/presets", with(s.versionInPath, s.getPresets), s.signedIn, owner)
	s.route("GET /templateversions/{version}/external-auth", with(s.versionInPath, s.getExternalAuth), s.signedIn, owner)
	s.route("GET /templateversions/{version}/logs", with(s.versionInPath, getLog), s.signedIn, owner)
})

func (s *Server) templateNamed(org uuid.UUID, name string) *template {
	return find(s.templates, func(t *template) bool { return t.OrganizationID == org && strings.EqualFold(t.Name, name) })
}

func (s *Server) templateByName(c *call) *template {
	return s.templateNamed(c.org.ID, c.PathValue("name"))
}

func (s *Server) templateByID(c *call) *template {
	return find(s.templates, func(t *template) bool { return t.ID.String() == c.PathValue("template") })
}

func getTemplate(_ *call, t *template) reply { return ok(t.Template) }

func (s *Server) listTemplates(c *call) reply {
	return ok(collect(s.templates, func(t *template) (codersdk.Template, bool) {
		return t.Template, t.OrganizationID == c.org.ID && !t.Deprecated
	}))
}

// createTemplate doesn't look at the version's job, and neither does Coder.
func (s *Server) createTemplate(c *call, req codersdk.CreateTemplateRequest) reply {
	v := s.versionByID(req.VersionID.String())
	switch {
	case codersdk.NameValid(req.Name) != nil:
		return invalid("name")
	case s.templateNamed(c.org.ID, req.Name) != nil:
		return say(http.StatusConflict, "Template with that name already exists.")
	case v == nil:
		return say(http.StatusNotFound, "Template version does not exist.")
	case v.TemplateID != nil:
		return say(http.StatusBadRequest, "Template version is already part of a template")
	}
	t := &template{Template: codersdk.Template{
		ID: uuid.New(), OrganizationID: c.org.ID, ActiveVersionID: v.ID, Provisioner: codersdk.ProvisionerTypeTerraform,
		Name: req.Name, DisplayName: req.DisplayName, Description: req.Description, Icon: req.Icon,
		MaxPortShareLevel: codersdk.WorkspaceAgentPortShareLevelPublic, CORSBehavior: codersdk.CORSBehaviorSimple,
		DefaultTTLMillis:             *cmp.Or(req.DefaultTTLMillis, new(int64)),
		AllowUserCancelWorkspaceJobs: *cmp.Or(req.AllowUserCancelWorkspaceJobs, new(bool)),
		AllowUserAutostart:           true, AllowUserAutostop: true,
		AutostopRequirement: codersdk.TemplateAutostopRequirement{Weeks: 1},
	}, acl: map[uuid.UUID]codersdk.TemplateRole{}}
	if !req.DisableEveryoneGroupAccess {
		t.acl[c.org.ID] = codersdk.TemplateRoleUse
	}
	v.TemplateID = &t.ID
	s.templates = append(s.templates, t)
	return created(t.Template)
}

func (s *Server) patchTemplate(c *call, t *template) reply {
	return withBody(func(_ *call, req codersdk.UpdateTemplateMeta) reply {
		if s.settings.Version == Oldest { // It takes what is left out for zero.
			t.DefaultTTLMillis, t.ActivityBumpMillis, t.AllowUserCancelWorkspaceJobs = 0, 0, false
		}
		t.Name = *cmp.Or(req.Name, &t.Name)
		t.DisplayName = *cmp.Or(req.DisplayName, &t.DisplayName)
		t.Description = *cmp.Or(req.Description, &t.Description)
		t.Icon = *cmp.Or(req.Icon, &t.Icon)
		t.CORSBehavior = *cmp.Or(req.CORSBehavior, &t.CORSBehavior)
		t.ActivityBumpMillis = *cmp.Or(req.ActivityBumpMillis, &t.ActivityBumpMillis)
		t.UseClassicParameterFlow = *cmp.Or(req.UseClassicParameterFlow, &t.UseClassicParameterFlow)
		if s.licensed() && !s.settings.ReplicaLags { // Else Coder accepts these, and ignores them.
			patchLicensed(t, req)
		}
		t.DefaultTTLMillis = *cmp.Or(req.DefaultTTLMillis, &t.DefaultTTLMillis)
		t.AllowUserCancelWorkspaceJobs = *cmp.Or(req.AllowUserCancelWorkspaceJobs, &t.AllowUserCancelWorkspaceJobs)
		return ok(t.Template)
	})(c)
}

func patchLicensed(t *template, req codersdk.UpdateTemplateMeta) {
	t.DeprecationMessage = *cmp.Or(req.DeprecationMessage, &t.DeprecationMessage)
	t.Deprecated = t.DeprecationMessage != ""
	t.AllowUserAutostart = *cmp.Or(req.AllowUserAutostart, &t.AllowUserAutostart)
	t.AllowUserAutostop = *cmp.Or(req.AllowUserAutostop, &t.AllowUserAutostop)
	t.AutostartRequirement = *cmp.Or(req.AutostartRequirement, &t.AutostartRequirement)
	t.AutostopRequirement = *cmp.Or(req.AutostopRequirement, &t.AutostopRequirement)
	for _, days := range []*[]string{&t.AutostartRequirement.DaysOfWeek, &t.AutostopRequirement.DaysOfWeek} {
		bitmap, _ := codersdk.WeekdaysToBitmap(*days)
		*days = codersdk.BitmapToWeekdays(bitmap)
	}
	t.FailureTTLMillis = *cmp.Or(req.FailureTTLMillis, &t.FailureTTLMillis)
	t.TimeTilDormantMillis = *cmp.Or(req.TimeTilDormantMillis, &t.TimeTilDormantMillis)
	t.TimeTilDormantAutoDeleteMillis = *cmp.Or(req.TimeTilDormantAutoDeleteMillis, &t.TimeTilDormantAutoDeleteMillis)
	t.RequireActiveVersion = *cmp.Or(req.RequireActiveVersion, &t.RequireActiveVersion)
	t.MaxPortShareLevel = *cmp.Or(req.MaxPortShareLevel, &t.MaxPortShareLevel)
}

func (s *Server) deleteTemplate(_ *call, t *template) reply {
	if t.workspaces || find(s.workspaces(), func(w *workspace) bool { return w.template == t }) != nil {
		return say(http.StatusBadRequest, "All workspaces must be deleted before a template can be removed.")
	}
	s.templates = slices.DeleteFunc(s.templates, func(other *template) bool { return other == t })
	return say(http.StatusOK, "Template has been deleted!")
}

func (s *Server) promote(c *call, t *template) reply {
	return withBody(func(_ *call, req codersdk.UpdateActiveTemplateVersion) reply {
		v := s.versionByID(req.ID.String())
		switch {
		case v == nil || !v.of(t.ID):
			return say(http.StatusBadRequest, "The version doesn't belong to the template.")
		case v.Archived:
			return say(http.StatusBadRequest, "The provided template version is archived.")
		case v.Job.Status != codersdk.ProvisionerJobSucceeded:
			return say(http.StatusForbidden, "Only versions that have been built successfully can be promoted.")
		}
		t.ActiveVersionID = v.ID
		return say(http.StatusOK, "Updated the active template version!")
	})(c)
}
