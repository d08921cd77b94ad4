package template

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
)

// Since 2.34, Coder creates a workspace only for an owner who has signed in to each external auth provider that its
// version requires, which the tester never can. An existing workspace is still built, with an empty token, as every
// workspace was before. So such a test workspace is created on a version with no resources, and updated from there.
const (
	blankPrefix  = "coderplane-blank-"
	blankMessage = "Has no resources. coderplane's test workspaces begin on this version, so don't make it active."
	blankPoll    = time.Second
)

// requiresExternalAuth reports whether a version, if there is one, has a coder_external_auth that isn't optional.
func (e *external) requiresExternalAuth(ctx context.Context, v version) (bool, error) {
	if v.id == uuid.Nil {
		return false, nil
	}
	providers, err := e.Coder.TemplateVersionExternalAuth(ctx, v.id)
	if coder.Is(err, coder.NotFound) { // One of them is no longer in Coder's settings, and no one has its token.
		return true, nil
	}
	required := func(p codersdk.TemplateVersionExternalAuth) bool { return !p.Optional }
	return slices.ContainsFunc(providers, required), reconciler.Wrap(err, "list the version's external auth providers")
}

// blankName changes with what could make another import necessary.
func (e *external) blankName() string {
	return blankPrefix + identify(e.active.Job.Tags, retryTest(e.Resource))
}

// planBlankVersion returns the blank version once it can be built. Until then it takes that one step on.
func (e *external) planBlankVersion(ctx context.Context, r *rehearsal) (*version, error) {
	v, err := coder.Found(e.Coder.TemplateVersionByOrganizationAndName(ctx, e.org, e.template.Name, e.blankName()))
	switch {
	case err != nil:
		return nil, reconciler.Wrap(err, "get the blank version")
	case v == nil:
		e.plan(e.uploadBlankVersion)
	case coder.Failed(v.Job):
		e.refuse(r, v1alpha1.ReasonNotRehearsed, msgBlankFailed, v.Name, coder.Diagnostics(nil, v.Job))
	case v.Job.Status.Active():
		e.awaitBlankVersion(*v)
	case v.Archived:
		e.planUnarchiving(v.ID)
	default:
		return &version{v.ID, v.Name}, nil
	}
	return nil, nil
}

func (e *external) awaitBlankVersion(v codersdk.TemplateVersion) {
	e.requeueIn(blankPoll)
	if v.MatchedProvisioners != nil && v.MatchedProvisioners.Available == 0 {
		tags := codersdk.ProvisionerKeyTags(v.Job.Tags)
		e.reportTest(reconciler.Problemf(v1alpha1.ReasonNoProvisioner, msgNoBuilder, e.testWorkspacePath(), tags))
	}
}

func (e *external) uploadBlankVersion(ctx context.Context) error {
	archive, err := pack(source.Files{"main.tf": {Data: []byte("terraform {}\n"), Mode: 0o644}}, inlineLimits)
	if err != nil {
		return err
	}
	file, err := e.Coder.Upload(ctx, codersdk.ContentTypeTar, bytes.NewReader(archive))
	if err != nil {
		return reconciler.Wrap(err, "upload the blank version")
	}
	_, err = e.Coder.CreateTemplateVersion(ctx, e.org, codersdk.CreateTemplateVersionRequest{
		Name:            e.blankName(),
		Message:         blankMessage,
		TemplateID:      e.template.ID,
		StorageMethod:   codersdk.ProvisionerStorageMethodFile,
		FileID:          file.ID,
		Provisioner:     codersdk.ProvisionerTypeTerraform,
		ProvisionerTags: e.active.Job.Tags,
	})
	return reconciler.Wrap(err, "create the blank version")
}
