package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/cli/manifest"
)

// InProcess is the Engine that calls the function directly. Its zero value is ready to use.
type InProcess struct {
	// OnRequire, if it is set, is told of each resource that the function asks for. A fleet is rendered on
	// all cores, so it may be called from several goroutines at once.
	OnRequire func(Selector)
	// OnCall, if it is set, is told of each call of the function in a reconcile. The last of a step is the one that
	// counts.
	OnCall func(*fnv1.RunFunctionRequest, *fnv1.RunFunctionResponse)
}

// A pass is one reconcile of a composite.
type pass struct {
	req Request
	// xr is the composite as the function sees it: a copy of the request's, with what Crossplane adds beforehand.
	xr *composite.Unstructured
	// runStep runs one step of the pipeline.
	runStep func(context.Context, Request, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)
}

func newPass(req Request) pass {
	xr := req.View(req.XR.DeepCopy())

	// This label names the outermost composite, so one that was itself composed keeps the value that it came with.
	root := cmp.Or(xr.GetLabels()[xcrd.LabelKeyNamePrefixForComposed], xr.GetName())
	meta.AddLabels(xr, map[string]string{xcrd.LabelKeyNamePrefixForComposed: root})
	return pass{req: req, xr: xr}
}

// Render runs one pass as `crossplane render` does: on a composite that no cluster need have seen, and without writing
// anything. A Fatal result is returned as a [Refusal].
func (e InProcess) Render(ctx context.Context, req Request) (*Result, error) {
	p := newPass(req)
	p.runStep = e.runAnswered
	if p.xr.GetUID() == "" {
		p.xr.SetUID(derivedUID(p.xr))
	}
	p.xr.SetCompositionReference(&corev1.ObjectReference{Name: req.Composition.Name})
	p.xr.SetConditions(xpextv1.WatchCircuitClosed().WithObservedGeneration(p.xr.GetGeneration()))

	if meta.IsPaused(p.xr) {
		return &Result{Composite: p.paused()}, nil
	}
	// A reconcile would pass over such an object. In a render the user has supplied it, and so means it to count.
	for _, object := range req.Observed {
		if p.controlledByAnother(object) {
			return nil, fmt.Errorf("%s is controlled by a composite with another metadata.uid: "+
				"remove that field from the manifest", manifest.Name(object))
		}
	}

	result, err := p.compose(ctx, dryRun{})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// derivedUID is the UID that `crossplane render` makes up, so that the output of one engine is valid input for the
// other.
func derivedUID(xr *composite.Unstructured) types.UID {
	seed := xr.GroupVersionKind().String() + "\x00" + xr.GetNamespace() + "\x00" + xr.GetName()
	return types.UID(uuid.NewSHA1(uuid.Nil, []byte(seed)).String())
}

// Reconcile runs one pass as Crossplane does in a cluster, and writes the composed objects to an API server. Storing
// the result's composite is left to the caller.
//
// There is a result even if there is an error, since Crossplane reports a failure in the composite's conditions. If the
// pipeline failed, nothing has been written and the result has no composed objects.
func (e InProcess) Reconcile(ctx context.Context, req Request, api APIServer) (*Result, error) {
	p := newPass(req)
	p.runStep = e.RunFunction
	if meta.IsPaused(p.xr) {
		return &Result{Composite: p.paused()}, nil
	}
	return p.compose(ctx, api)
}

// compose takes the four steps of a pass. It returns a result even with an error.
func (p pass) compose(ctx context.Context, api APIServer) (*Result, error) {
	observed := p.observe()

	output, err := p.runPipeline(ctx, observed)
	result := &Result{Warnings: output.warnings}
	if err != nil {
		result.Composite = p.failed(err, output.conditions)
		return result, err
	}

	desired, err := p.desiredObjects(output.desired, observed)
	if err != nil {
		result.Composite = p.failed(err, nil)
		return result, err
	}
	result.Composed = desired.sorted()

	collectGarbage(api, observed, desired)
	invalid, err := apply(api, desired)
	if err != nil {
		// The function's status, conditions and warnings are lost with the rest of the pass.
		result.Warnings = nil
		result.Composite = p.failed(err, nil)
	} else {
		result.Composite = p.succeeded(output, invalid)
	}
	// Crossplane stores the references before it applies anything, so a failure to apply keeps them.
	p.req.View(result.Composite).SetResourceReferences(p.references(result.Composed))
	return result, err
}
