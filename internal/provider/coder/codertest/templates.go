package codertest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"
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
	s.route("GET /organizations/{org}/templates/{name}", withObject(s.templateByName, getTemplate), inOrg...)
	s.route("GET /templates/{template}", withObject(s.templateByID, getTemplate), s.signedIn, owner)
	s.route("PATCH /templates/{template}", withObject(s.templateByID, s.patchTemplate), s.signedIn, owner)
	s.route("DELETE /templates/{template}", withObject(s.templateByID, s.deleteTemplate), s.signedIn, owner)
	s.route("GET /templates/{template}/versions", withObject(s.templateByID, s.listVersions), s.signedIn, owner)
	s.route("PATCH /templates/{template}/versions", withObject(s.templateByID, s.promote), s.signedIn, owner)

	s.route("POST /files", s.upload, s.signedIn, owner)
	s.route("POST /organizations/{org}/templateversions", withBody(s.createVersion), inOrg...)
	s.route("GET /organizations/{org}/provisionerjobs", s.listJobs, inOrg...)

	onVersion := func(pattern string, h func(*call, *version) reply) {
		s.route(pattern, withObject(s.versionInPath, h), s.signedIn, owner)
	}
	onVersion("GET /templateversions/{version}", s.getVersion)
	onVersion("PATCH /templateversions/{version}", s.patchVersion)
	onVersion("PATCH /templateversions/{version}/cancel", s.cancelImport)
	onVersion("POST /templateversions/{version}/archive", s.archive(true))
	onVersion("POST /templateversions/{version}/unarchive", s.archive(false))
	onVersion("GET /templateversions/{version}/rich-parameters", s.getParameters)
	onVersion("GET /templateversions/{version}/presets", s.getPresets)
	onVersion("GET /templateversions/{version}/external-auth", s.getExternalAuth)
	onVersion("GET /templateversions/{version}/logs", getLog)
	onVersion("GET /templateversions/{version}/variables", getVariables)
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
		return message(http.StatusConflict, "Template with that name already exists.")
	case v == nil:
		return message(http.StatusNotFound, "Template version does not exist.")
	case v.TemplateID != nil:
		return message(http.StatusBadRequest, "Template version is already part of a template")
	}
	t := &template{Template: codersdk.Template{
		ID: uuid.New(), OrganizationID: c.org.ID, ActiveVersionID: v.ID, Provisioner: codersdk.ProvisionerTypeTerraform,
		Name: req.Name, DisplayName: req.DisplayName, Description: req.Description, Icon: req.Icon,
		MaxPortShareLevel: codersdk.WorkspaceAgentPortShareLevelPublic, CORSBehavior: codersdk.CORSBehaviorSimple,
		DefaultTTLMillis:             ptr.Deref(req.DefaultTTLMillis, 0),
		AllowUserCancelWorkspaceJobs: ptr.Deref(req.AllowUserCancelWorkspaceJobs, false),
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
			t.DefaultTTLMillis = 0
			t.ActivityBumpMillis = 0
			t.AllowUserCancelWorkspaceJobs = false
		}
		t.Name = ptr.Deref(req.Name, t.Name)
		t.DisplayName = ptr.Deref(req.DisplayName, t.DisplayName)
		t.Description = ptr.Deref(req.Description, t.Description)
		t.Icon = ptr.Deref(req.Icon, t.Icon)
		t.CORSBehavior = ptr.Deref(req.CORSBehavior, t.CORSBehavior)
		t.ActivityBumpMillis = ptr.Deref(req.ActivityBumpMillis, t.ActivityBumpMillis)
		t.UseClassicParameterFlow = ptr.Deref(req.UseClassicParameterFlow, t.UseClassicParameterFlow)
		if s.licensed() && !s.settings.ReplicaLags { // Else Coder accepts these, and ignores them.
			patchLicensed(t, req)
		}
		t.DefaultTTLMillis = ptr.Deref(req.DefaultTTLMillis, t.DefaultTTLMillis)
		t.AllowUserCancelWorkspaceJobs = ptr.Deref(req.AllowUserCancelWorkspaceJobs, t.AllowUserCancelWorkspaceJobs)
		return ok(t.Template)
	})(c)
}

func patchLicensed(t *template, req codersdk.UpdateTemplateMeta) {
	t.DeprecationMessage = ptr.Deref(req.DeprecationMessage, t.DeprecationMessage)
	t.Deprecated = t.DeprecationMessage != ""
	t.AllowUserAutostart = ptr.Deref(req.AllowUserAutostart, t.AllowUserAutostart)
	t.AllowUserAutostop = ptr.Deref(req.AllowUserAutostop, t.AllowUserAutostop)
	t.AutostartRequirement = ptr.Deref(req.AutostartRequirement, t.AutostartRequirement)
	t.AutostopRequirement = ptr.Deref(req.AutostopRequirement, t.AutostopRequirement)
	for _, days := range []*[]string{&t.AutostartRequirement.DaysOfWeek, &t.AutostopRequirement.DaysOfWeek} {
		bitmap, _ := codersdk.WeekdaysToBitmap(*days)
		*days = codersdk.BitmapToWeekdays(bitmap)
	}
	t.FailureTTLMillis = ptr.Deref(req.FailureTTLMillis, t.FailureTTLMillis)
	t.TimeTilDormantMillis = ptr.Deref(req.TimeTilDormantMillis, t.TimeTilDormantMillis)
	t.TimeTilDormantAutoDeleteMillis = ptr.Deref(req.TimeTilDormantAutoDeleteMillis, t.TimeTilDormantAutoDeleteMillis)
	t.RequireActiveVersion = ptr.Deref(req.RequireActiveVersion, t.RequireActiveVersion)
	t.MaxPortShareLevel = ptr.Deref(req.MaxPortShareLevel, t.MaxPortShareLevel)
}

func (s *Server) deleteTemplate(_ *call, t *template) reply {
	if t.workspaces || find(s.workspaces(), func(w *workspace) bool { return w.template == t }) != nil {
		return message(http.StatusBadRequest, "All workspaces must be deleted before a template can be removed.")
	}
	s.templates = slices.DeleteFunc(s.templates, func(other *template) bool { return other == t })
	return message(http.StatusOK, "Template has been deleted!")
}

func (s *Server) promote(c *call, t *template) reply {
	return withBody(func(_ *call, req codersdk.UpdateActiveTemplateVersion) reply {
		v := s.versionByID(req.ID.String())
		switch {
		case v == nil || !v.of(t.ID):
			return message(http.StatusBadRequest, "The version doesn't belong to the template.")
		case v.Archived:
			return message(http.StatusBadRequest, "The provided template version is archived.")
		case v.Job.Status != codersdk.ProvisionerJobSucceeded:
			return message(http.StatusForbidden, "Only versions that have been built successfully can be promoted.")
		}
		t.ActiveVersionID = v.ID
		return message(http.StatusOK, "Updated the active template version!")
	})(c)
}
