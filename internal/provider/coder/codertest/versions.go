package codertest

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"
)

// The fake runs no Terraform. Files that hold one of these keywords fail as real ones can.
const (
	// FailsImport makes the import job fail, with a log that repeats the variables' values.
	FailsImport = "codertest_fails_import"
	// FailsParse makes the server refuse to create the version.
	FailsParse = "codertest_fails_parse"
)

type version struct {
	codersdk.TemplateVersion
	variables []codersdk.VariableValue
	log       []codersdk.ProvisionerJobLog
}

func (v *version) of(template uuid.UUID) bool {
	return v.TemplateID != nil && *v.TemplateID == template
}

// ReapJobs fails the pending imports and builds, as Coder does after half an hour.
func (s *Server) ReapJobs() {
	s.mu.Lock()
	defer s.mu.Unlock()
	jobs := collect(s.versions, func(v *version) (*codersdk.ProvisionerJob, bool) { return &v.Job, true })
	for _, w := range s.workspaces() {
		jobs = append(jobs, &w.latest().Job)
	}
	for _, job := range jobs {
		if job.Status == codersdk.ProvisionerJobPending {
			job.Status = codersdk.ProvisionerJobFailed
			job.Error = "Coder: Build has been detected as pending for 30 minutes and has been terminated by the reaper."
		}
	}
}

func (s *Server) versionByID(id string) *version {
	return find(s.versions, func(v *version) bool { return v.ID.String() == id })
}

func (s *Server) versionInPath(c *call) *version { return s.versionByID(c.PathValue("version")) }

func getLog(_ *call, v *version) reply { return ok(v.log) }

func (s *Server) upload(c *call) reply {
	body, err := io.ReadAll(c.Body)
	if err != nil || c.Header.Get("Content-Type") != codersdk.ContentTypeTar {
		return message(http.StatusBadRequest, "Unsupported content type header.")
	}
	id := uuid.NewSHA1(uuid.Nil, body)
	if _, known := s.files[id]; known {
		return ok(codersdk.UploadResponse{ID: id})
	}
	s.files[id] = body
	return created(codersdk.UploadResponse{ID: id})
}

func (s *Server) createVersion(c *call, req codersdk.CreateTemplateVersionRequest) reply {
	file, known := s.files[req.FileID]
	switch {
	case codersdk.TemplateVersionNameValid(req.Name) != nil:
		return invalid("name")
	case !known:
		return message(http.StatusNotFound, "File not found.")
	case bytes.Contains(file, []byte(FailsParse)):
		return badRequest("Unable to parse workspace tags", "main.tf:1: Unclosed configuration block")
	case find(s.versions, func(v *version) bool { return v.of(req.TemplateID) && v.Name == req.Name }) != nil:
		return message(http.StatusConflict, "A template version with that name already exists for this template.")
	}
	v := &version{variables: req.UserVariableValues, log: []codersdk.ProvisionerJobLog{}}
	v.ID = uuid.New()
	v.OrganizationID = c.org.ID
	v.Name = req.Name
	v.Message = req.Message
	v.CreatedAt = s.settings.Now()
	v.CreatedBy = c.caller.MinimalUser
	v.Job = codersdk.ProvisionerJob{
		ID: uuid.New(), Status: codersdk.ProvisionerJobPending, Type: codersdk.ProvisionerJobTypeTemplateVersionImport,
		FileID: req.FileID, Tags: req.ProvisionerTags, Input: codersdk.ProvisionerJobInput{TemplateVersionID: &v.ID},
	}
	if req.TemplateID != uuid.Nil {
		v.TemplateID = &req.TemplateID
	}
	s.versions = append(s.versions, v)
	return created(s.view(v))
}

func (s *Server) view(v *version) codersdk.TemplateVersion {
	out := v.TemplateVersion
	out.TemplateID = cmp.Or(v.TemplateID, new(uuid.UUID)) // Coder writes zeros for none.
	if v.Job.Status == codersdk.ProvisionerJobPending {
		out.MatchedProvisioners = &codersdk.MatchedProvisioners{Count: 1, Available: 1}
		if s.settings.NoProvisioners {
			out.MatchedProvisioners = &codersdk.MatchedProvisioners{}
		}
	}
	return out
}

