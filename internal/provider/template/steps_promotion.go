package template

import (
	"bytes"
	"context"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// uploadVersion makes a version of the spec's content, which Coder then imports.
type uploadVersion struct{ name string }

func (s uploadVersion) take(ctx context.Context, p performer) error {
	f := p.facts
	variables, err := versionVariables(ctx, p.Scope, f)
	if err != nil {
		return err
	}
	file, err := p.Coder.Upload(ctx, codersdk.ContentTypeTar, bytes.NewReader(f.content.archive))
	if err != nil {
		return reconciler.Wrap(err, "upload the files")
	}
	req := codersdk.CreateTemplateVersionRequest{
		Name:               s.name,
		Message:            versionMessage(f),
		StorageMethod:      codersdk.ProvisionerStorageMethodFile,
		FileID:             file.ID,
		Provisioner:        codersdk.ProvisionerTypeTerraform,
		ProvisionerTags:    f.spec.ProvisionerTags,
		UserVariableValues: variables,
	}
	if f.template != nil {
		req.TemplateID = f.template.ID
	}

	v, err := p.Coder.CreateTemplateVersion(ctx, f.org, req)
	if coder.Is(err, coder.Invalid) {
		p.report.pending(pending{id: f.stored.PendingVersionID, refusedContent: uploadKey(f)})
		return importFailed(f, coder.ErrorMessage(err))
	}
	if err != nil {
		return reconciler.Wrap(err, "create the version")
	}
	p.report.pending(pending{id: v.ID.String(), name: v.Name})
	return nil
}

// createTemplate makes the template from its first version.
type createTemplate struct {
	from           codersdk.TemplateVersion
	closed         bool   // Everyone gets no access to it.
	untestedMarker string // Ends the version's message until it has passed its test.
}

func (s createTemplate) take(ctx context.Context, p performer) error {
	// The version is marked as untested before the template exists, or a crash could leave one that passes for tested.
	if err := setUntestedMarker(ctx, p.Coder, s.from, s.untestedMarker); err != nil {
		return err
	}
	spec := p.facts.spec
	req := codersdk.CreateTemplateRequest{
		Name:                       spec.Name,
		DisplayName:                spec.DisplayName,
		Description:                spec.Description,
		Icon:                       spec.Icon,
		VersionID:                  s.from.ID,
		DisableEveryoneGroupAccess: s.closed,
	}
	if spec.DefaultTTL != "" {
		req.DefaultTTLMillis = new(duration(v1alpha1.Duration(spec.DefaultTTL), 0).Milliseconds())
	}
	_, err := p.Coder.CreateTemplate(ctx, p.facts.org, req)
	return reconciler.Wrap(err, "create the template")
}

// activateVersion makes a version the one that people get, and opens a template that was hidden for its first test.
type activateVersion struct{ id uuid.UUID }

func (s activateVersion) take(ctx context.Context, p performer) error {
	f := p.facts
	if f.hidden() {
		if err := showToUsers(ctx, p.Scope, f); err != nil {
			return err
		}
	}
	if s.id != f.active.ID {
		if err := p.Coder.Promote(ctx, f.template.ID, s.id); err != nil {
			return reconciler.Wrap(err, "activate the version")
		}
	}
	// The line goes last, since it is what remembers a hidden template across a crash.
	return setUntestedMarker(ctx, p.Coder, f.active, "")
}

// unarchiveVersion brings back a version, since Coder neither builds nor activates an archived one.
type unarchiveVersion struct{ id uuid.UUID }

func (s unarchiveVersion) take(ctx context.Context, p performer) error {
	return reconciler.Wrap(p.Coder.SetArchiveTemplateVersion(ctx, s.id, false), "unarchive the version")
}

// setUntestedMarker ends a version's message with lineUntested or lineHidden, or with neither if line is empty.
func setUntestedMarker(ctx context.Context, api *coder.Client, v codersdk.TemplateVersion, line string) error {
	message := withoutUntestedLine(v.Message) + line
	if message == v.Message {
		return nil
	}
	_, err := api.UpdateTemplateVersion(ctx, v.ID, codersdk.PatchTemplateVersionRequest{Message: &message})
	return reconciler.Wrap(err, "edit the version's message")
}
