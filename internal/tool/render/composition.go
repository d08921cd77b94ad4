package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/internal/tool/manifest"
)

// A catalog is the Compositions to choose from.
type catalog struct {
	compositions []*xpextv1.Composition

	// explicit is true if the user named them, so that an XR with no choice of its own gets theirs.
	explicit bool
}

// readCatalog reads the Compositions at path. Without one, they are those among others, and then ours.
func readCatalog(path string, others []*manifest.Object) (*catalog, error) {
	c := &catalog{explicit: path != ""}
	paths, objects := []string{path}, []*manifest.Object(nil)
	if !c.explicit {
		paths, _ = filepath.Glob("compositions/*/*.yaml") // The pattern is well formed.
		objects = slices.Clone(others)
	}
	for _, path := range paths {
		found, err := manifest.Read(path)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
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
		for i, step := range comp.Spec.Pipeline {
			// Installed as a dependency, the function's name starts with its path in the registry.
			if strings.HasSuffix(step.FunctionRef.Name, functionName) {
				comp.Spec.Pipeline[i].FunctionRef.Name = functionName
			}
		}
		c.compositions = append(c.compositions, comp)
	}
	return c, nil
}

// choose returns the Composition that Crossplane would select for xr.
func (c *catalog) choose(xr *manifest.Object, xrd *xpextv1.CompositeResourceDefinition) (*xpextv1.Composition, error) {
	candidates := slices.DeleteFunc(slices.Clone(c.compositions), func(comp *xpextv1.Composition) bool {
		return comp.Spec.CompositeTypeRef.Kind != xr.GetKind()
	})
	if len(candidates) == 0 {
		return nil, fmt.Errorf(msgNoComposition, xr.GetKind())
	}

	view, prefix := &composite.Unstructured{Unstructured: *xr, Schema: composite.SchemaModern}, "spec.crossplane."
	if xrd.OffersClaim() {
		view.Schema, prefix = composite.SchemaLegacy, "spec."
	}
	ref, selector := view.GetCompositionReference(), view.GetCompositionSelector()

	field, matches := "COMPOSITION", func(comp *xpextv1.Composition) bool {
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
