package status

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/k8s"
)

// A ControlPlane is one, or the claim of one, for another subcommand to work on.
type ControlPlane struct {
	*manifest.Object

	Status platform.CoderControlPlaneStatus

	r  *reader
	xr *composite
}

// FindControlPlane returns the one that NAME, KIND/NAME or nothing stands for in a namespace.
func FindControlPlane(ctx context.Context, kube client.Reader, namespace, arg string) (*ControlPlane, error) {
	r := cluster{kube: kube, namespace: namespace}.read()
	all, err := r.composites(ctx)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(xr *composite) bool { return !xr.is(platform.KindControlPlane) })
	chosen, err := choose(all, arg)
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, fmt.Errorf(msgNoControlPlane, r.where())
	case len(chosen) != 1:
		return nil, notOne(r, arg, chosen, all)
	}
	xr := chosen[0]
	o := manifest.Find(r.objects(ctx, xr.TypeMeta, ""), manifest.New(xr.APIVersion, xr.Kind, xr.Namespace, xr.Name))
	return &ControlPlane{Object: o, Status: xr.Status.CoderControlPlaneStatus, r: r, xr: xr}, nil
}

func (cp *ControlPlane) String() string { return cp.xr.String() }

// Composed returns a control plane's objects of a kind, but for those that only verify a backup.
func Composed[T any](ctx context.Context, cp *ControlPlane, kind k8s.Kind[T]) ([]*T, error) {
	all := composed(ctx, cp.r, cp.xr, kind)
	if slices.Contains(cp.r.forbidden, kind.Kind) {
		return nil, fmt.Errorf(msgKindForbidden, kind.Kind, kind.APIVersion, cp.r.where())
	}
	return all, cp.r.err
}
