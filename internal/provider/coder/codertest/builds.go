package codertest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
)

// A workspace built from files that hold one of these keywords fails as a real one can.
const (
	FailsBuild        = "codertest_fails_build"   // Every start and stop fails, after its plan.
	FailsStart        = "codertest_fails_start"   // Only a start does.
	FailsDelete       = "codertest_fails_delete"  // A deletion fails.
	HangsStart        = "codertest_hangs_start"   // A start runs until it is cancelled.
	FailsScript       = "codertest_fails_script"  // The agent's script fails, with a log that repeats the variables.
	NeverConnects     = "codertest_never_connect" // The agent doesn't connect.
	UnhealthyApp      = "codertest_unhealthy_app" // The agent's app stays unhealthy.
	NoAgent           = "codertest_no_agent"      // There is no agent.
	RequiresParameter = "codertest_parameter"     // A parameter of this name has no default.
	OffersOption      = "codertest_option"        // That parameter has options, of which the first is "option".
	OffersPreset      = "codertest_preset"        // A preset gives that parameter the value "preset".
	UsesOwnersToken   = "codertest_owners_token"  // A start calls Coder as the owner, which wakes a dormant one.
	// RequiresExternalAuth is also the ID of the provider, to which only SeedExternalAuth signs a user in.
	RequiresExternalAuth = "codertest_external_auth"
)

// parameters are declared as codertest_mutable.size or codertest_immutable.region. Their default is "default".
var parameters = regexp.MustCompile(`codertest_(mutable|immutable)\.(\w+)`)

// volumes are the resources that survive a stop, such as codertest_volume.home or docker_image.main.
var volumes = regexp.MustCompile(`(codertest_volume|docker_image)\.\w+`)

type build struct {
	codersdk.WorkspaceBuild
	version  *version
	values   []codersdk.WorkspaceBuildParameter
	agent    *codersdk.WorkspaceAgent
	log      []codersdk.ProvisionerJobLog
	agentLog []codersdk.WorkspaceAgentLog
}

var _ = register(func(s *Server) {
	s.route("POST /workspaces/{workspace}/builds", withObject(s.workspaceByID, s.postBuild), s.signedIn, owner)
	s.route("GET /workspaces/{workspace}/builds", withObject(s.workspaceByID, listBuilds), s.signedIn, owner)
	s.route("GET /workspacebuilds/{id}/logs", withObject(s.buildByID, getBuildLog), s.signedIn, owner)
	s.route("GET /workspacebuilds/{id}/parameters", withObject(s.buildByID, getBuildParameters), s.signedIn, owner)
	s.route("PATCH /workspacebuilds/{id}/cancel", withObject(s.buildByID, s.cancel), s.signedIn, owner)
	s.route("GET /workspaceagents/{id}/logs", withObject(s.buildByID, getAgentLog), s.signedIn, owner)
})

func getBuildLog(_ *call, b *build) reply        { return ok(b.log) }
func getBuildParameters(_ *call, b *build) reply { return ok(b.values) }
func getAgentLog(_ *call, b *build) reply        { return ok(b.agentLog) }

// buildByID also finds the build of an agent, which has the same ID.
func (s *Server) buildByID(c *call) *build {
	for _, w := range tableOf[workspace](s).rows {
		if b := find(w.builds, func(b *build) bool { return b.ID.String() == c.PathValue("id") }); b != nil {
			return b
		}
	}
	return nil
}

func listBuilds(_ *call, w *workspace) reply {
	all := collect(w.builds, func(b *build) (codersdk.WorkspaceBuild, bool) {
		view := b.WorkspaceBuild
		view.Status = codersdk.ConvertWorkspaceStatus(b.Job.Status, b.Transition)
		return view, true
	})
	slices.Reverse(all)
	return ok(all)
}

func (s *Server) postBuild(c *call, w *workspace) reply {
	return withBody(func(c *call, req codersdk.CreateWorkspaceBuildRequest) reply {
		if w.latest().Job.Status.Active() {
			return message(http.StatusConflict, "A workspace build is already active.")
		}
		w.Orphaned = w.Orphaned || req.Orphan
		v := cmp.Or(s.versionByID(req.TemplateVersionID.String()), w.latest().version)
		if refusal := s.addBuild(c, w, v, req.Transition, req.RichParameterValues); refusal.answers() {
			return refusal
		}
		return created(s.viewWorkspace(w).LatestBuild)
	})(c)
}

