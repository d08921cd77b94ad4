package render

import (
	"fmt"
	"strings"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/internal/cli/engine"
)

const (
	msgNoComposition  = "--composition holds no Composition whose compositeTypeRef.kind is %s"
	msgNotOneSelected = "%s: selects %d Compositions, and must select one: " +
		"choose among %s, or pass your own as --composition"
)

// choose returns the Composition that Crossplane would run for a request, at the revision that it would select.
func (c *Catalog) choose(req engine.Request) (*xpextv1.Composition, error) {
	xr := req.View(req.XR)
	if name, pinned := c.pinnedRevision(xr); pinned {
		return c.revisionNamed(name)
	}
	composition, err := c.selectComposition(req)
	if err != nil {
		return nil, err
	}
	return c.latestRevision(xr, composition)
}

// selectComposition returns the one Composition that a composite asks for. Among several that match a selector
// Crossplane would pick at random, so here that is an error.
func (c *Catalog) selectComposition(req engine.Request) (*xpextv1.Composition, error) {
	candidates := c.ofKind(req.XR.GetKind())
	if len(candidates) == 0 {
		return nil, fmt.Errorf(msgNoComposition, req.XR.GetKind())
	}

	field, matches := c.criterion(req, candidates)
	var selected []*xpextv1.Composition
	for _, candidate := range candidates {
		if matches(candidate) {
			selected = append(selected, candidate)
		}
	}
	if len(selected) != 1 {
		return nil, fmt.Errorf(msgNotOneSelected, field, len(selected), describe(candidates))
	}
	return selected[0], nil
}

func (c *Catalog) ofKind(kind string) []*xpextv1.Composition {
	var found []*xpextv1.Composition
	for _, composition := range c.compositions {
		if composition.Spec.CompositeTypeRef.Kind == kind {
			found = append(found, composition)
		}
	}
	return found
}

// criterion returns how a composite chooses among the candidates, and the field or flag to blame if that fails. A
// reference counts before a selector, and a selector before the XRD's default.
func (c *Catalog) criterion(
	req engine.Request, candidates []*xpextv1.Composition,
) (field string, matches func(*xpextv1.Composition) bool) {
	xr := req.View(req.XR)
	prefix := strings.Join(crossplaneFieldsPath(req.XRD), ".")

	if ref := xr.GetCompositionReference(); ref != nil {
		return prefix + ".compositionRef", hasName(ref.Name)
	}
	if selector := xr.GetCompositionSelector(); selector != nil {
		return prefix + ".compositionSelector", hasLabels(selector.MatchLabels)
	}
	// Whoever passes a single Composition means it to be used, whatever its name.
	if c.fromFlag && len(candidates) == 1 {
		return "--composition", hasName(candidates[0].Name)
	}
	return "--composition", hasName(req.XRD.Spec.DefaultCompositionRef.Name)
}

func hasName(name string) func(*xpextv1.Composition) bool {
	return func(composition *xpextv1.Composition) bool { return composition.Name == name }
}

func hasLabels(wanted labels.Set) func(*xpextv1.Composition) bool {
	return func(composition *xpextv1.Composition) bool {
		return labels.SelectorFromSet(wanted).Matches(labels.Set(composition.Labels))
	}
}

// describe lists Compositions with their labels, which is all that a composite can choose them by.
func describe(compositions []*xpextv1.Composition) string {
	var all []string
	for _, composition := range compositions {
		all = append(all, fmt.Sprintf("%s (%s)", composition.Name, labels.Set(composition.Labels)))
	}
	return strings.Join(all, ", ")
}
