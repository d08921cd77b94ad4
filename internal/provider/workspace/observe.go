package workspace

import (
	"context"
	"errors"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
)

// observeUpdate reads what decide needs. At rest that is nothing.
func observeUpdate(
	ctx context.Context, s *reconciler.Scope, shared facts, pendingUpdate *v1alpha1.PendingUpdate,
) (f updateFacts, err error) {
	f = updateFacts{facts: shared, pendingUpdate: pendingUpdate}
	f.ttlMillis, err = parseTTL(f.spec)
	if err != nil {
		return f, err
	}
	// If no parameter would be due even though Coder had none, it needn't be asked which it has.
	if mayBeDue, _ := dueParameters(f); len(mayBeDue) > 0 {
		f.parameters, err = s.Coder.WorkspaceBuildParameters(ctx, f.lastBuild().ID)
		if err != nil {
			return f, reconciler.Wrap(err, "get the workspace's parameters")
		}
	}
	if versionValue(shared).due() && !f.lastBuild().Job.Status.Active() {
		f.move, err = observeMove(ctx, s, shared)
	}
	return f, err
}

// observeMove looks up the pinned version, and the Template that can rehearse the update to it.
func observeMove(ctx context.Context, s *reconciler.Scope, f facts) (*moveFacts, error) {
	w := f.workspace
	t := codersdk.Template{ID: w.TemplateID, Name: w.TemplateName, OrganizationID: w.OrganizationID}
	v, err := findVersion(ctx, s, t, f.spec.TemplateVersion)
	if problem, ok := errors.AsType[*reconciler.Problem](err); ok {
		return &moveFacts{unusable: problem}, nil
	}
	if err != nil {
		return nil, err
	}
	manager, err := template.Manager(ctx, s.Kube, s.Resource, w.TemplateID.String())
	if err != nil {
		return nil, err
	}
	return &moveFacts{
		to: v.ID,
		update: v1alpha1.PendingUpdate{
			TemplateID: w.TemplateID.String(),
			From:       w.LatestBuild.TemplateVersionName,
			FromID:     w.LatestBuild.TemplateVersionID.String(),
			To:         v.Name,
			ToID:       v.ID.String(),
		},
		approved: strings.TrimSpace(f.spec.ApprovedVersion) == v.Name,
		unbuilt:  f.memory.Asked.Unbuilt && f.lastBuildIsOurs() && !succeeded(w.LatestBuild),
		manager:  manager,
	}, nil
}

// readFailure quotes the error of the last build, unless that may hold a secret. It is empty if the build didn't fail.
func readFailure(ctx context.Context, s *reconciler.Scope, w codersdk.Workspace) (string, error) {
	b := w.LatestBuild
	if !coder.Failed(b.Job) {
		return "", nil
	}
	hidden, err := hideVariables(ctx, s, w.TemplateID)
	if !hidden {
		return msgNotQuoted, err
	}
	log, err := s.Coder.BuildLog(ctx, b.ID)
	return coder.Diagnostics(log, b.Job), reconciler.Wrap(err, "read the build's log")
}

// hideVariables hides what a Template resource gives a template from Secrets, since Terraform may repeat it. It reports
// whether it could: the Secrets of another namespace aren't ours to read.
func hideVariables(ctx context.Context, s *reconciler.Scope, templateID uuid.UUID) (hidden bool, err error) {
	all, err := reconciler.List(ctx, s.Kube, v1alpha1.KindTemplate, "")
	if apimeta.IsNoMatchError(err) || kerrors.IsNotFound(err) { // The kind is inactive.
		return true, nil
	}
	if err != nil {
		return false, err
	}
	for _, mg := range all {
		t := mg.(*v1alpha1.Template)
		for _, v := range t.Spec.ForProvider.Variables {
			if v.SecretRef == nil || t.Status.AtProvider.ID != templateID.String() {
				continue
			}
			if t.Namespace != s.Resource.GetNamespace() {
				return false, nil
			}
			_, err := s.Input(ctx, *v.SecretRef, v1alpha1.KeyValue)
			if _, missing := errors.AsType[*reconciler.Problem](err); missing {
				return false, nil
			}
			if err != nil {
				return false, err
			}
		}
	}
	return true, nil
}