// addBuild queues a build, or returns Coder's refusal.
func (s *Server) addBuild(
	c *call, w *workspace, v *version, to codersdk.WorkspaceTransition, values []codersdk.WorkspaceBuildParameter,
) reply {
	given := func(p codersdk.WorkspaceBuildParameter) bool { return p.Name == RequiresParameter }
	w.hasParameter = w.hasParameter || slices.ContainsFunc(values, given)
	switch {
	case v.Archived:
		return message(http.StatusInternalServerError, "Archived template versions cannot be used to make a workspace.")
	case to == codersdk.WorkspaceTransitionDelete: // A deletion needs no parameter.
	case w.Refuses, s.hasKeyword(v, RequiresParameter) && !w.hasParameter:
		return badRequest("Unable to validate parameters", "Required parameter not provided")
	}
	values, valid := s.resolve(w, v, values)
	if !valid {
		return badRequest("Unable to validate parameters", "Immutable parameter changed")
	}
	b := &build{version: v, values: values, log: []codersdk.ProvisionerJobLog{}, agentLog: []codersdk.WorkspaceAgentLog{}}
	b.ID = uuid.New()
	b.CreatedAt = s.settings.Now()
	b.Transition = to
	b.InitiatorID = c.caller.ID
	b.WorkspaceID = w.ID
	b.TemplateVersionID = v.ID
	b.TemplateVersionName = v.Name
	b.Job = codersdk.ProvisionerJob{ID: uuid.New(), Status: codersdk.ProvisionerJobPending, Tags: v.Job.Tags}
	b.BuildNumber = int32(len(w.builds) + 1)
	b.Reason = codersdk.BuildReasonInitiator
	w.builds = append(w.builds, b)
	return reply{}
}

