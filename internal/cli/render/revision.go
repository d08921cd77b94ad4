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
	"github.com/coderplane/coderplane/internal/k8s"
)

// A revision is a Composition as it once was, with the labels that the CompositionRevision has now.
type revision struct {
	*xpextv1.Composition

	id     string
	number int64
}

// Revise has the catalog choose among a cluster's CompositionRevisions. Each Composition that is to be applied
// counts as the newest revision of its name.
func (c *Catalog) Revise(revisions, applied []*manifest.Object) error {
	for _, o := range revisions {
		rev := &xpextv1.CompositionRevision{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, rev); err != nil {
			return fmt.Errorf("cannot read %s: %w", manifest.Name(o), err)
		}
		comp := &xpextv1.Composition{Spec: (&xpextv1.GeneratedRevisionSpecConverter{}).FromRevisionSpec(rev.Spec)}
		comp.Name, comp.Labels = rev.Labels[xpextv1.LabelCompositionName], rev.Labels
		nameFunction(comp)
		c.revisions = append(c.revisions, revision{comp, rev.Name, rev.Spec.Revision})
	}
	for i, o := range c.objects {
		if slices.Contains(applied, o) {
			c.revisions = append(c.revisions, revision{Composition: c.compositions[i], number: math.MaxInt64})
		}
	}
	return nil
}

// pinned returns the revision that a composite stays on, whichever Composition it names, or nil.
func (c *Catalog) pinned(xr *composite.Unstructured) (*xpextv1.Composition, error) {
	ref := xr.GetCompositionRevisionReference()
	if ref == nil || !manual(xr) || len(c.revisions) == 0 {
		return nil, nil
	}
	i := slices.IndexFunc(c.revisions, func(r revision) bool { return r.id == ref.Name })
	if i < 0 {
		return nil, fmt.Errorf(msgNoRevision, ref.Name)
	}
	return c.revisions[i].Composition, nil
}

// latest returns the newest revision of a Composition that a composite selects, or the Composition if none is known.
func (c *Catalog) latest(xr *composite.Unstructured, comp *xpextv1.Composition) (*xpextv1.Composition, error) {
	all := slices.DeleteFunc(slices.Clone(c.revisions), func(r revision) bool { return r.Name != comp.Name })
	if len(all) == 0 {
		return comp, nil
	}
	var wanted labels.Set
	if selector := xr.GetCompositionRevisionSelector(); selector != nil && !manual(xr) {
		wanted = selector.MatchLabels
	}
	all = slices.DeleteFunc(all, func(r revision) bool {
		has := k8s.Merge(r.Labels, map[string]string{xpextv1.LabelCompositionName: r.Name})
		return !labels.SelectorFromSet(wanted).Matches(labels.Set(has))
	})
	if len(all) == 0 {
		return nil, fmt.Errorf(msgNoRevisionSelected, comp.Name, wanted)
	}
	return slices.MaxFunc(all, func(a, b revision) int { return cmp.Compare(a.number, b.number) }).Composition, nil
}

// manual takes no policy for Automatic, as the API server does.
func manual(xr *composite.Unstructured) bool {
	policy := xr.GetCompositionUpdatePolicy()
	return policy != nil && *policy == xpv2.UpdateManual
}
