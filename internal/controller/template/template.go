// Package template manages Coder's templates. Each reconcile takes one step, and none waits for an import.
package template

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// Kind is the controller of Template.
var Kind = reconciler.Kind{Name: v1alpha1.KindTemplate, Connector: reconciler.WithConnector(connect)}

func connect(s *reconciler.Scope, cr *v1alpha1.Template) managed.TypedExternalClient[*v1alpha1.Template] {
	return &external{Scope: s, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
}

type external struct {
	*reconciler.Scope
	spec   v1alpha1.TemplateParameters
	status *v1alpha1.TemplateObservation

	org      uuid.UUID
	ttl      *int64 // in milliseconds; nil leaves it alone
	content  content
	template *codersdk.Template
	version  *codersdk.TemplateVersion // the latest with the current content
	step     step
}

func (e *external) Observe(ctx context.Context, _ *v1alpha1.Template) (o managed.ExternalObservation, err error) {
	if err := e.prepare(ctx); err != nil || e.org == uuid.Nil {
		return o, err
	}
	if e.template, err = e.find(ctx); err != nil {
		return o, err
	}
	if e.template == nil {
		e.status.ID, e.status.ActiveVersionID = "", ""
		err = e.observeFirstVersion(ctx)
		// While an import runs there is nothing to create.
		return managed.ExternalObservation{ResourceExists: e.Waiting != nil, ResourceUpToDate: true}, err
	}

	o.ResourceExists = true
	if e.version, err = e.currentVersion(ctx); err != nil || e.Deleting() {
		return o, err
	}
	if e.version != nil && e.version.ID == e.template.ActiveVersionID {
		e.status.PendingVersionID, e.status.RefusedContent = "", ""
	} else {
		err = e.plan(ctx)
	}
	o.ResourceUpToDate = e.step == stepNone && !e.drifted()
	return o, err
}

func (e *external) prepare(ctx context.Context) (err error) {
	if !e.Deleting() {
		if err := e.validate(); err != nil {
			return err
		}
		if e.content, err = e.load(ctx); err != nil {
			return err
		}
	}
	e.org, err = e.Organization(ctx, e.spec.Organization)
	return err
}

// validate refuses what Coder would refuse only after the import.
func (e *external) validate() error {
	if err := codersdk.NameValid(e.spec.Name); err != nil {
		return invalid(msgBadName, err)
	}
	e.spec.DisplayName = strings.TrimSpace(e.spec.DisplayName)
	if err := codersdk.DisplayNameValid(e.spec.DisplayName); err != nil {
		return invalid(msgBadDisplayName, err)
	}
	if e.spec.DefaultTTL == "" {
		return nil
	}
	ttl, err := time.ParseDuration(e.spec.DefaultTTL)
	if err != nil || ttl < 0 {
		return invalid(msgBadTTL, e.spec.DefaultTTL)
	}
	e.ttl = new(ttl.Milliseconds())
	return nil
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

func (e *external) observeFirstVersion(ctx context.Context) (err error) {
	if e.Deleting() {
		return nil
	}
	if e.version, err = e.firstVersion(ctx); err != nil {
		return err
	}
	return e.plan(ctx)
}

// currentVersion makes sure that the template is ours, and returns its version with the current
// content, if any. At rest that is the active one, and the history isn't read.
func (e *external) currentVersion(ctx context.Context) (*codersdk.TemplateVersion, error) {
	active, err := e.Coder.TemplateVersion(ctx, e.template.ActiveVersionID)
	if err != nil {
		return nil, reconciler.Wrap(err, "get the active version")
	}
	if e.Owns(e.identify(active)) {
		e.status.ID, e.status.ActiveVersionID = e.template.ID.String(), active.ID.String()
		if e.Deleting() || e.attempt(active.Name) > 0 {
			return &active, nil
		}
	}
	req := codersdk.TemplateVersionsByTemplateRequest{TemplateID: e.template.ID, IncludeArchived: true}
	all, err := e.Coder.TemplateVersionsByTemplate(ctx, req)
	if err != nil {
		return nil, reconciler.Wrap(err, "list the versions")
	}
	if ours, _ := reconciler.Find(e.Scope, all, e.spec.AdoptExisting, e.identify); ours == nil {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, msgNameTaken, e.spec.Name)
	}
	e.status.ID = e.template.ID.String()
	v := e.latest(all)
	if v == nil || v.Job.Status != codersdk.ProvisionerJobPending {
		return v, nil
	}
	// The list doesn't say whether any provisioner can take a job.
	pending, err := e.Coder.TemplateVersion(ctx, v.ID)
	return &pending, reconciler.Wrap(err, "get the version")
}

func (e *external) drifted() bool {
	t := e.template
	return t.Name != e.spec.Name ||
		t.DisplayName != cmp.Or(e.spec.DisplayName, t.DisplayName) ||
		t.Description != cmp.Or(e.spec.Description, t.Description) ||
		t.Icon != cmp.Or(e.spec.Icon, t.Icon) ||
		(e.ttl != nil && *e.ttl != t.DefaultTTLMillis)
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.Template) (c managed.ExternalCreation, err error) {
	if e.step == stepUpload {
		return c, e.upload(ctx)
	}
	_, err = e.Coder.CreateTemplate(ctx, e.org, codersdk.CreateTemplateRequest{
		Name:             e.spec.Name,
		DisplayName:      e.spec.DisplayName,
		Description:      e.spec.Description,
		Icon:             e.spec.Icon,
		DefaultTTLMillis: e.ttl,
		VersionID:        e.version.ID,
	})
	return c, reconciler.Wrap(err, "create the template")
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.Template) (u managed.ExternalUpdate, err error) {
	if e.drifted() {
		if _, err := e.Coder.UpdateTemplateMeta(ctx, e.template.ID, e.settings()); err != nil {
			return u, reconciler.Wrap(err, "update the template")
		}
	}
	switch e.step {
	case stepUpload:
		return u, e.upload(ctx)
	case stepActivate:
		return u, reconciler.Wrap(e.Coder.Promote(ctx, e.template.ID, e.version.ID), "activate the version")
	}
	return u, nil
}

// settings repeats those that we don't manage, which Coder 2.30 would otherwise reset.
func (e *external) settings() codersdk.UpdateTemplateMeta {
	t := e.template
	return codersdk.UpdateTemplateMeta{
		Name:             &e.spec.Name,
		DisplayName:      new(cmp.Or(e.spec.DisplayName, t.DisplayName)),
		Description:      new(cmp.Or(e.spec.Description, t.Description)),
		Icon:             new(cmp.Or(e.spec.Icon, t.Icon)),
		DefaultTTLMillis: cmp.Or(e.ttl, &t.DefaultTTLMillis),

		ActivityBumpMillis:             &t.ActivityBumpMillis,
		AllowUserAutostart:             &t.AllowUserAutostart,
		AllowUserAutostop:              &t.AllowUserAutostop,
		AllowUserCancelWorkspaceJobs:   &t.AllowUserCancelWorkspaceJobs,
		FailureTTLMillis:               &t.FailureTTLMillis,
		TimeTilDormantMillis:           &t.TimeTilDormantMillis,
		TimeTilDormantAutoDeleteMillis: &t.TimeTilDormantAutoDeleteMillis,
		RequireActiveVersion:           &t.RequireActiveVersion,
	}
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.Template) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, reconciler.Wrap(e.Coder.DeleteTemplate(ctx, e.template.ID), "delete the template")
}
