package workspace

import (
	"context"
	"errors"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// failure quotes the error of the last build, unless that may hold a secret.
func (e *external) failure(ctx context.Context) (string, error) {
	if hidden, err := e.hideVariables(ctx); !hidden {
		return msgNotQuoted, err
	}
	b := e.workspace.LatestBuild
	log, err := e.Coder.BuildLog(ctx, b.ID)
	return coder.Diagnostics(log, b.Job), reconciler.Wrap(err, "read the build's log")
}

// hideVariables hides what a Template resource gives the workspace's template from Secrets, since Terraform may repeat
// it. It reports whether it could: the Secrets of another namespace aren't ours to read.
func (e *external) hideVariables(ctx context.Context) (hidden bool, err error) {
	all, err := reconciler.List(ctx, e.Kube, v1alpha1.KindTemplate, "")
	if apimeta.IsNoMatchError(err) || kerrors.IsNotFound(err) { // The kind is inactive.
		return true, nil
	}
	for _, mg := range all {
		t := mg.(*v1alpha1.Template)
		for _, v := range t.Spec.ForProvider.Variables {
			if v.SecretRef == nil || t.Status.AtProvider.ID != e.workspace.TemplateID.String() {
				continue
			}
			if t.Namespace != e.Resource.GetNamespace() {
				return false, nil
			}
			_, err := e.Input(ctx, *v.SecretRef, v1alpha1.KeyValue)
			if _, missing := errors.AsType[*reconciler.Problem](err); missing {
				return false, nil
			}
			if err != nil {
				return false, err
			}
		}
	}
	return err == nil, err
}
