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

// A ControlPlane is a CoderControlPlane or its claim, for another subcommand to work on.
type ControlPlane struct {
	*manifest.Object

	Status platform.CoderControlPlaneStatus

	reader *reader
	xr     *composite
}

// FindControlPlane returns the one that NAME, KIND/NAME or an empty argument stands for in a namespace.
func FindControlPlane(ctx context.Context, kube client.Reader, namespace, arg string) (*ControlPlane, error) {
	r := cluster{kube: kube, namespace: namespace}.newReader()
	all, err := r.composites(ctx)
	if err != nil {
		return nil, err
	}
	controlPlanes := slices.DeleteFunc(all, func(xr *composite) bool { return !xr.is(platform.KindControlPlane) })

	chosen, err := choose(controlPlanes, arg)
	switch {
	case err != nil:
		return nil, err
	case len(controlPlanes) == 0:
		return nil, fmt.Errorf(msgNoControlPlane, r.where())
	case len(chosen) != 1:
		return nil, notExactlyOne(r, arg, chosen, controlPlanes)
	}

	// A composite has only a few fields of the spec. The reader still holds the whole object.
	xr := chosen[0]
	listed := r.list(ctx, query{kind: xr.TypeMeta})
	object := manifest.Find(listed, manifest.New(xr.APIVersion, xr.Kind, xr.Namespace, xr.Name))
	return &ControlPlane{Object: object, Status: xr.Status.CoderControlPlaneStatus, reader: r, xr: xr}, nil
}

func (cp *ControlPlane) String() string { return cp.xr.String() }

// Composed returns a control plane's objects of a kind, but for scratch objects. Unlike a report, it fails if the user
// may not list the kind.
func Composed[T any](ctx context.Context, controlPlane *ControlPlane, kind k8s.Kind[T]) ([]*T, error) {
	r := controlPlane.reader
	objects := composed(ctx, r, controlPlane.xr, kind)
	if r.isForbidden(kind.Kind) {
		return nil, fmt.Errorf(msgKindForbidden, kind.Kind, kind.APIVersion, r.where())
	}
	return objects, r.err
}
