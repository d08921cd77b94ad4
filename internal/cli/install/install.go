package install

import (
	"cmp"
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

const fieldOwner = "coderplane"

// install applies a release, and waits until its kinds can be used.
func (c *cluster) install(ctx context.Context, release xpkg.Release) error {
	namespace, err := c.crossplaneNamespace(ctx)
	if err != nil {
		return err
	}
	objects, err := xpkg.Manifests(release, namespace)
	if err != nil {
		return err
	}
	definitions, err := xpkg.Read(xpkg.DefinitionFiles, xpkg.CRDFiles)
	if err != nil {
		return err
	}
	for _, o := range objects {
		config := client.ApplyConfigurationFromUnstructured(o)
		if err := c.kube.Apply(ctx, config, client.FieldOwner(fieldOwner), client.ForceOwnership); err != nil {
			return fmt.Errorf("cannot apply %s: %w", manifest.Name(o), err)
		}
	}
	return c.await(ctx, func(ctx context.Context) error {
		for _, pkg := range xpkg.Packages {
			if err := c.checkPackage(ctx, pkg, release); err != nil {
				return err
			}
		}
		return c.checkDefinitions(ctx, definitions)
	})
}

// crossplaneNamespace returns where Crossplane runs, and so where the provider will. The binding that its chart makes
// tells.
func (c *cluster) crossplaneNamespace(ctx context.Context) (string, error) {
	binding, err := c.get(ctx, rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), "crossplane")
	if client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("cannot look for Crossplane's namespace: %w", err)
	}
	namespace, _ := fieldpath.Pave(binding.Object).GetString("subjects[0].namespace") // There may be no binding.
	return cmp.Or(namespace, xpkg.CrossplaneNamespace), nil
}

// checkPackage returns why a package isn't yet healthy at the version of the release, or nil.
func (c *cluster) checkPackage(ctx context.Context, pkg xpkg.Package, release xpkg.Release) error {
	installed, err := c.get(ctx, pkgv1.SchemeGroupVersion.WithKind(pkg.Kind), release.Name(pkg))
	if err != nil {
		return err
	}
	if err := requireTrue(installed, pkgv1.TypeInstalled); err != nil {
		return err
	}
	if manifest.String(installed, "status", "currentIdentifier") != release.Reference(pkg) {
		return fmt.Errorf("%s is not yet at %s", manifest.Name(installed), release.Version)
	}

	// Early in an upgrade the package's own health is still that of the old revision, so the new one is asked first.
	revisionName := manifest.String(installed, "status", "currentRevision")
	revision, err := c.get(ctx, pkgv1.SchemeGroupVersion.WithKind(pkg.Kind+"Revision"), revisionName)
	if err != nil {
		return err
	}
	want := []xpv2.ConditionType{pkgv1.TypeRevisionHealthy}
	if pkg.HasProgram() {
		want = append(want, pkgv1.TypeRuntimeHealthy)
	}
	if err := requireTrue(revision, want...); err != nil {
		return err
	}
	return requireTrue(installed, pkgv1.TypeHealthy)
}

// checkDefinitions returns why the cluster doesn't yet serve the kinds of some XRDs and CRDs, or nil.
func (c *cluster) checkDefinitions(ctx context.Context, definitions []*manifest.Object) error {
	for _, definition := range definitions {
		want := []xpv2.ConditionType{extv1.TypeEstablished}
		if manifest.String(definition, "spec", "claimNames", "kind") != "" {
			want = append(want, extv1.TypeOffered)
		}
		installed, err := c.get(ctx, definition.GroupVersionKind(), definition.GetName())
		if err != nil {
			return err
		}
		if err := requireTrue(installed, want...); err != nil {
			return err
		}
	}
	return nil
}

// requireTrue returns an error that names the first of some conditions that isn't True.
func requireTrue(o *manifest.Object, types ...xpv2.ConditionType) error {
	var status xpv2.ConditionedStatus
	if err := fieldpath.Pave(o.Object).GetValueInto("status", &status); err != nil {
		return fmt.Errorf("%s has no status yet", manifest.Name(o))
	}
	for _, conditionType := range types {
		condition := status.GetCondition(conditionType)
		if condition.Status == corev1.ConditionTrue {
			continue
		}
		if condition.Message == "" {
			return fmt.Errorf("%s is not yet %s", manifest.Name(o), conditionType)
		}
		return fmt.Errorf("%s is not yet %s: %s", manifest.Name(o), conditionType, condition.Message)
	}
	return nil
}
