// Package template manages Coder's templates. Each reconcile takes one step, and none waits for an import or a build.
package template

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// Kind is the controller of Template.
var Kind = reconciler.Kind{Name: v1alpha1.KindTemplate, Connector: reconciler.WithConnector(connect), CleanUp: cleanUp}

func connect(s *reconciler.Scope, cr *v1alpha1.Template) managed.TypedExternalClient[*v1alpha1.Template] {
	return newExternal(s, cr)
}

func newExternal(s *reconciler.Scope, cr *v1alpha1.Template) *external {
	return &external{Scope: s, cr: cr, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

// A step is a change in Coder. Observe plans the steps, and Create or Update takes them.
type step func(context.Context) error

type external struct {
	*reconciler.Scope
	cr     *v1alpha1.Template
	spec   v1alpha1.TemplateParameters
	status *v1alpha1.TemplateObservation

	org       uuid.UUID
	content   content
	template  *codersdk.Template
	active    codersdk.TemplateVersion
	version   *codersdk.TemplateVersion // the latest with the current content
	workspace *codersdk.Workspace       // the test workspace
	pins      []*rehearsal              // those that pinned workspaces wait for
	steps     []step
}

func (e *external) plan(s step) { e.steps = append(e.steps, s) }

// Observe lets no problem with the spec keep a test workspace running.
func (e *external) Observe(ctx context.Context, _ *v1alpha1.Template) (o managed.ExternalObservation, err error) {
	if e.OnlyObserves() {
		return e.look(ctx)
	}
	if stored := e.status.TestWorkspace; stored != nil {
		if err := e.observeTestWorkspace(ctx, stored.Name); err != nil {
			return o, err
		}
	}
	o, err = e.observe(ctx)
	problem, _ := errors.AsType[*reconciler.Problem](err)
	if problem == nil {
		return o, err
	}
	if e.workspace == nil {
		e.status.TestWorkspace = nil
		return o, err
	}
	o = managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}
	if e.Deleting() {
		return o, nil
	}
	e.Waiting, e.steps = problem, nil
	err = e.planDeletion(ctx)
	e.MaintenanceDue = len(e.steps) > 0
	return o, err
}

func (e *external) observe(ctx context.Context) (o managed.ExternalObservation, err error) {
	if err := e.prepare(ctx); err != nil || e.org == uuid.Nil {
		return o, err
	}
	if e.template, err = e.findManaged(ctx); err != nil {
		return o, err
	}
	if w := e.workspace; w != nil && (e.template == nil || w.TemplateID != e.template.ID) {
		return o, reconciler.Problemf(v1alpha1.ReasonTesting, msgDeleting, w.FullName())
	}
	if e.template == nil {
		err = e.planCreation(ctx)
		// While an import runs there is nothing to create.
		return managed.ExternalObservation{ResourceExists: e.Waiting != nil, ResourceUpToDate: true}, err
	}

	o.ResourceExists = true
	if err := e.observeVersions(ctx); err != nil {
		return o, err
	}
	if e.pins, err = e.pinRehearsals(ctx); err != nil {
		return o, err
	}
	if e.mayHaveLostTestWorkspace() {
		err = e.observeTestWorkspace(ctx, e.testWorkspacePath())
	}
	if err != nil || e.Deleting() {
		return o, err
	}
	e.forgetDeprecation()
	ignored, err := e.planSettings(ctx)
	if err != nil {
		return o, err
	}
	wanted, err := e.planPromotion(ctx)
	if err != nil {
		return o, err
	}
	if e.Waiting == nil {
		e.Waiting = ignored
	}
	o.ResourceUpToDate = len(e.steps) == 0

	// What follows concerns workspaces, and leaves a ready template ready.
	wanted = cmp.Or(wanted, e.nextPinRehearsal())
	if wanted == nil {
		if wanted, err = e.planWorkspaces(ctx); err != nil {
			return o, err
		}
	}
	err = e.planTest(ctx, wanted)
	e.MaintenanceDue = len(e.steps) > 0
	return o, err
}

func (e *external) prepare(ctx context.Context) (err error) {
	if !e.Deleting() {
		if err := validate(&e.spec); err != nil {
			return err
		}
		if e.content, err = e.load(ctx); err != nil {
			return err
		}
	}
	e.org, err = e.Organization(ctx, e.spec.Organization, e.spec.OrganizationReferences)
	return err
}

// find looks by name, and then for the template that we knew under another name. A deletion prefers
// that one, since a rename may have failed on someone else's.
func (e *external) find(ctx context.Context) (*codersdk.Template, error) {
	named, err := coder.Found(e.Coder.TemplateByName(ctx, e.org, e.spec.Name))
	id, unknown := uuid.Parse(e.status.ID)
	if err != nil || unknown != nil || (named != nil && (named.ID == id || !e.Deleting())) {
		return named, reconciler.Wrap(err, "get the template")
	}
	known, err := coder.Found(e.Coder.Template(ctx, id))
	if known == nil || known.OrganizationID != e.org {
		return named, reconciler.Wrap(err, "get the template")
	}
	return known, nil
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.Template) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.takeSteps(ctx)
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.Template) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.takeSteps(ctx)
}

// takeSteps goes on after a failure, so that a refused setting holds up no test.
func (e *external) takeSteps(ctx context.Context) (err error) {
	for _, take := range e.steps {
		err = cmp.Or(err, take(ctx))
	}
	if err == nil && len(e.steps) > 0 && e.status.TestWorkspace != nil {
		e.requeueIn(fastestPoll)
	}
	return err
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.Template) (d managed.ExternalDelete, err error) {
	if err := e.removeTestWorkspace(ctx); err != nil {
		return d, err
	}
	return d, reconciler.Wrap(e.Coder.DeleteTemplate(ctx, e.template.ID), "delete the template")
}

// requeueIn asks for the next reconcile after that time at the latest.
func (e *external) requeueIn(wait time.Duration) {
	if at := e.Now.Add(wait); e.RequeueAt.IsZero() || at.Before(e.RequeueAt) {
		e.RequeueAt = at
	}
}

// identify returns a short hash of values.
func identify(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // They are plain data.
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
