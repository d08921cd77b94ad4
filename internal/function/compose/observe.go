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

// withoutCrossplane returns a copy of a spec with only our fields. It is never nil.
func withoutCrossplane(spec map[string]any) map[string]any {
	ours := map[string]any{}
	maps.Copy(ours, spec)
	for _, field := range crossplaneFields {
		delete(ours, field)
	}
	return ours
}

// observeComposite completes what is known of the composite, given its spec over the defaults.
func observeComposite(request Request, merged map[string]any) error {
	composite := &request.Observed.Composite
	composite.Adopt = merged["adoptExisting"] == true
	composite.SpecHash = plan.Hash(merged)
	composite.WasReady = request.Observed.Conditions.Get("Ready").True
	composite.WasValid = request.Observed.Conditions.Get(v1alpha1.TypeSpecValid).True
	composite.LastWarnings = request.Observed.Conditions.Get(v1alpha1.TypeWarnings).Message
	if err := request.Status(&composite.Last); err != nil {
		return err
	}
	if request.Claimed {
		composite.Generation = claimGeneration(request)
	}
	return nil
}

// A claim is one of any kind.
type claim struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec map[string]any `json:"spec"`
}

// claimGeneration returns the generation of the claim whose spec the XR has. A claim shows the status of its XR, but
// the XR's own generation also counts each change in the set of composed resources.
func claimGeneration(request Request) int64 {
	composite := request.Observed.Composite
	// Crossplane watches what is looked up, and the writes to a claim in motion would open its circuit breaker.
	if composite.Last.Phase == v1alpha1.PhasePending {
		return composite.Last.ObservedGeneration
	}

	claims := k8s.NewKind[claim](v1alpha1.APIVersion, composite.Kind+"Claim")
	found := observed.Get(request.Observed, claims, composite.Name)
	// Crossplane may not have copied the last edit to the XR yet.
	copied := found != nil && reflect.DeepEqual(withoutCrossplane(found.Spec), withoutCrossplane(request.Spec))
	if !copied {
		return composite.Last.ObservedGeneration
	}
	return found.Generation
}

// A Choice says which Composition an XR is to use.
type Choice struct {
	Ref      v1alpha1.Reference   `json:"compositionRef"`
	Selector metav1.LabelSelector `json:"compositionSelector"`
}

var compositions = k8s.NewKind[metav1.PartialObjectMetadata]("apiextensions.crossplane.io/v1", "Composition")

// observeChoice returns a warning for a selector that came after Crossplane had chosen, and so has no effect.
func observeChoice(request Request) []string {
	name := string(request.Choice.Ref.Name)
	wanted := request.Choice.Selector.MatchLabels
	if name == "" || len(wanted) == 0 {
		return nil
	}
	chosen := observed.GetIn(request.Observed, compositions, "", name)
	if chosen == nil || labels.SelectorFromSet(wanted).Matches(labels.Set(chosen.Labels)) {
		return nil
	}
	return []string{fmt.Sprintf(msgSelectorIgnored, name)}
}
