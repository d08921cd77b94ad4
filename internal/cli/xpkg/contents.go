package xpkg

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgmetav1 "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// AnnotationVersion is on each package, and is a label of its image.
const AnnotationVersion = "org.opencontainers.image.version"

// neverPrune keeps a GitOps tool from uninstalling. That would delete the kinds, and every control plane with them.
var neverPrune = map[string]string{
	"argocd.argoproj.io/sync-options":   "Prune=false,Delete=false",
	"kustomize.toolkit.fluxcd.io/prune": "disabled",
	"helm.sh/resource-policy":           "keep",
}

// contents returns the objects in a package, with all that depends on the release filled in.
func contents(p Package, r Release) ([]*manifest.Object, error) {
	objs, err := Read(p.sources...)
	if err != nil {
		return nil, err
	}
	for _, o := range objs {
		if o.GroupVersionKind().Group == pkgmetav1.Group {
			meta.AddAnnotations(o, map[string]string{AnnotationVersion: r.Version})
		}
		switch o.GetKind() {
		case pkgmetav1.ConfigurationKind:
			err = edit(o, r.pinDependencies)
		case extv1.CompositionKind:
			err = edit(o, r.nameFunction)
		}
		if err != nil {
			return nil, err
		}
	}
	return objs, nil
}

func (r Release) pinDependencies(c *pkgmetav1.Configuration) {
	for i, d := range c.Spec.DependsOn {
		c.Spec.DependsOn[i].Package = new(r.Source(Package{Repository: *d.Package}))
		c.Spec.DependsOn[i].Version = r.Version
	}
}

func (r Release) nameFunction(c *extv1.Composition) {
	for i, step := range c.Spec.Pipeline {
		if step.FunctionRef.Name == Function.Repository {
			c.Spec.Pipeline[i].FunctionRef.Name = r.Name(Function)
		}
	}
}

// Manifests returns the install. The Configuration alone would bring the other two packages,
// but Crossplane would never upgrade them.
func Manifests(r Release) ([]*manifest.Object, error) {
	objs, err := Read(RBACFile)
	if err != nil {
		return nil, err
	}
	for _, p := range Packages {
		o := &manifest.Object{Object: map[string]any{"spec": map[string]any{"package": r.Reference(p)}}}
		o.SetGroupVersionKind(pkgv1.SchemeGroupVersion.WithKind(p.Kind))
		o.SetName(r.Name(p))
		objs = append(objs, o)
	}
	for _, o := range objs {
		meta.AddAnnotations(o, neverPrune)
	}
	return objs, nil
}
