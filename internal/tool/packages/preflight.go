package main

import (
	"context"
	"errors"
	"fmt"

	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

const (
	crdOfCrossplane   = "configurations.pkg.crossplane.io"
	crdOfCrossplaneV2 = "managedresourcedefinitions.apiextensions.crossplane.io"
	crdOfCNPG         = "clusters.postgresql.cnpg.io"
)

var (
	errNoCrossplane  = errors.New("the cluster has no Crossplane: install Crossplane 2.4 or later first (docs/install.md)")
	errOldCrossplane = errors.New("the cluster has Crossplane 1: upgrade it to 2.4 or later first")
)

// Those who bring their own PostgreSQL need no CloudNativePG, so this is no error.
const warningNoCNPG = "the cluster has no CloudNativePG. " +
	"Until it does, only a control plane with a database of your own can start (docs/install.md)."

// preflight refuses a cluster where an install would fail or do harm. It changes nothing.
func (c *cluster) preflight(ctx context.Context, r release) (warnings []string, err error) {
	has := map[string]bool{}
	for _, name := range []string{crdOfCrossplane, crdOfCrossplaneV2, crdOfCNPG} {
		crd, err := c.crd(ctx, name)
		if err != nil {
			return nil, err
		}
		has[name] = crd != nil
	}
	if !has[crdOfCNPG] {
		warnings = append(warnings, warningNoCNPG)
	}

	var errs []error
	switch {
	case !has[crdOfCrossplane]:
		errs = append(errs, errNoCrossplane)
	case !has[crdOfCrossplaneV2]:
		errs = append(errs, errOldCrossplane)
	}
	return warnings, errors.Join(append(errs, c.checkForeignCRDs(ctx), c.checkOtherInstall(ctx, r))...)
}

// crd returns nil if there is none.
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
	xrds, err := readObjects(c.repo, definitionFiles)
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
		if owner := metav1.GetControllerOf(crd); owner == nil || owner.Kind != extv1.CompositeResourceDefinitionKind {
			foreign = append(foreign, crd.GetName())
		}
	}
	if len(foreign) > 0 {
		return fmt.Errorf(msgForeignCRDs, foreign)
	}
	return nil
}

// checkOtherInstall guards against a second copy, which would fight the first over its CRDs.
func (c *cluster) checkOtherInstall(ctx context.Context, r release) error {
	for _, p := range allPackages {
		found, err := c.installed(ctx, p)
		if err != nil {
			return err
		}
		for _, o := range found {
			if o.GetName() != r.name(p) {
				return fmt.Errorf(msgSecondInstall, manifest.Name(o), manifest.String(o, "spec", "package"), r.name(p))
			}
		}
	}
	return nil
}
