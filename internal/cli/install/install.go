package install

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

const fieldOwner = "coderplane"

// install applies a release, and waits until its kinds can be used.
func (c *cluster) install(ctx context.Context, r xpkg.Release) error {
	objs, err := xpkg.Manifests(r)
	if err != nil {
		return err
	}
	kinds, err := xpkg.Read(xpkg.DefinitionFiles, xpkg.CRDFiles)
	if err != nil {
		return err
	}
	for _, o := range objs {
		config := client.ApplyConfigurationFromUnstructured(o)
		if err := c.kube.Apply(ctx, config, client.FieldOwner(fieldOwner), client.ForceOwnership); err != nil {
			return fmt.Errorf("cannot apply %s: %w", manifest.Name(o), err)
		}
	}
	return c.await(ctx, func(ctx context.Context) error {
		for _, p := range xpkg.Packages {
			if err := c.checkPackage(ctx, p, r); err != nil {
				return err
			}
		}
		return c.checkKinds(ctx, kinds)
	})
}

// checkPackage asks the revision too, because early in an upgrade the package's health is still that of the old one.
func (c *cluster) checkPackage(ctx context.Context, p xpkg.Package, r xpkg.Release) error {
	o, err := c.getTrue(ctx, pkgv1.SchemeGroupVersion.WithKind(p.Kind), r.Name(p), pkgv1.TypeInstalled)
	if err != nil {
		return err
	}
	if manifest.String(o, "status", "currentIdentifier") != r.Reference(p) {
		return fmt.Errorf("%s is not yet at %s", manifest.Name(o), r.Version)
	}
	want := []xpv2.ConditionType{pkgv1.TypeRevisionHealthy}
	if p.HasProgram() {
		want = append(want, pkgv1.TypeRuntimeHealthy)
	}
	revision := manifest.String(o, "status", "currentRevision")
	if _, err := c.getTrue(ctx, pkgv1.SchemeGroupVersion.WithKind(p.Kind+"Revision"), revision, want...); err != nil {
		return err
	}
	return requireTrue(o, pkgv1.TypeHealthy)
}

// checkKinds takes XRDs and CRDs.
func (c *cluster) checkKinds(ctx context.Context, kinds []*manifest.Object) error {
	for _, k := range kinds {
		want := []xpv2.ConditionType{extv1.TypeEstablished}
		if manifest.String(k, "spec", "claimNames", "kind") != "" {
			want = append(want, extv1.TypeOffered)
		}
		if _, err := c.getTrue(ctx, k.GroupVersionKind(), k.GetName(), want...); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) getTrue(
	ctx context.Context, kind schema.GroupVersionKind, name string, conditions ...xpv2.ConditionType,
) (*manifest.Object, error) {
	o, err := c.get(ctx, kind, name)
	if err != nil {
		return nil, err
	}
	return o, requireTrue(o, conditions...)
}

func requireTrue(o *manifest.Object, conditions ...xpv2.ConditionType) error {
	var status xpv2.ConditionedStatus
	if err := fieldpath.Pave(o.Object).GetValueInto("status", &status); err != nil {
		return fmt.Errorf("%s has no status yet", manifest.Name(o))
	}
	for _, t := range conditions {
		switch c := status.GetCondition(t); {
		case c.Status == corev1.ConditionTrue:
		case c.Message == "":
			return fmt.Errorf("%s is not yet %s", manifest.Name(o), t)
		default:
			return fmt.Errorf("%s is not yet %s: %s", manifest.Name(o), t, c.Message)
		}
	}
	return nil
}
