// Package volumes keeps the provider from building a workspace whose volume is missing.
//
// Every build but a deletion makes what Terraform's state has and the cluster lacks. So even a stop would give the
// workspace an empty volume, under the very name that a restored one needs.
package volumes

import (
	"context"

	"github.com/coder/coder/v2/codersdk"
	kerrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/inventory"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const (
	msgMissing = "workspace %s isn't built, since its %s is gone and a build would make an empty one: " +
		"restore that volume, or accept an empty one with coderplane workspaces repair --empty-volume %s"
	msgUnchecked = "workspace %s isn't built, since its volumes can't be checked: " + reconciler.MsgNoClusterRights
)

// A Guard checks workspaces during one reconcile.
type Guard struct {
	Scope *reconciler.Scope

	reach *inventory.Reach // Found once it is needed.
}

// Check returns why a workspace must not be built, or nil. It can judge only volumes that are within the Coder's reach.
func (g *Guard) Check(ctx context.Context, w codersdk.Workspace) (*reconciler.Problem, error) {
	if g.Scope.CoderNamespace == "" {
		return nil, nil
	}
	missing, err := g.firstMissing(ctx, w)
	switch {
	case kerrors.IsForbidden(err):
		return reconciler.Problemf(v1alpha1.ReasonNotCompared, msgUnchecked, w.FullName()), nil
	case missing != nil:
		return reconciler.Problemf(v1alpha1.ReasonVolumeMissing, msgMissing, w.FullName(), missing, missing.Key()), nil
	}
	return nil, err
}

func (g *Guard) firstMissing(ctx context.Context, w codersdk.Workspace) (*inventory.Ref, error) {
	records, err := inventory.ReadState(ctx, g.Scope.Coder, w.LatestBuild.ID.String())
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		if !record.IsVolume() {
			continue
		}
		missing, err := g.isMissing(ctx, record.Ref)
		if err != nil {
			return nil, err
		}
		if missing {
			return &record.Ref, nil
		}
	}
	return nil, nil
}

func (g *Guard) isMissing(ctx context.Context, volume inventory.Ref) (bool, error) {
	kube := g.Scope.APIReader()
	if g.reach == nil {
		reach, err := inventory.FindReach(ctx, kube, g.Scope.CoderNamespace)
		if err != nil {
			return false, err
		}
		g.reach = &reach
	}
	if !g.reach.Has(volume.Namespace) {
		return false, nil
	}
	exists, err := inventory.Exists(ctx, kube, volume)
	return !exists, err
}
