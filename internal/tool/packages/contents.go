package main

import (
	"io/fs"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgmetav1 "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

const annotationVersion = "org.opencontainers.image.version"

// neverPrune keeps a GitOps tool from uninstalling. That would delete the kinds, and every control plane with them.
var neverPrune = map[string]string{
	"argocd.argoproj.io/sync-options":   "Prune=false,Delete=false",
	"kustomize.toolkit.fluxcd.io/prune": "disabled",
	"helm.sh/resource-policy":           "keep",
}

// contents returns the objects in a package, with all that depends on the release filled in.
func contents(repo fs.FS, p pkg, r release) ([]*manifest.Object, error) {
	objs, err := readObjects(repo, p.sources...)
	if err != nil {
		return nil, err
	}
	for _, o := range objs {
		if o.GroupVersionKind().Group == pkgmetav1.Group {
			meta.AddAnnotations(o, map[string]string{annotationVersion: r.version})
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

func (r release) pinDependencies(c *pkgmetav1.Configuration) {
	for i, d := range c.Spec.DependsOn {
		c.Spec.DependsOn[i].Package = new(r.source(pkg{repository: *d.Package}))
		c.Spec.DependsOn[i].Version = r.version
	}
}

func (r release) nameFunction(c *extv1.Composition) {
	for i, step := range c.Spec.Pipeline {
		if step.FunctionRef.Name == function.repository {
			c.Spec.Pipeline[i].FunctionRef.Name = r.name(function)
		}
	}
}

// manifests returns the install. The Configuration alone would bring the other two packages,
// but Crossplane would never upgrade them.
func manifests(repo fs.FS, r release) ([]*manifest.Object, error) {
	objs, err := readObjects(repo, rbacFile)
	if err != nil {
		return nil, err
	}
	for _, p := range allPackages {
		o := &manifest.Object{Object: map[string]any{"spec": map[string]any{"package": r.reference(p)}}}
		o.SetGroupVersionKind(pkgv1.SchemeGroupVersion.WithKind(p.kind))
		o.SetName(r.name(p))
		objs = append(objs, o)
	}
	for _, o := range objs {
		meta.AddAnnotations(o, neverPrune)
	}
	return objs, nil
}
