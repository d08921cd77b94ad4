package render

import (
	"slices"
	"strings"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// A Catalog is the Compositions to choose from.
type Catalog struct {
	compositions []*xpextv1.Composition
	// objects are the same Compositions in the same order, as a cluster holds them. The function may require them, to
	// look at their labels.
	objects []*manifest.Object
	// revisions are empty unless [Catalog.Revise] has added those of a cluster.
	revisions []revision

	// fromFlag is true if the Compositions are those of --composition.
	fromFlag bool
}

// Catalog returns the Compositions of --composition. Without that flag, it returns those among the input's other
// objects, and those that coderplane installs. Of two with the same name, the first counts.
func (f *Flags) Catalog(env *cli.Env, others []*manifest.Object) (*Catalog, error) {
	objects, err := f.compositionSources(env, others)
	if err != nil {
		return nil, err
	}

	catalog := &Catalog{fromFlag: f.Composition != ""}
	for _, object := range objects {
		if object.GroupVersionKind() != xpextv1.CompositionGroupVersionKind {
			continue
		}
		if manifest.Find(catalog.objects, object) != nil {
			continue
		}
		// The API server defaults the mode, and Crossplane's CLI doesn't.
		composition := &xpextv1.Composition{Spec: xpextv1.CompositionSpec{Mode: xpextv1.CompositionModePipeline}}
		if err := manifest.Decode(object, composition); err != nil {
			return nil, err
		}
		normalizeFunctionName(composition)
		catalog.compositions = append(catalog.compositions, composition)
		catalog.objects = append(catalog.objects, object)
	}
	return catalog, nil
}

// compositionSources returns the objects among which to look for Compositions.
func (f *Flags) compositionSources(env *cli.Env, others []*manifest.Object) ([]*manifest.Object, error) {
	if f.Composition != "" {
		return f.readFlag(env, f.Composition)
	}
	installed, err := xpkg.Read(xpkg.CompositionFiles)
	if err != nil {
		return nil, err
	}
	return slices.Concat(others, installed), nil
}

// normalizeFunctionName gives our function the name by which the engine knows it. When Crossplane installs the function
// as a dependency, it puts the path in the registry before that name.
func normalizeFunctionName(composition *xpextv1.Composition) {
	for i, step := range composition.Spec.Pipeline {
		if strings.HasSuffix(step.FunctionRef.Name, engine.FunctionName) {
			composition.Spec.Pipeline[i].FunctionRef.Name = engine.FunctionName
		}
	}
}
