package engine

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// FunctionName is what a pipeline calls our function, whichever registry it came from.
const FunctionName = "coderplane-function"

// Now is the time in every pass, so that the same input gives the same output.
var Now = metav1.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

// An Engine runs one pass of Crossplane's reconciler, and returns what that would write. [InProcess] is ours, and
// hack/crossplane has one that runs the real Crossplane.
type Engine interface {
	Render(ctx context.Context, req Request) (*Result, error)
}

// A Request is the input of one pass.
type Request struct {
	XR          *manifest.Object
	XRD         *xpextv1.CompositeResourceDefinition
	Composition *xpextv1.Composition

	// Observed are the objects that the XR has composed before. Crossplane's annotation gives the key of each.
	Observed []*manifest.Object
	// Required are the other objects in the cluster, which the function may ask for.
	Required Cluster
}

// View gives access to Crossplane's own fields of a composite, without copying it. They lie directly under the spec if
// the request's XRD offers a claim, and otherwise under spec.crossplane.
func (r Request) View(xr *manifest.Object) *composite.Unstructured {
	if r.XRD.OffersClaim() {
		return &composite.Unstructured{Unstructured: *xr, Schema: composite.SchemaLegacy}
	}
	return &composite.Unstructured{Unstructured: *xr, Schema: composite.SchemaModern}
}

// A Result is what one pass writes.
type Result struct {
	// Composite is the request's XR with its new status, and with references to the composed objects.
	Composite *manifest.Object
	// Composed are the desired objects in the order of their keys, with the metadata that Crossplane adds.
	Composed []*manifest.Object
	// Warnings are the messages of the function's results of that severity, which Crossplane emits as events.
	Warnings []string
}

// Objects returns the composite, and then what it composes.
func (r *Result) Objects() []*manifest.Object {
	return append([]*manifest.Object{r.Composite}, r.Composed...)
}

// A Refusal is the message of a function's Fatal result.
type Refusal string

func (r Refusal) Error() string { return string(r) }
