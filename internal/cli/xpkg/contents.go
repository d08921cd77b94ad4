package xpkg

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	extv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgmetav1 "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// AnnotationVersion is on each package, and is a label of its image.
const AnnotationVersion = "org.opencontainers.image.version"

// contents returns the objects in a package, with all that depends on the release filled in.
func contents(pkg Package, release Release) ([]*manifest.Object, error) {
	objects, err := Read(pkg.sources...)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if o.GroupVersionKind().Group == pkgmetav1.Group {
			meta.AddAnnotations(o, map[string]string{AnnotationVersion: release.Version})
		}
		switch o.GetKind() {
		case pkgmetav1.ConfigurationKind:
			err = edit(o, release.pinDependencies)
		case extv1.CompositionKind:
			err = edit(o, release.nameFunction)
		}
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// pinDependencies makes the Configuration depend on the packages of this release. Its YAML names only their
// repositories.
func (r Release) pinDependencies(configuration *pkgmetav1.Configuration) {
	for i := range configuration.Spec.DependsOn {
		dependency := &configuration.Spec.DependsOn[i]
		dependency.Package = new(r.Source(Package{Repository: *dependency.Package}))
		dependency.Version = r.Version
	}
}

// nameFunction makes a Composition call our function by its name in the cluster, which depends on the registry's path.
func (r Release) nameFunction(composition *extv1.Composition) {
	for i, step := range composition.Spec.Pipeline {
		if step.FunctionRef.Name == Function.Repository {
			composition.Spec.Pipeline[i].FunctionRef.Name = r.Name(Function)
		}
	}
}
