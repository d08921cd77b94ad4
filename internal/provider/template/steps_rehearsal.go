package template

import (
	"bytes"
	"context"
	"fmt"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// createTestWorkspace makes the test workspace, and its owner if need be. Coder starts it at once.
type createTestWorkspace struct {
	of         rehearsal
	on         version
	parameters []codersdk.WorkspaceBuildParameter
}

func (s createTestWorkspace) take(ctx context.Context, p performer) error {
	owner := testerOf(p.facts.org)
	unlock := owner.lock()
	defer unlock()

	err := owner.ensure(ctx, p.Coder)
	if err == nil {
		_, err = p.Coder.CreateUserWorkspace(ctx, owner.name(), codersdk.CreateWorkspaceRequest{
			Name: testWorkspaceName(p.facts), TemplateVersionID: s.on.id, RichParameterValues: s.parameters,
		})
	}
	switch {
	case coder.Is(err, coder.Forbidden, coder.NotFound):
		// Coder hides what a token may not touch behind 404. A template admin's token may publish, but not do this.
		p.report.verdict(s.of, *notRehearsed(fmt.Sprintf(msgMayNotTest, coder.ErrorMessage(err))))
		return nil
	case coder.Is(err, coder.Invalid):
		p.report.verdict(s.of, *buildRefused(p.facts, s.of, s.on, coder.ErrorMessage(err)))
		return nil
	default:
		return reconciler.Wrap(err, "build the test workspace")
	}
}

// buildTestWorkspace starts or stops the test workspace on a version.
type buildTestWorkspace struct {
	of         rehearsal
	on         version
	transition codersdk.WorkspaceTransition
	parameters []codersdk.WorkspaceBuildParameter
}

func (s buildTestWorkspace) take(ctx context.Context, p performer) error {
	_, err := p.Coder.CreateWorkspaceBuild(ctx, p.facts.testWorkspace.ID, codersdk.CreateWorkspaceBuildRequest{
		TemplateVersionID: s.on.id, Transition: s.transition, RichParameterValues: s.parameters,
	})
	if coder.Is(err, coder.Invalid, coder.Forbidden) {
		p.report.verdict(s.of, *buildRefused(p.facts, s.of, s.on, coder.ErrorMessage(err)))
		return nil
	}
	return reconciler.Wrap(err, "build the test workspace")
}

// cancelBuild ends a build of the test workspace that is overdue.
type cancelBuild struct{ id uuid.UUID }

func (s cancelBuild) take(ctx context.Context, p performer) error {
	err := p.Coder.CancelWorkspaceBuild(ctx, s.id, codersdk.CancelWorkspaceBuildParams{})
	if coder.Is(err, coder.Invalid) { // It has just ended.
		return nil
	}
	return reconciler.Wrap(err, "cancel the test workspace's build")
}

// deleteTestWorkspace has Terraform destroy the test workspace. It is never orphaned, which would leave its volumes.
type deleteTestWorkspace struct {
	on uuid.UUID // The version to delete it with, or uuid.Nil for that of its last build.
}

func (s deleteTestWorkspace) take(ctx context.Context, p performer) error {
	id := p.facts.testWorkspace.ID
	req := codersdk.CreateWorkspaceBuildRequest{Transition: codersdk.WorkspaceTransitionDelete, TemplateVersionID: s.on}
	_, err := p.Coder.CreateWorkspaceBuild(ctx, id, req)
	if coder.Is(err, coder.Invalid) && s.on != uuid.Nil {
		req.TemplateVersionID = uuid.Nil // The other version won't take this workspace.
		_, err = p.Coder.CreateWorkspaceBuild(ctx, id, req)
	}
	return reconciler.Wrap(err, "delete the test workspace")
}

// freeTesterSeat gives back the licence seat that the test workspace's owner may have taken.
type freeTesterSeat struct{}

func (freeTesterSeat) take(ctx context.Context, p performer) error {
	return testerOf(p.facts.org).freeSeat(ctx, p.Coder)
}

// uploadBlankVersion makes the version that has no resources.
type uploadBlankVersion struct{}

func (uploadBlankVersion) take(ctx context.Context, p performer) error {
	archive, err := blankArchive()
	if err != nil {
		return err
	}
	file, err := p.Coder.Upload(ctx, codersdk.ContentTypeTar, bytes.NewReader(archive))
	if err != nil {
		return reconciler.Wrap(err, "upload the blank version")
	}
	f := p.facts
	_, err = p.Coder.CreateTemplateVersion(ctx, f.org, codersdk.CreateTemplateVersionRequest{
		Name:            blankName(f),
		Message:         blankMessage,
		TemplateID:      f.template.ID,
		StorageMethod:   codersdk.ProvisionerStorageMethodFile,
		FileID:          file.ID,
		Provisioner:     codersdk.ProvisionerTypeTerraform,
		ProvisionerTags: f.active.Job.Tags,
	})
	return reconciler.Wrap(err, "create the blank version")
}
