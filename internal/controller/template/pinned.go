package template

import (
	"cmp"
	"context"
	"iter"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

type workspaces = iter.Seq2[codersdk.Workspace, error]

// unpinned leaves out the workspaces that a Workspace resource pins to a version.
func unpinned(ctx context.Context, kube client.Client, all workspaces) workspaces {
	return func(yield func(codersdk.Workspace, error) bool) {
		pins, err := pinned(ctx, kube)
		if err != nil {
			yield(codersdk.Workspace{}, err)
			return
		}
		for w, err := range all {
			if !pins[w.ID.String()] && !yield(w, err) {
				return
			}
		}
	}
}

// pinned returns their IDs. It looks in every namespace, since several may use one Coder.
func pinned(ctx context.Context, kube client.Client) (map[string]bool, error) {
	all, err := reconciler.List(ctx, kube, v1alpha1.KindWorkspace, "")
	if apimeta.IsNoMatchError(err) || kerrors.IsNotFound(err) { // The kind is inactive.
		return nil, nil
	}
	ids := map[string]bool{}
	for _, mg := range all {
		w := mg.(*v1alpha1.Workspace)
		builds := reconciler.Allows(w, xpv2.ManagementActionCreate) || reconciler.Allows(w, xpv2.ManagementActionUpdate)
		if w.Spec.ForProvider.TemplateVersion != "" && builds {
			// A restore from a backup drops the status.
			ids[cmp.Or(w.Status.AtProvider.ID, meta.GetExternalName(w))] = true
		}
	}
	return ids, err
}
