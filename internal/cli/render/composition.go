package render

import (
	"fmt"
	"slices"
	"strings"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/xpkg"
)

// A Catalog is the Compositions to choose from.
type Catalog struct {
	compositions []*xpextv1.Composition
	// objects are the same as the cluster holds them, where the function looks at their labels.
	objects []*manifest.Object
	// revisions are known only of a cluster.
	revisions []revision

	// explicit is true if the user named them, so that an XR with no choice of its own gets theirs.
	explicit bool
}

// Catalog reads the Compositions of the flag. Without it, they are those among others, and then ours.
func (f *Flags) Catalog(env *cli.Env, others []*manifest.Object) (*Catalog, error) {
	c := &Catalog{explicit: f.Composition != ""}
	objects, err := f.readAll(env, f.Composition)
	if !c.explicit {
		objects, err = xpkg.Read(xpkg.CompositionFiles)
		objects = slices.Concat(others, objects)
	}
	if err != nil {
		return nil, err
	}

	for _, o := range objects {
		if o.GroupVersionKind() != xpextv1.CompositionGroupVersionKind || manifest.Find(objects, o) != o {
			continue
		}
		// The API server defaults the mode, and the CLI doesn't.
		comp := &xpextv1.Composition{Spec: xpextv1.CompositionSpec{Mode: xpextv1.CompositionModePipeline}}
		if err := manifest.Decode(o, comp); err != nil {
			return nil, err
		}
		nameFunction(comp)
		c.compositions, c.objects = append(c.compositions, comp), append(c.objects, o)
	}
	return c, nil
}

func nameFunction(comp *xpextv1.Composition) {
	for i, step := range comp.Spec.Pipeline {
		// Installed as a dependency, the function's name starts with its path in the registry.
		if strings.HasSuffix(step.FunctionRef.Name, engine.FunctionName) {
			comp.Spec.Pipeline[i].FunctionRef.Name = engine.FunctionName
		}
	}
}

// choose returns the Composition that Crossplane would run for a request, at the revision that it would select.
func (c *Catalog) choose(req engine.Request) (*xpextv1.Composition, error) {
	comp, err := c.pinned(req.View(req.XR))
	if comp != nil || err != nil {
		return comp, err
	}
	if comp, err = c.selected(req); err != nil {
		return nil, err
	}
	return c.latest(req.View(req.XR), comp)
}

func (c *Catalog) selected(req engine.Request) (*xpextv1.Composition, error) {
	xr, xrd := req.XR, req.XRD
	candidates := slices.DeleteFunc(slices.Clone(c.compositions), func(comp *xpextv1.Composition) bool {
		return comp.Spec.CompositeTypeRef.Kind != xr.GetKind()
	})
	if len(candidates) == 0 {
		return nil, fmt.Errorf(msgNoComposition, xr.GetKind())
	}

	view, prefix := req.View(xr), "spec.crossplane."
	if xrd.OffersClaim() {
		prefix = "spec."
	}
	ref, selector := view.GetCompositionReference(), view.GetCompositionSelector()

	field, matches := "--composition", func(comp *xpextv1.Composition) bool {
		return comp.Name == xrd.Spec.DefaultCompositionRef.Name || (c.explicit && len(candidates) == 1)
	}
	switch {
	case ref != nil:
		field, matches = prefix+"compositionRef", func(comp *xpextv1.Composition) bool { return comp.Name == ref.Name }
	case selector != nil:
		field, matches = prefix+"compositionSelector", func(comp *xpextv1.Composition) bool {
			return labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(comp.Labels))
		}
	}

	var chosen []*xpextv1.Composition
	var known []string
	for _, comp := range candidates {
		known = append(known, fmt.Sprintf("%s (%s)", comp.Name, labels.Set(comp.Labels)))
		if matches(comp) {
			chosen = append(chosen, comp)
		}
	}
	if len(chosen) != 1 {
		return nil, fmt.Errorf(msgNotOneSelected, field, len(chosen), strings.Join(known, ", "))
	}
	return chosen[0], nil
}
