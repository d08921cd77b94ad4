package codertest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// A Workspace is what a test can see and change of one, beyond Coder's API.
type Workspace struct {
	ID             uuid.UUID
	Volumes, Lost  []string // The addresses of those that it has, and of those that an update destroyed.
	Fails, Refuses bool     // Its builds fail, or are refused.
	Orphaned       bool     // A build has asked to leave its resources behind.
	Lingers        bool     // One read shows it after its deletion has succeeded, as Coder may.

	Claim types.NamespacedName // The volume claim in its state, if any.

	DormantAt, NextStartAt *time.Time
	LastUsedAt             time.Time
}

type workspace struct {
	Workspace
	name                  string
	owner                 *user
	template              *template
	builds                []*build
	autostart             *string
	ttl                   *int64
	hasParameter, deleted bool
}

func (w *workspace) latest() *build { return w.builds[len(w.builds)-1] }

// workspaces are those that haven't been deleted.
func (s *Server) workspaces() []*workspace {
	return collect(tableOf[workspace](s).rows, func(w *workspace) (*workspace, bool) { return w, !w.deleted })
}

// EachWorkspace lets a test see or change each workspace whose name has that prefix.
func (s *Server) EachWorkspace(prefix string, do func(*Workspace)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.workspaces() {
		if strings.HasPrefix(w.name, prefix) {
			do(&w.Workspace)
		}
	}
}

var _ = register(func(s *Server) {
	s.route("GET /workspaces", s.listWorkspaces, s.signedIn, owner)
	s.route("GET /workspaces/{workspace}", withObject(s.workspaceByID, s.getWorkspace), s.signedIn, owner)
	s.route("PUT /workspaces/{workspace}/autostart", withObject(s.workspaceByID, putAutostart), s.signedIn, owner)
	s.route("PUT /workspaces/{workspace}/ttl", withObject(s.workspaceByID, putTTL), s.signedIn, owner)
	s.route("GET /organizations/{org}/templates/{name}/versions/{version}", withObject(s.versionByName, s.getVersion),
		s.signedIn, s.inOrganization, owner)
	s.route("POST /users/{user}/workspaces", s.forUser(s.createWorkspace), s.signedIn, owner)
	s.route("GET /users/{user}/workspace/{name}", s.forUser(s.getWorkspaceByName), s.signedIn, owner)
})

func (s *Server) getWorkspaceByName(c *call, u *user) reply {
	w := s.workspaceNamed(u, c.PathValue("name"))
	if w == nil {
		return notFound()
	}
	return s.getWorkspace(c, w)
}

func (s *Server) workspaceByID(c *call) *workspace {
	return find(tableOf[workspace](s).rows, func(w *workspace) bool { return w.ID.String() == c.PathValue("workspace") })
}

func (s *Server) workspaceNamed(u *user, name string) *workspace {
	return find(s.workspaces(), func(w *workspace) bool { return w.owner == u && w.name == name })
}

func (s *Server) versionByName(c *call) *version {
	t := s.templateByName(c)
	return find(s.versions, func(v *version) bool { return t != nil && v.of(t.ID) && v.Name == c.PathValue("version") })
}

func putAutostart(c *call, w *workspace) reply {
	return withBody(func(_ *call, req codersdk.UpdateWorkspaceAutostartRequest) reply {
		return cmp.Or(w.setAutostart(req.Schedule), noContent())
	})(c)
}

func putTTL(c *call, w *workspace) reply {
	return withBody(func(_ *call, req codersdk.UpdateWorkspaceTTLRequest) reply {
		return cmp.Or(w.setTTL(req.TTLMillis, 0), noContent())
	})(c)
}

// weekly is the shape of the schedules that Coder takes.
var weekly = regexp.MustCompile(`^(CRON_TZ=\S+ )?\S+ \S+ \* \* \S+$`)

func (w *workspace) setAutostart(schedule *string) reply {
	switch {
	case schedule == nil || *schedule == "":
		w.autostart = nil
	case !weekly.MatchString(*schedule):
		return invalid("schedule")
	default:
		w.autostart = schedule
	}
	return reply{}
}

func (w *workspace) setTTL(millis *int64, fallback int64) reply {
	ttl := time.Duration(cmp.Or(ptr.Deref(millis, 0), fallback)) * time.Millisecond
	switch {
	case ttl == 0:
		w.ttl = nil
	case ttl < time.Minute || ttl > 30*24*time.Hour:
		return invalid("ttl_ms")
	default:
		w.ttl = new(ttl.Truncate(time.Minute).Milliseconds())
	}
	return reply{}
}

