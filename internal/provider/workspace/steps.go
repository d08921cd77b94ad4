package workspace

import (
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A step is one change in Coder. It is plain data, so a decision can be compared in a test.
type step interface {
	take(ctx context.Context, s *reconciler.Scope) error
}

type setTTL struct {
	workspace uuid.UUID
	millis    int64
}

func (t setTTL) take(ctx context.Context, s *reconciler.Scope) error {
	req := codersdk.UpdateWorkspaceTTLRequest{TTLMillis: &t.millis}
	return reconciler.Wrap(s.Coder.UpdateWorkspaceTTL(ctx, t.workspace, req), "set the TTL")
}

type setAutostart struct {
	workspace uuid.UUID
	schedule  string
}

func (a setAutostart) take(ctx context.Context, s *reconciler.Scope) error {
	req := codersdk.UpdateWorkspaceAutostartRequest{Schedule: &a.schedule}
	return reconciler.Wrap(s.Coder.UpdateWorkspaceAutostart(ctx, a.workspace, req), "set the autostart schedule")
}

// requestBuild stores a request and then makes it, so that the build is known for ours even after a crash.
type requestBuild struct {
	workspace uuid.UUID
	request   codersdk.CreateWorkspaceBuildRequest
	memory    memory
}

func newRequestBuild(f facts, req codersdk.CreateWorkspaceBuildRequest) *requestBuild {
	return &requestBuild{workspace: f.workspace.ID, request: req, memory: withRequest(f, req.Transition)}
}

func (b requestBuild) take(ctx context.Context, s *reconciler.Scope) error {
	if err := remember(ctx, s, b.memory); err != nil {
		return err
	}
	_, err := s.Coder.CreateWorkspaceBuild(ctx, b.workspace, b.request)
	if coder.Is(err, coder.Conflict) { // Another build has just begun, and the next reconcile sees it.
		return nil
	}
	return reconciler.Wrap(err, string(b.request.Transition)+" the workspace")
}

// create makes the workspace that the spec describes.
func create(ctx context.Context, s *reconciler.Scope, spec v1alpha1.WorkspaceParameters, named target) error {
	ttl, err := parseTTL(spec)
	if err != nil {
		return err
	}
	req := codersdk.CreateWorkspaceRequest{
		Name:                spec.Name,
		TemplateID:          named.template.ID,
		TTLMillis:           ttl,
		AutostartSchedule:   spec.AutostartSchedule,
		RichParameterValues: buildParameters(spec.Parameters),
	}
	if spec.TemplateVersion != "" {
		v, err := findVersion(ctx, s, named.template, spec.TemplateVersion)
		if err != nil {
			return err
		}
		req.TemplateVersionID = v.ID
		req.TemplateID = uuid.Nil // Coder takes only one of the two.
	}

	err = s.CreateNamed(ctx, path(named.owner, spec.Name), func() error {
		_, err := s.Coder.CreateUserWorkspace(ctx, named.owner.String(), req)
		return reconciler.Wrap(err, "create the workspace")
	})
	if providers := coder.MissingExternalAuth(err); len(providers) > 0 {
		return reconciler.Problemf(v1alpha1.ReasonExternalAuthRequired, msgExternalAuth, providers)
	}
	return err
}
