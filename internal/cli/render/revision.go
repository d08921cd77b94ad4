package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

const (
	msgNoRevision = "compositionRevisionRef: there is no CompositionRevision %q: " +
		"kubectl get compositionrevisions lists them"
	msgNoRevisionSelected = "compositionRevisionSelector: no revision of Composition %q has the labels %s: " +
		"correct them, or first give them to the Composition"
)

// A revision is a CompositionRevision, in the form that the engine can run.
type revision struct {
	// name is that of the CompositionRevision. It is empty for one that Crossplane has yet to make.
	name   string
	number int64
	// composition is the Composition as it once was, with the labels that the CompositionRevision has now.
	composition *xpextv1.Composition
}

// Revise has the catalog choose among a cluster's CompositionRevisions. Each Composition that is to be applied
// counts as the newest revision of its name.
func (c *Catalog) Revise(revisions, applied []*manifest.Object) error {
	for _, object := range revisions {
		stored, err := decodeRevision(object)
		if err != nil {
			return err
		}
		c.revisions = append(c.revisions, stored)
	}
	for i, object := range c.objects {
		if slices.Contains(applied, object) {
			c.revisions = append(c.revisions, revision{number: math.MaxInt64, composition: c.compositions[i]})
		}
	}
	return nil
}

func decodeRevision(object *manifest.Object) (revision, error) {
	var stored xpextv1.CompositionRevision
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &stored); err != nil {
		return revision{}, fmt.Errorf("cannot read %s: %w", manifest.Name(object), err)
	}

	converter := &xpextv1.GeneratedRevisionSpecConverter{}
	composition := &xpextv1.Composition{Spec: converter.FromRevisionSpec(stored.Spec)}
	composition.Name = stored.Labels[xpextv1.LabelCompositionName]
	composition.Labels = stored.Labels
	normalizeFunctionName(composition)
	return revision{name: stored.Name, number: stored.Spec.Revision, composition: composition}, nil
}

// pinnedRevision returns the name of the revision that a composite stays on, whichever Composition it asks for. Without
// a cluster there are no revisions, and so nothing is pinned.
func (c *Catalog) pinnedRevision(xr *composite.Unstructured) (name string, pinned bool) {
	ref := xr.GetCompositionRevisionReference()
	if ref == nil || !updatesManually(xr) || len(c.revisions) == 0 {
		return "", false
	}
	return ref.Name, true
}

func (c *Catalog) revisionNamed(name string) (*xpextv1.Composition, error) {
	for _, candidate := range c.revisions {
		if candidate.name == name {
			return candidate.composition, nil
		}
	}
	return nil, fmt.Errorf(msgNoRevision, name)
}

// latestRevision returns the newest revision of a Composition that a composite selects. If the Composition has no
// revisions, it returns the Composition.
func (c *Catalog) latestRevision(
	xr *composite.Unstructured, composition *xpextv1.Composition,
) (*xpextv1.Composition, error) {
	candidates := slices.DeleteFunc(slices.Clone(c.revisions), func(candidate revision) bool {
		return candidate.composition.Name != composition.Name
	})
	if len(candidates) == 0 {
		return composition, nil
	}

	// Crossplane heeds the selector only under the policy Automatic.
	var wanted labels.Set
	if selector := xr.GetCompositionRevisionSelector(); selector != nil && !updatesManually(xr) {
		wanted = selector.MatchLabels
	}
	candidates = slices.DeleteFunc(candidates, func(candidate revision) bool { return !candidate.hasLabels(wanted) })
	if len(candidates) == 0 {
		return nil, fmt.Errorf(msgNoRevisionSelected, composition.Name, wanted)
	}

	latest := slices.MaxFunc(candidates, func(a, b revision) int { return cmp.Compare(a.number, b.number) })
	return latest.composition, nil
}

// hasLabels counts the label with the Composition's name too, which Crossplane gives each revision as it makes it.
func (r revision) hasLabels(wanted labels.Set) bool {
	all := labels.Merge(r.composition.Labels, labels.Set{xpextv1.LabelCompositionName: r.composition.Name})
	return labels.SelectorFromSet(wanted).Matches(all)
}

// updatesManually is false if the composite has no policy, since the API server defaults that to Automatic.
func updatesManually(xr *composite.Unstructured) bool {
	policy := xr.GetCompositionUpdatePolicy()
	return policy != nil && *policy == xpv2.UpdateManual
}