func (s *Server) createWorkspace(c *call, u *user) reply {
	return withBody(func(c *call, req codersdk.CreateWorkspaceRequest) reply {
		v := s.versionByID(req.TemplateVersionID.String())
		t := find(s.templates, func(t *template) bool { return t.ID == req.TemplateID || (v != nil && v.of(t.ID)) })
		switch {
		case codersdk.NameValid(req.Name) != nil:
			return invalid("name")
		case t == nil, v != nil && req.TemplateID != uuid.Nil:
			return invalid("template_id")
		case t.Deprecated:
			return message(http.StatusBadRequest, "Template has been deprecated, and cannot be used to create a new workspace.")
		case s.workspaceNamed(u, req.Name) != nil:
			return message(http.StatusConflict, "Workspace already exists.")
		}
		w := &workspace{Workspace: Workspace{ID: uuid.New()}, name: req.Name, owner: u, template: t}
		if refusal := w.setAutostart(req.AutostartSchedule); refusal.answers() {
			return refusal
		}
		if refusal := w.setTTL(req.TTLMillis, t.DefaultTTLMillis); refusal.answers() {
			return refusal
		}
		v = cmp.Or(v, s.versionByID(t.ActiveVersionID.String()))
		if s.hasKeyword(v, RequiresExternalAuth) && !u.externalAuth && s.since("v2.34.18") {
			return reply{http.StatusForbidden, codersdk.Response{
				Message:     "External authentication is required to create a workspace with this template.",
				Validations: []codersdk.ValidationError{{Field: "external_auth", Detail: RequiresExternalAuth}},
			}}
		}
		if t.prebuilt && v.ID == t.ActiveVersionID {
			t.prebuilt = false
			s.prebuild(w, v)
		}
		refusal := s.addBuild(c, w, v, codersdk.WorkspaceTransitionStart, req.RichParameterValues)
		if refusal.answers() {
			return refusal
		}
		tableOf[workspace](s).rows = append(tableOf[workspace](s).rows, w)
		return created(s.viewWorkspace(w))
	})(c)
}

// SeedPrebuild has the next workspace on a template's active version claim a prebuilt one.
func (s *Server) SeedPrebuild(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	find(s.templates, func(t *template) bool { return t.Name == name }).prebuilt = true
}

// prebuild gives a workspace the build that it had before it was claimed.
func (s *Server) prebuild(w *workspace, v *version) {
	system := &user{}
	system.ID = uuid.MustParse(codersdk.PrebuildsSystemUserID)
	s.addBuild(&call{caller: system}, w, v, codersdk.WorkspaceTransitionStart, nil)
	w.latest().Job.Status = codersdk.ProvisionerJobSucceeded
	s.apply(w)
}

func (s *Server) getWorkspace(_ *call, w *workspace) reply {
	if w.deleted && w.Lingers {
		w.Lingers = false
		return ok(s.viewWorkspace(w))
	}
	if w.deleted {
		return message(http.StatusGone, "Workspace was deleted.")
	}
	defer s.provision(w)
	return ok(s.viewWorkspace(w))
}

func (s *Server) viewWorkspace(w *workspace) codersdk.Workspace {
	b := w.latest()
	out := codersdk.Workspace{
		ID: w.ID, Name: w.name, CreatedAt: w.builds[0].CreatedAt, OwnerID: w.owner.ID, OwnerName: w.owner.Username,
		TemplateID: w.template.ID, TemplateName: w.template.Name, OrganizationID: w.template.OrganizationID,
		LatestBuild: b.WorkspaceBuild, Outdated: b.version.ID != w.template.ActiveVersionID,
		TemplateActiveVersionID: w.template.ActiveVersionID, LastUsedAt: w.LastUsedAt,
		DormantAt: w.DormantAt, NextStartAt: w.NextStartAt, AutostartSchedule: w.autostart, TTLMillis: w.ttl,
	}
	out.LatestBuild.Status = codersdk.ConvertWorkspaceStatus(b.Job.Status, b.Transition)
	if b.agent != nil {
		agent := *b.agent
		agent.Apps = slices.Clone(agent.Apps)
		out.LatestBuild.Resources = []codersdk.WorkspaceResource{{Agents: []codersdk.WorkspaceAgent{agent}}}
	}
	if s.settings.NoProvisioners {
		out.LatestBuild.MatchedProvisioners = &codersdk.MatchedProvisioners{}
	}
	return out
}

// listWorkspaces knows the terms that the provider searches by. It moves each build on, unless the search is by
// outdated, so that the provider's several lists in one reconcile see one state.
func (s *Server) listWorkspaces(c *call) reply {
	query := c.URL.Query()
	terms := strings.Fields(strings.ReplaceAll(query.Get("q"), `"`, ""))
	found := collect(s.workspaces(), func(w *workspace) (codersdk.Workspace, bool) {
		v := s.viewWorkspace(w)
		has := []string{
			"template:" + v.TemplateName, "organization:" + v.OrganizationID.String(), "owner:" + v.OwnerName,
			"outdated:" + strconv.FormatBool(v.Outdated), "status:" + string(v.LatestBuild.Status),
		}
		if !strings.Contains(query.Get("q"), "outdated:") {
			s.provision(w)
		}
		return v, !slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(has, term) })
	})
	offset, _ := strconv.Atoi(query.Get("offset"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	page := found[min(offset, len(found)):]
	if limit > 0 && limit < len(page) {
		page = page[:limit]
	}
	return ok(codersdk.WorkspacesResponse{Count: len(found), Workspaces: page})
}
