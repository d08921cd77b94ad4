// Package template manages Coder's templates. Each pass takes one step, and none waits for an import.
package template

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// Kind is the behaviour of Template.
var Kind = reconciler.Kind{
	Name: v1alpha1.KindTemplate,
	External: func(p *reconciler.Pass) reconciler.External {
		cr := p.Resource.(*v1alpha1.Template)
		return &external{Pass: p, spec: cr.Spec.ForProvider, status: &cr.Status.AtProvider}
	},
	Inputs: func(mg reconciler.Managed) reconciler.Inputs {
		spec := mg.(*v1alpha1.Template).Spec.ForProvider
		var in reconciler.Inputs
		if ref := spec.ConfigMapRef; ref != nil {
			in.ConfigMaps = []string{ref.Name}
		}
		for _, v := range spec.Variables {
			if v.SecretRef != nil {
				in.Secrets = append(in.Secrets, v.SecretRef.Name)
			}
		}
		return in
	},
}

type external struct {
	*reconciler.Pass
	spec   v1alpha1.TemplateParameters
	status *v1alpha1.TemplateObservation

	org      uuid.UUID
	ttl      *int64 // in milliseconds; nil leaves it alone
	content  content
	template *codersdk.Template
	version  *codersdk.TemplateVersion // the latest with the current content
	step     step
}

func (e *external) Observe(ctx context.Context) (reconciler.Observation, error) {
	if err := e.prepare(ctx); err != nil || e.org == uuid.Nil {
		return reconciler.Observation{}, err
	}
	var err error
	if e.template, err = e.find(ctx); err != nil {
		return reconciler.Observation{}, err
	}
	if e.template == nil {
		return e.observeLoose(ctx)
	}

	if e.version, err = e.currentVersion(ctx); err != nil || e.Deleting() {
		return reconciler.Observation{Exists: true}, err
	}
	o := reconciler.Observation{Exists: true}
	if e.version != nil && e.version.ID == e.template.ActiveVersionID {
		e.status.PendingVersionID, e.status.RefusedContent = "", ""
	} else if o.Waiting, err = e.plan(ctx); err != nil {
		return o, err
	}
	o.Drifted = e.step != stepNone || e.drifted()
	return o, nil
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
		return invalid("choose another name for the template: %s", err)
	}
	e.spec.DisplayName = strings.TrimSpace(e.spec.DisplayName)
	if err := codersdk.DisplayNameValid(e.spec.DisplayName); err != nil {
		return invalid("choose another displayName: it %s", err)
	}
	if e.spec.DefaultTTL == "" {
		return nil
	}
	ttl, err := time.ParseDuration(e.spec.DefaultTTL)
	if err != nil || ttl < 0 {
		return invalid("defaultTTL %q is not a duration: use one such as 8h", e.spec.DefaultTTL)
	}
	e.ttl = new(ttl.Milliseconds())
	return nil
}

// find looks by name, and then for the template that we knew under another name. A deletion prefers
// that one, since a rename may have failed on someone else's.
func (e *external) find(ctx context.Context) (*codersdk.Template, error) {
	named, err := existing(e.Coder.TemplateByName(ctx, e.org, e.spec.Name))
	id, unknown := uuid.Parse(e.status.ID)
	if err != nil || unknown != nil || (named != nil && (named.ID == id || !e.Deleting())) {
		return named, err
	}
	known, err := existing(e.Coder.Template(ctx, id))
	if known == nil || known.OrganizationID != e.org {
		return named, err
	}
	return known, nil
}

// existing turns a missing template into nil.
func existing(t codersdk.Template, err error) (*codersdk.Template, error) {
	switch {
	case coder.Is(err, coder.NotFound):
		return nil, nil
	case err != nil:
		return nil, reconciler.Wrap(err, "get the template")
	}
	return &t, nil
}

