package compose

import (
	"fmt"
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const msgSelectorIgnored = "compositionSelector has no effect, since compositionRef names %q, " +
	"which lacks those labels: set compositionRef to the Composition that you want."

// crossplaneFields are Crossplane's own in the spec of an XR or a claim.
var crossplaneFields = []string{
	"crossplane", "claimRef", "compositionRef", "compositionSelector", "compositionRevisionRef",
	"compositionRevisionSelector", "compositionUpdatePolicy", "resourceRefs", "writeConnectionSecretToRef",
	"resourceRef", "compositeDeletePolicy",
}

func withoutCrossplane(spec map[string]any) map[string]any {
	ours := map[string]any{}
	maps.Copy(ours, spec)
	for _, field := range crossplaneFields {
		delete(ours, field)
	}
	return ours
}

// observeComposite completes what is known of the composite, given its spec over the defaults.
func observeComposite(r Request, spec map[string]any) error {
	xr := &r.Observed.Composite
	xr.Adopt, xr.SpecHash = spec["adoptExisting"] == true, plan.Hash(spec)
	xr.WasReady = r.Observed.Conditions.Get("Ready").True
	if err := r.Status(&xr.Last); err != nil || !r.Claimed {
		return err
	}
	xr.Generation = claimGeneration(r)
	return nil
}

type claim struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec map[string]any `json:"spec"`
}

// claimGeneration returns that of the claim once its XR has its spec. A claim shows the status of its XR, whose own
// generation also counts each change in the set of composed resources.
func claimGeneration(r Request) int64 {
	xr := r.Observed.Composite
	// Crossplane watches what is looked up, and the writes to a claim in motion would open its circuit breaker.
	if xr.Last.Phase == v1alpha1.PhasePending {
		return xr.Last.ObservedGeneration
	}
	c := observed.Get(r.Observed, k8s.NewKind[claim](v1alpha1.APIVersion, xr.Kind+"Claim"), xr.Name)
	if c == nil || !reflect.DeepEqual(withoutCrossplane(c.Spec), r.Spec) {
		return xr.Last.ObservedGeneration
	}
	return c.Generation
}

// A Choice says which Composition an XR is to use.
type Choice struct {
	Ref      v1alpha1.Reference   `json:"compositionRef"`
	Selector metav1.LabelSelector `json:"compositionSelector"`
}

var compositions = k8s.NewKind[metav1.PartialObjectMetadata]("apiextensions.crossplane.io/v1", "Composition")

// observeChoice warns of a selector that came after Crossplane had chosen.
func observeChoice(r Request) (warnings []string) {
	name, wanted := string(r.Choice.Ref.Name), r.Choice.Selector.MatchLabels
	if name == "" || len(wanted) == 0 {
		return nil
	}
	c := observed.GetIn(r.Observed, compositions, "", name)
	if c == nil || labels.SelectorFromSet(wanted).Matches(labels.Set(c.Labels)) {
		return nil
	}
	return []string{fmt.Sprintf(msgSelectorIgnored, name)}
}
