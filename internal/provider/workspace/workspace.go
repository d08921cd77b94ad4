// Package workspace manages people's workspaces. Each reconcile asks for one build at most, and none waits for it. At
// rest it calls only paths of its own workspace, since Coder limits the calls to each path.
package workspace

import (
	"cmp"
	"context"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of Workspace.
var Kind = reconciler.Kind{
	Name: v1alpha1.KindWorkspace, Connector: reconciler.WithConnector(connect), LeavesMarker: true,
}

func connect(s *reconciler.Scope, cr *v1alpha1.Workspace) managed.TypedExternalClient[*v1alpha1.Workspace] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider, memory: recall(cr)}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.WorkspaceParameters
	status *v1alpha1.WorkspaceObservation
	memory memory

	owner     uuid.UUID         // Known only after resolve,
	template  codersdk.Template // as is this.
	workspace *codersdk.Workspace
	steps     []func(context.Context) error // Observe plans them, and Update takes them.
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Workspace) (o managed.ExternalObservation, err error) {
	if e.Deleting() {
		o.ResourceExists, err = e.observeDeletion(ctx)
		return o, err
	}
	if err = e.find(ctx); err == nil && e.workspace != nil {
		err = e.claim(ctx)
	}
	if err != nil || e.workspace == nil || e.Waiting != nil {
		return managed.ExternalObservation{ResourceExists: e.Waiting != nil, ResourceUpToDate: true}, err
	}
	e.show()

	edits := e.edits()
	if err := e.planSchedule(edits); err != nil {
		return o, err
	}
	if err := e.planBuild(ctx, edits); err != nil {
		return o, err
	}
	e.memory.Applied = edits.applied
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: len(e.steps) == 0}, e.remember(ctx)
}

// show leaves out what moves while someone works, such as the deadline, so that nothing is written then.
func (e *external) show() {
	w, b := e.workspace, e.workspace.LatestBuild
	*e.status = v1alpha1.WorkspaceObservation{
		ID: w.ID.String(), Name: w.Name, User: w.OwnerName, Template: w.TemplateName,
		TemplateVersion: b.TemplateVersionName, Outdated: w.Outdated,
		Status: string(b.Status), BuildNumber: b.BuildNumber, BuildReason: string(b.Reason),
		AutostartSchedule: ptr.Deref(w.AutostartSchedule, ""),
		PendingUpdate:     e.status.PendingUpdate, // It stays through a failed reconcile, or its rehearsal would end.
	}
	if w.TTLMillis != nil {
		e.status.TTL = (time.Duration(*w.TTLMillis) * time.Millisecond).String()
	}
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.Workspace) (c managed.ExternalCreation, err error) {
	req := codersdk.CreateWorkspaceRequest{
		Name: e.spec.Name, TemplateID: e.template.ID, AutostartSchedule: e.spec.AutostartSchedule,
		RichParameterValues: values(e.spec.Parameters),
	}
	if req.TTLMillis, err = e.ttl(); err != nil {
		return c, err
	}
	if e.spec.TemplateVersion != "" {
		v, err := e.pin(ctx, e.template)
		if err != nil {
			return c, err
		}
		req.TemplateID, req.TemplateVersionID = uuid.Nil, v.ID // Coder takes only one of the two.
	}
	err = e.CreateNamed(ctx, path(e.owner, e.spec.Name), func() error {
		_, err := e.Coder.CreateUserWorkspace(ctx, e.owner.String(), req)
		return reconciler.Wrap(err, "create the workspace")
	})
	if providers := coder.MissingExternalAuth(err); len(providers) > 0 {
		return c, reconciler.Problemf(v1alpha1.ReasonExternalAuthRequired, msgExternalAuth, providers)
	}
	return c, err
}

// Update takes every step, so that a schedule which Coder refuses doesn't keep the workspace from being stopped.
func (e *external) Update(ctx context.Context, _ *v1alpha1.Workspace) (u managed.ExternalUpdate, err error) {
	for _, take := range e.steps {
		err = cmp.Or(err, take(ctx))
	}
	return u, err
}