// observeLoose is for the time before the template exists. While an import runs there is nothing to create.
func (e *external) observeLoose(ctx context.Context) (reconciler.Observation, error) {
	e.status.ID, e.status.ActiveVersionID = "", ""
	if e.Deleting() {
		return reconciler.Observation{}, nil
	}
	var err error
	if e.version, err = e.looseVersion(ctx); err != nil {
		return reconciler.Observation{}, err
	}
	waiting, err := e.plan(ctx)
	return reconciler.Observation{Exists: waiting != nil, Waiting: waiting}, err
}

// currentVersion makes sure that the template is ours, and returns its version with the current
// content, if any. At rest that is the active one, and the history isn't read.
func (e *external) currentVersion(ctx context.Context) (*codersdk.TemplateVersion, error) {
	active, err := e.Coder.TemplateVersion(ctx, e.template.ActiveVersionID)
	if err != nil {
		return nil, reconciler.Wrap(err, "get the active version")
	}
	if e.marked(active) {
		e.status.ID, e.status.ActiveVersionID = e.template.ID.String(), active.ID.String()
		if e.Deleting() || e.attempt(active.Name) > 0 {
			return &active, nil
		}
	}
	all, err := e.Coder.TemplateVersionsByTemplate(ctx, codersdk.TemplateVersionsByTemplateRequest{TemplateID: e.template.ID, IncludeArchived: true})
	if err != nil {
		return nil, reconciler.Wrap(err, "list the versions")
	}
	if adopt := e.spec.AdoptExisting && !e.Deleting(); !adopt && !slices.ContainsFunc(all, e.marked) {
		return nil, reconciler.Problemf(v1alpha1.ReasonNameTaken, "Coder has a template %q that this resource didn't make, which is left alone: choose another name, or set adoptExisting", e.spec.Name)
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

func (e *external) Create(ctx context.Context) (managed.ConnectionDetails, error) {
	if e.step == stepUpload {
		return nil, e.upload(ctx)
	}
	_, err := e.Coder.CreateTemplate(ctx, e.org, codersdk.CreateTemplateRequest{
		Name:             e.spec.Name,
		DisplayName:      e.spec.DisplayName,
		Description:      e.spec.Description,
		Icon:             e.spec.Icon,
		DefaultTTLMillis: e.ttl,
		VersionID:        e.version.ID,
	})
	return nil, reconciler.Wrap(err, "create the template")
}

func (e *external) Update(ctx context.Context) (managed.ConnectionDetails, error) {
	if e.drifted() {
		if _, err := e.Coder.UpdateTemplateMeta(ctx, e.template.ID, e.settings()); err != nil {
			return nil, reconciler.Wrap(err, "update the template")
		}
	}
	switch e.step {
	case stepUpload:
		return nil, e.upload(ctx)
	case stepActivate:
		return nil, reconciler.Wrap(e.Coder.Promote(ctx, e.template.ID, e.version.ID), "activate the version")
	}
	return nil, nil
}

// settings repeats those that we don't manage, which Coder would otherwise reset.
func (e *external) settings() codersdk.UpdateTemplateMeta {
	t := e.template
	return codersdk.UpdateTemplateMeta{
		Name:             e.spec.Name,
		DisplayName:      new(cmp.Or(e.spec.DisplayName, t.DisplayName)),
		Description:      new(cmp.Or(e.spec.Description, t.Description)),
		Icon:             new(cmp.Or(e.spec.Icon, t.Icon)),
		DefaultTTLMillis: *cmp.Or(e.ttl, &t.DefaultTTLMillis),

		ActivityBumpMillis:             t.ActivityBumpMillis,
		AllowUserAutostart:             t.AllowUserAutostart,
		AllowUserAutostop:              t.AllowUserAutostop,
		AllowUserCancelWorkspaceJobs:   t.AllowUserCancelWorkspaceJobs,
		FailureTTLMillis:               t.FailureTTLMillis,
		TimeTilDormantMillis:           t.TimeTilDormantMillis,
		TimeTilDormantAutoDeleteMillis: t.TimeTilDormantAutoDeleteMillis,
		RequireActiveVersion:           t.RequireActiveVersion,
	}
}

func (e *external) Delete(ctx context.Context) error {
	return reconciler.Wrap(e.Coder.DeleteTemplate(ctx, e.template.ID), "delete the template")
}
