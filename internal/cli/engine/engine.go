// Package engine does what one pass of Crossplane's reconciler does, by calling the function in this process.
// test/render holds it to Crossplane's own result.
package engine

import (
	"context"
	"maps"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// FunctionName is what a pipeline calls our function, whichever registry it came from.
const FunctionName = "coderplane-function"

// An Engine runs one pass of Crossplane's reconciler.
type Engine interface {
	Render(ctx context.Context, req Request) (*Result, error)
}

// A Request is the input of one pass.
type Request struct {
	XR          *manifest.Object
	XRD         *xpextv1.CompositeResourceDefinition
	Composition *xpextv1.Composition

	// Observed are the objects that the XR has composed before.
	Observed []*manifest.Object
	// Required are the other objects in the cluster.
	Required []*manifest.Object
}

// View returns an object of the request's kind with the accessors that suit its XRD.
func (r Request) View(xr *manifest.Object) *composite.Unstructured {
	if r.XRD.OffersClaim() {
		return &composite.Unstructured{Unstructured: *xr, Schema: composite.SchemaLegacy}
	}
	return &composite.Unstructured{Unstructured: *xr, Schema: composite.SchemaModern}
}

// A Result is what one pass would write.
type Result struct {
	Composite *manifest.Object
	Composed  []*manifest.Object
	Warnings  []string
}

// Objects returns the composite, and then what it composes.
func (r *Result) Objects() []*manifest.Object {
	return append([]*manifest.Object{r.Composite}, r.Composed...)
}

// A Refusal is the message of a function's Fatal result.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// CompositeFor returns the composite of the given kind and name that Crossplane makes for a claim.
func CompositeFor(claim *manifest.Object, kind, name string) *manifest.Object {
	xr := manifest.New(claim.GetAPIVersion(), kind, "", name)
	xr.SetGeneration(claim.GetGeneration())
	xr.SetAnnotations(claim.GetAnnotations())

	labels := map[string]string{}
	maps.Copy(labels, claim.GetLabels())
	labels[xcrd.LabelKeyClaimName], labels[xcrd.LabelKeyClaimNamespace] = claim.GetName(), claim.GetNamespace()
	delete(labels, xcrd.LabelKeyNamePrefixForComposed)
	xr.SetLabels(labels)

	spec := claim.DeepCopy().Object["spec"].(map[string]any) // Admission requires it.
	spec["claimRef"] = manifest.Fields{
		"apiVersion": claim.GetAPIVersion(), "kind": claim.GetKind(),
		"name": claim.GetName(), "namespace": claim.GetNamespace(),
	}
	xr.Object["spec"] = spec
	return xr
}
