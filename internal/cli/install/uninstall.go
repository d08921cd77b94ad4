package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// uninstall removes the packages and their RBAC. Removing a kind deletes its instances, so there must be none.
func (c *cluster) uninstall(ctx context.Context) error {
	if err := c.checkUnused(ctx); err != nil {
		return err
	}
	// The configuration goes first, or Crossplane would install its dependencies again.
	for _, pkg := range slices.Backward(xpkg.Packages) {
		found, err := xpkg.Installed(ctx, c.kube, pkg)
		if err != nil {
			return err
		}
		if err := c.remove(ctx, found); err != nil {
			return err
		}
	}
	rbac, err := xpkg.Read(xpkg.RBACFile)
	if err != nil {
		return err
	}
	if err := c.remove(ctx, rbac); err != nil {
		return err
	}
	c.env.Progress("coderplane is not installed.")
	return nil
}

// maxListed is how many instances of one kind a refusal names.
const maxListed = 5

// checkUnused refuses while any kind of ours has an instance.
func (c *cluster) checkUnused(ctx context.Context) error {
	definitions, err := xpkg.Read(xpkg.DefinitionFiles, xpkg.CRDFiles)
	if err != nil {
		return err
	}
	var instances []string
	for _, kind := range definedKinds(definitions) {
		found, err := cli.List(ctx, c.kube, kind, client.Limit(maxListed))
		if err != nil {
			return err
		}
		for _, o := range found {
			instances = append(instances, manifest.FullName(o))
		}
	}
	if len(instances) > 0 {
		return fmt.Errorf(msgInUse, strings.Join(instances, "\n  "))
	}
	return nil
}

// definedKinds returns the kinds of some XRDs and CRDs. A claim comes before its composite, since it goes first.
func definedKinds(definitions []*manifest.Object) []schema.GroupVersionKind {
	var kinds []schema.GroupVersionKind
	for _, definition := range definitions {
		groupVersion := schema.GroupVersion{Group: manifest.String(definition, "spec", "group"), Version: "v1alpha1"}
		for _, field := range []string{"claimNames", "names"} {
			if kind := manifest.String(definition, "spec", field, "kind"); kind != "" {
				kinds = append(kinds, groupVersion.WithKind(kind))
			}
		}
	}
	return kinds
}

// remove deletes the objects in turn, and waits until each is gone with all that it owns.
func (c *cluster) remove(ctx context.Context, objects []*manifest.Object) error {
	for _, o := range objects {
		err := c.kube.Delete(ctx, o, client.PropagationPolicy(metav1.DeletePropagationForeground))
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot delete %s: %w", manifest.Name(o), err)
		}
		err = c.await(ctx, func(ctx context.Context) error {
			if _, err := c.get(ctx, o.GroupVersionKind(), o.GetName()); err != nil {
				return client.IgnoreNotFound(err)
			}
			return fmt.Errorf("%s is being deleted", manifest.Name(o))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