// work moves a job one state on. It runs whenever someone has looked, so a test needs no clock.
func (s *Server) work(v *version) {
	switch {
	case v.Job.Status == codersdk.ProvisionerJobPending && !s.settings.NoProvisioners:
		v.Job.Status = codersdk.ProvisionerJobRunning
	case v.Job.Status == codersdk.ProvisionerJobCanceling:
		v.Job.Status = codersdk.ProvisionerJobCanceled
	case v.Job.Status != codersdk.ProvisionerJobRunning: // It waits for a provisioner, or has ended.
	case s.hasKeyword(v, FailsImport):
		v.Job.Status = codersdk.ProvisionerJobFailed
		v.Job.Error = "terraform plan: exit status 1"
		line := codersdk.ProvisionerJobLog{Source: codersdk.LogSourceProvisioner, Level: codersdk.LogLevelError}
		line.Output = "Error: Invalid resource type"
		for _, variable := range v.variables {
			line.Output += " with " + variable.Value
		}
		v.log = append(v.log, line)
	default:
		v.Job.Status = codersdk.ProvisionerJobSucceeded
	}
}

func (s *Server) getVersion(_ *call, v *version) reply {
	defer s.work(v)
	return ok(s.view(v))
}

func (s *Server) patchVersion(c *call, v *version) reply {
	return withBody(func(_ *call, req codersdk.PatchTemplateVersionRequest) reply {
		v.Name = cmp.Or(req.Name, v.Name)
		v.Message = ptr.Deref(req.Message, v.Message)
		return ok(s.view(v))
	})(c)
}

func (s *Server) cancelImport(_ *call, v *version) reply {
	if !v.Job.Status.Active() || v.Job.CanceledAt != nil {
		return message(http.StatusBadRequest, "Job has already completed!")
	}
	v.Job.Status = codersdk.ProvisionerJobCanceling
	v.Job.CanceledAt = new(s.settings.Now())
	return message(http.StatusOK, "Job has been marked as canceled...")
}

func (s *Server) archive(archived bool) func(*call, *version) reply {
	return func(_ *call, v *version) reply {
		active := find(s.templates, func(t *template) bool { return t.ActiveVersionID == v.ID }) != nil
		used := find(s.workspaces(), func(w *workspace) bool { return w.latest().version == v }) != nil
		switch {
		case v.Archived == archived:
			return message(http.StatusBadRequest, "Template version is in that state already")
		case archived && (active || used || v.Job.Status.Active()):
			return message(http.StatusInternalServerError, "Internal error fetching template version.")
		}
		v.Archived = archived
		return ok("Done.")
	}
}

// hasKeyword reports whether a version's files hold one of the keywords that steer the fake.
func (s *Server) hasKeyword(v *version, keyword string) bool {
	return bytes.Contains(s.files[v.Job.FileID], []byte(keyword))
}

func getVariables(_ *call, v *version) reply {
	all := []codersdk.TemplateVersionVariable{}
	for _, given := range v.variables {
		all = append(all, codersdk.TemplateVersionVariable{Name: given.Name, Value: "*redacted*", Sensitive: true})
	}
	return ok(all)
}

func (s *Server) getParameters(_ *call, v *version) reply {
	all := []codersdk.TemplateVersionParameter{}
	if s.hasKeyword(v, RequiresParameter) {
		all = append(all, codersdk.TemplateVersionParameter{Name: RequiresParameter, Required: true})
		if s.hasKeyword(v, OffersOption) {
			all[0].Options = []codersdk.TemplateVersionParameterOption{{Value: "option"}, {Value: "another"}}
		}
	}
	return ok(all)
}

func (s *Server) getPresets(_ *call, v *version) reply {
	all := []codersdk.Preset{}
	if s.hasKeyword(v, OffersPreset) {
		values := []codersdk.PresetParameter{{Name: RequiresParameter, Value: "preset"}}
		all = append(all, codersdk.Preset{ID: v.ID, Name: "usual", Parameters: values})
	}
	return ok(all)
}

func (s *Server) getExternalAuth(c *call, v *version) reply {
	all := []codersdk.TemplateVersionExternalAuth{}
	if s.hasKeyword(v, RequiresExternalAuth) {
		provider := codersdk.TemplateVersionExternalAuth{ID: RequiresExternalAuth, Authenticated: c.caller.externalAuth}
		all = append(all, provider)
	}
	return ok(all)
}

func (s *Server) listVersions(c *call, t *template) reply {
	archived := c.URL.Query().Get("include_archived") == "true"
	return ok(collect(s.versions, func(v *version) (codersdk.TemplateVersion, bool) {
		if v.of(t.ID) {
			defer s.work(v)
		}
		return v.TemplateVersion, v.of(t.ID) && (archived || !v.Archived) // With no matched provisioners, as in Coder.
	}))
}

func (s *Server) listJobs(c *call) reply {
	jobs := collect(s.versions, func(v *version) (codersdk.ProvisionerJob, bool) {
		job := v.Job
		job.Metadata.TemplateVersionName = v.Name
		if v.TemplateID != nil {
			job.Metadata.TemplateID = *v.TemplateID
		}
		return job, v.OrganizationID == c.org.ID
	})
	slices.Reverse(jobs)
	return ok(jobs)
}
