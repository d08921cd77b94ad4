package install

import (
	"context"
	"fmt"
	"path"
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
	for _, p := range slices.Backward(xpkg.Packages) {
		found, err := xpkg.Installed(ctx, c.kube, p)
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

func (c *cluster) checkUnused(ctx context.Context) error {
	kinds, err := xpkg.Read(xpkg.DefinitionFiles, xpkg.CRDFiles)
	if err != nil {
		return err
	}
	var used []string
	for _, k := range kinds {
		for _, names := range []string{"claimNames", "names"} {
			kind := schema.GroupVersionKind{
				Group:   manifest.String(k, "spec", "group"),
				Version: "v1alpha1",
				Kind:    manifest.String(k, "spec", names, "kind"),
			}
			if kind.Kind == "" {
				continue
			}
			found, err := cli.List(ctx, c.kube, kind, client.Limit(5))
			if err != nil {
				return err
			}
			for _, o := range found {
				used = append(used, o.GetKind()+" "+path.Join(o.GetNamespace(), o.GetName()))
			}
		}
	}
	if len(used) > 0 {
		return fmt.Errorf(msgInUse, strings.Join(used, "\n  "))
	}
	return nil
}

// remove waits until the objects are gone, with all that they own.
func (c *cluster) remove(ctx context.Context, objs []*manifest.Object) error {
	for _, o := range objs {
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
