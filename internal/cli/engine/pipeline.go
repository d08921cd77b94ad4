package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/function"
)

// maxCalls is how often Crossplane calls a step whose requirements keep changing.
const maxCalls = 6

// InProcess is the Engine that calls the function directly.
type InProcess struct {
	// OnRequire, if it is set, is told of each thing that the function asks for.
	OnRequire func(Selector)
}

// Render runs one pass.
func (e InProcess) Render(ctx context.Context, req Request) (*Result, error) {
	p := newPass(req)
	if meta.IsPaused(p.xr) {
		p.xr.SetConditions(p.own(xpv2.ReconcilePaused().WithMessage(msgPaused)))
		return p.paused(), nil
	}
	observed, err := p.observed()
	if err != nil {
		return nil, err
	}

	rsp := &fnv1.RunFunctionResponse{Desired: &fnv1.State{}, Context: &structpb.Struct{}}
	for _, step := range req.Composition.Spec.Pipeline {
		call := &fnv1.RunFunctionRequest{Observed: observed, Desired: rsp.GetDesired(), Context: rsp.GetContext()}
		if rsp, err = e.run(ctx, p, step, call); err != nil {
			return nil, err
		}
		p.note(step, rsp)
	}
	return p.result(rsp.GetDesired())
}

// run calls a step until what it requires stops changing.
func (e InProcess) run(
	ctx context.Context, p *pass, step xpextv1.PipelineStep, call *fnv1.RunFunctionRequest,
) (*fnv1.RunFunctionResponse, error) {
	if name := step.FunctionRef.Name; name != FunctionName {
		return nil, fmt.Errorf(MsgOtherFunction, step.Step, p.req.Composition.Name, name)
	}
	if step.Input != nil {
		call.Input = &structpb.Struct{}
		if err := call.Input.UnmarshalJSON(step.Input.Raw); err != nil {
			return nil, fmt.Errorf("cannot read the input of step %q: %w", step.Step, err)
		}
	}

	var last *fnv1.Requirements
	for range maxCalls {
		rsp, err := function.New(logging.NewNopLogger()).RunFunction(ctx, call)
		if err = cmp.Or(err, context.Cause(ctx), refusal(rsp)); err != nil {
			return nil, err
		}
		if proto.Equal(rsp.GetRequirements(), last) {
			return rsp, nil
		}
		last, call.Context, call.RequiredResources = rsp.GetRequirements(), rsp.GetContext(), map[string]*fnv1.Resources{}
		for name, s := range last.GetResources() {
			selector := selectorOf(s)
			if e.OnRequire != nil {
				e.OnRequire(selector)
			}
			if call.RequiredResources[name], err = p.cluster.fetch(selector); err != nil {
				return nil, err
			}
		}
	}
	return nil, fmt.Errorf("cannot run step %q: its requirements still change after %d calls", step.Step, maxCalls)
}

func refusal(rsp *fnv1.RunFunctionResponse) error {
	for _, r := range rsp.GetResults() {
		if r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return Refusal(r.GetMessage())
		}
	}
	return nil
}

// newPass prepares the composite as Crossplane does before it runs a pipeline.
func newPass(req Request) *pass {
	xr := req.View(req.XR.DeepCopy())
	if xr.GetUID() == "" {
		// As `crossplane render` derives it, so that the output of one is valid input for the other.
		seed := xr.GroupVersionKind().String() + "\x00" + xr.GetNamespace() + "\x00" + xr.GetName()
		xr.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(seed)).String()))
	}
	root := cmp.Or(xr.GetLabels()[xcrd.LabelKeyNamePrefixForComposed], xr.GetName())
	meta.AddLabels(xr, map[string]string{xcrd.LabelKeyNamePrefixForComposed: root})
	xr.SetCompositionReference(&corev1.ObjectReference{Name: req.Composition.Name})

	p := &pass{req: req, xr: xr, cluster: slices.Concat(req.Observed, req.Required)}
	xr.SetConditions(p.own(xpextv1.WatchCircuitClosed()))
	return p
}