// resolve carries values over from the last build. As Coder does, it drops those that the version doesn't declare.
func (s *Server) resolve(
	w *workspace, v *version, given []codersdk.WorkspaceBuildParameter,
) (values []codersdk.WorkspaceBuildParameter, valid bool) {
	var last []codersdk.WorkspaceBuildParameter
	if len(w.builds) > 0 {
		last = w.latest().values
	}
	values = []codersdk.WorkspaceBuildParameter{}
	for _, match := range parameters.FindAllStringSubmatch(string(s.files[v.Job.FileID]), -1) {
		immutable := match[1] == "immutable"
		name := match[2]
		named := func(p codersdk.WorkspaceBuildParameter) bool { return p.Name == name }
		byPrecedence := slices.Concat(given, last, []codersdk.WorkspaceBuildParameter{{Name: name, Value: "default"}})
		value := byPrecedence[slices.IndexFunc(byPrecedence, named)]
		changed := slices.ContainsFunc(last, named) && !slices.Contains(last, value)
		if immutable && changed {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

// Autostop stops a workspace as Coder does when its time is up.
func (s *Server) Autostop(id uuid.UUID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := find(s.workspaces(), func(w *workspace) bool { return w.ID == id })
	s.addBuild(&call{caller: w.owner}, w, w.latest().version, codersdk.WorkspaceTransitionStop, nil)
	w.latest().Reason = codersdk.BuildReasonAutostop
}

func (s *Server) cancel(_ *call, b *build) reply {
	if b.Job.CompletedAt != nil || b.Job.CanceledAt != nil {
		return message(http.StatusBadRequest, "Job has already completed!")
	}
	b.Job.Status = codersdk.ProvisionerJobCanceling
	b.Job.CanceledAt = new(s.settings.Now())
	return message(http.StatusOK, "Job has been marked as canceled...")
}

// provision moves a workspace's last build one state on. Once that has ended, it moves its agent on.
func (s *Server) provision(w *workspace) {
	b := w.latest()
	now := s.settings.Now()
	switch b.Job.Status {
	case codersdk.ProvisionerJobPending:
		if s.settings.NoProvisioners {
			return
		}
		b.Job.Status = codersdk.ProvisionerJobRunning
		b.Job.StartedAt = &now
		s.apply(w)
	case codersdk.ProvisionerJobCanceling:
		b.Job.Status = codersdk.ProvisionerJobCanceled
		b.Job.CompletedAt = &now
	case codersdk.ProvisionerJobRunning:
		s.finishBuild(w, now)
	default:
		s.runAgent(b)
	}
}

// finishBuild ends a workspace's running build as its template's keywords say.
func (s *Server) finishBuild(w *workspace, now time.Time) {
	b := w.latest()
	starts := b.Transition == codersdk.WorkspaceTransitionStart
	if starts && s.hasKeyword(b.version, HangsStart) {
		return
	}
	b.Job.CompletedAt = &now
	if s.fails(w) {
		b.Job.Status = codersdk.ProvisionerJobFailed
		b.Job.Error = "terraform apply: exit status 1"
		b.addLog(codersdk.LogLevelError, "Error: quota exceeded")
		return
	}

	b.Job.Status = codersdk.ProvisionerJobSucceeded
	w.deleted = b.Transition == codersdk.WorkspaceTransitionDelete
	if w.deleted {
		w.Volumes = nil
	}
	if starts && s.hasKeyword(b.version, UsesOwnersToken) {
		w.owner.Status = codersdk.UserStatusActive
	}
	if starts && !s.hasKeyword(b.version, NoAgent) {
		b.agent = &codersdk.WorkspaceAgent{
			ID:             b.ID,
			Name:           "main",
			Status:         codersdk.WorkspaceAgentConnecting,
			LifecycleState: codersdk.WorkspaceAgentLifecycleCreated,
			Health:         codersdk.WorkspaceAgentHealth{Healthy: true}, // As in Coder, whatever comes of it.
			Apps:           []codersdk.WorkspaceApp{{Slug: "editor", Health: codersdk.WorkspaceAppHealthInitializing}},
		}
	}
}

func (s *Server) fails(w *workspace) bool {
	b := w.latest()
	if b.Transition == codersdk.WorkspaceTransitionDelete {
		return w.Fails || s.hasKeyword(b.version, FailsDelete)
	}
	starts := b.Transition == codersdk.WorkspaceTransitionStart
	return w.Fails || s.hasKeyword(b.version, FailsBuild) || (starts && s.hasKeyword(b.version, FailsStart))
}

// apply gives a workspace the volumes of its version, and logs a plan as Terraform does.
func (s *Server) apply(w *workspace) {
	b := w.latest()
	if b.Transition == codersdk.WorkspaceTransitionDelete {
		return
	}
	want := volumes.FindAllString(string(s.files[b.version.Job.FileID]), -1)
	b.addLog(codersdk.LogLevelInfo, "coder_agent.main: Plan to replace")
	for _, address := range w.Volumes {
		if !slices.Contains(want, address) {
			b.addLog(codersdk.LogLevelInfo, address+": Plan to delete")
			w.Lost = append(w.Lost, address)
		}
	}
	b.addLog(codersdk.LogLevelInfo, fmt.Sprintf("Plan: 1 to add, 0 to change, %d to destroy.", len(b.log)))
	w.Volumes = want
}

func (b *build) addLog(level codersdk.LogLevel, text string) {
	b.log = append(b.log, codersdk.ProvisionerJobLog{Source: codersdk.LogSourceProvisioner, Level: level, Output: text})
}

// runAgent moves a build's agent one state on: it connects, runs its script, and then its app gets a verdict.
func (s *Server) runAgent(b *build) {
	agent := b.agent
	if agent == nil || s.hasKeyword(b.version, NeverConnects) {
		return
	}
	if agent.LifecycleState == codersdk.WorkspaceAgentLifecycleStartError {
		return
	}
	switch {
	case agent.Status == codersdk.WorkspaceAgentConnecting:
		agent.Status = codersdk.WorkspaceAgentConnected
		agent.LifecycleState = codersdk.WorkspaceAgentLifecycleStarting
	case s.hasKeyword(b.version, FailsScript):
		agent.LifecycleState = codersdk.WorkspaceAgentLifecycleStartError
		line := codersdk.WorkspaceAgentLog{Level: codersdk.LogLevelError, Output: "sh: editor: not found"}
		for _, variable := range b.version.variables {
			line.Output += " with " + variable.Value
		}
		b.agentLog = append(b.agentLog, line)
	case agent.LifecycleState == codersdk.WorkspaceAgentLifecycleStarting:
		agent.LifecycleState = codersdk.WorkspaceAgentLifecycleReady
	case s.hasKeyword(b.version, UnhealthyApp):
		agent.Apps[0].Health = codersdk.WorkspaceAppHealthUnhealthy
	default:
		agent.Apps[0].Health = codersdk.WorkspaceAppHealthHealthy
	}
}
