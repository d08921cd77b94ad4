package templatetest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/prose"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

// findTarget returns the Template that a folder is a version of. It never takes a folder for a new template unasked,
// since that would pass files whose update hasn't been rehearsed.
func (c *Cmd) findTarget(
	ctx context.Context, kube client.Reader, namespace string, local *folder,
) (*provider.Template, error) {
	if c.New {
		return c.newTarget(ctx, kube, namespace, local)
	}
	all, err := list[provider.Template](ctx, kube, provider.KindTemplate, client.InNamespace(namespace))
	if err != nil {
		return nil, err
	}

	name := cmp.Or(c.Template, local.name)
	hasName := func(t *provider.Template) bool { return t.Spec.ForProvider.Name == name }
	closest := func(t *provider.Template) bool { return followsPath(t, local.path) }
	if c.Template != "" {
		closest = func(t *provider.Template) bool { return t.Name == name }
	}
	found := matching(all, closest)
	if len(found) == 0 {
		found = matching(all, hasName)
	}

	switch {
	case len(found) == 1 && found[0].Status.AtProvider.ID == "":
		return nil, fmt.Errorf(msgNotInCoder, found[0].Name)
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf(msgSeveralTemplates, c.Folder, namesOf(found))
	case len(all) == 0:
		return nil, fmt.Errorf(msgNoTemplates, namespace)
	}
	return nil, fmt.Errorf(msgNoTemplate, namespace, name, namesOf(all))
}

// newTarget returns a Template that has nothing but a name and its Coder.
func (c *Cmd) newTarget(
	ctx context.Context, kube client.Reader, namespace string, local *folder,
) (*provider.Template, error) {
	config := c.ProviderConfig
	if config == "" {
		all, err := list[provider.ProviderConfig](ctx, kube, provider.KindProviderConfig, client.InNamespace(namespace))
		if err != nil {
			return nil, fmt.Errorf(msgCannotListConfigs, err)
		}
		if len(all) != 1 {
			return nil, fmt.Errorf(msgNotOneConfig, namespace, len(all))
		}
		config = all[0].Name
	}
	template := &provider.Template{}
	template.Namespace = namespace
	template.Spec.ForProvider.Name = local.name
	template.Spec.ProviderConfigReference = &xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: config}
	return template, nil
}

// followsPath reports whether a Template takes its files from that folder of a repository or an image.
func followsPath(t *provider.Template, folder string) bool {
	var path string
	switch spec := t.Spec.ForProvider; {
	case spec.Git != nil:
		path = spec.Git.Path
	case spec.OCI != nil:
		path = spec.OCI.Path
	default:
		return false
	}
	clean, _ := templatefiles.CleanPath(path)
	// Any folder may be the top of its own source, so that is no sign of which template it is.
	return clean == folder && folder != "."
}

func matching(all []*provider.Template, matches func(*provider.Template) bool) []*provider.Template {
	return slices.DeleteFunc(slices.Clone(all), func(t *provider.Template) bool { return !matches(t) })
}

func namesOf(templates []*provider.Template) string {
	var names []string
	for _, t := range templates {
		names = append(names, t.Name)
	}
	return prose.List(names)
}

// list returns the objects of one of the provider's kinds.
func list[T any](ctx context.Context, kube client.Reader, kind string, opts ...client.ListOption) ([]*T, error) {
	objects, err := cli.List(ctx, kube, provider.GroupVersion.WithKind(kind), opts...)
	if err != nil {
		return nil, err
	}
	var all []*T
	for _, object := range objects {
		typed := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
			return nil, fmt.Errorf("cannot read %s %q: %w", kind, object.GetName(), err)
		}
		all = append(all, typed)
	}
	return all, nil
}
