package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// A cluster that has one of these CRDs has the program that brings it.
const (
	crdOfCrossplane   = "configurations.pkg.crossplane.io"
	crdOfCrossplaneV2 = "managedresourcedefinitions.apiextensions.crossplane.io"
	crdOfCNPG         = "clusters.postgresql.cnpg.io"
)

const annotationDefaultClass = "storageclass.kubernetes.io/is-default-class"

// preflight refuses a cluster where an install would fail or do harm. It changes nothing.
func (c *cluster) preflight(ctx context.Context, release xpkg.Release) (warnings []string, err error) {
	has := map[string]bool{}
	for _, name := range []string{crdOfCrossplane, crdOfCrossplaneV2, crdOfCNPG} {
		crd, err := c.crd(ctx, name)
		if err != nil {
			return nil, err
		}
		has[name] = crd != nil
	}
	if !has[crdOfCNPG] {
		warnings = append(warnings, msgNoCNPG)
	}
	classes, err := cli.List(ctx, c.kube, schema.FromAPIVersionAndKind("storage.k8s.io/v1", "StorageClass"))
	if err != nil {
		return nil, err
	}
	isDefault := func(o *manifest.Object) bool { return o.GetAnnotations()[annotationDefaultClass] == "true" }
	if !slices.ContainsFunc(classes, isDefault) {
		warnings = append(warnings, msgNoStorageClass)
	}

	var crossplaneErr error
	switch {
	case !has[crdOfCrossplane]:
		crossplaneErr = errors.New(msgNoCrossplane)
	case !has[crdOfCrossplaneV2]:
		crossplaneErr = errors.New(msgOldCrossplane)
	}
	// All refusals are returned together, so that the user can mend them in one go.
	return warnings, errors.Join(crossplaneErr, c.checkForeignCRDs(ctx), c.checkOtherInstall(ctx, release))
}

// crd returns the CRD of that name, or nil if the cluster has none.
func (c *cluster) crd(ctx context.Context, name string) (*manifest.Object, error) {
	crd, err := c.get(ctx, crdKind, name)
	if kerrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot look for the CRD %s: %w", name, err)
	}
	return crd, nil
}

// checkForeignCRDs guards against an XRD adopting the CRD of its name, and with it every instance.
func (c *cluster) checkForeignCRDs(ctx context.Context) error {
	xrds, err := xpkg.Read(xpkg.DefinitionFiles)
	if err != nil {
		return err
	}
	var foreign []string
	for _, xrd := range xrds {
		crd, err := c.crd(ctx, xrd.GetName())
		if err != nil {
			return err
		}
		if crd == nil {
			continue
		}
		owner := metav1.GetControllerOf(crd)
		madeFromXRD := owner != nil && owner.Kind == extv1.CompositeResourceDefinitionKind
		if !madeFromXRD {
			foreign = append(foreign, crd.GetName())
		}
	}
	if len(foreign) > 0 {
		return fmt.Errorf(msgForeignCRDs, foreign)
	}
	return nil
}

// checkOtherInstall guards against a second copy, which would fight the first over its CRDs.
func (c *cluster) checkOtherInstall(ctx context.Context, release xpkg.Release) error {
	for _, pkg := range xpkg.Packages {
		found, err := xpkg.Installed(ctx, c.kube, pkg)
		if err != nil {
			return err
		}
		for _, o := range found {
			if o.GetName() != release.Name(pkg) {
				return fmt.Errorf(msgSecondInstall, manifest.Name(o), manifest.String(o, "spec", "package"), release.Name(pkg))
			}
		}
	}
	return nil
}
