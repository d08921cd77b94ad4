// Package function is the composition function's RunFunction: protobuf in and out, and nothing else.
package function

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/coderplane/coderplane/internal/function/compose"
	"github.com/coderplane/coderplane/internal/function/observed"
)

// How long Crossplane waits before it asks again. Watches wake it sooner, unless its circuit breaker is open: after
// a burst of events, such as several rollouts cause, it drops them for five minutes.
const (
	// Each pass applies every object again. Once a minute, a thousand control planes would cost the API server a core.
	ttlAtRest       = 5 * time.Minute
	ttlUnwatched    = time.Minute
	ttlInMotion     = 10 * time.Second
	ttlUnresponsive = 3 * time.Second
)

// Function composes coderplane's kinds.
type Function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	log logging.Logger
}

// New returns the function.
func New(log logging.Logger) *Function { return &Function{log: log} }

// RunFunction adds what a composite needs to what earlier steps desire. Every failure is a Fatal
// result, never an error or a panic, so that it shows on the composite and spares the others.
func (f *Function) RunFunction(
	_ context.Context, req *fnv1.RunFunctionRequest,
) (rsp *fnv1.RunFunctionResponse, _ error) {
	defer func() {
		if cause := recover(); cause != nil {
			f.log.Info("Recovered from a panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			rsp = passThrough(req)
			fail(rsp, errors.New("internal error: the function's log has the details"))
		}
	}()

	rsp = passThrough(req)
	if err := f.run(req, rsp); err != nil {
		rsp = passThrough(req)
		fail(rsp, err)
	}
	return rsp, nil
}

func (f *Function) run(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	r, err := readRequest(req)
	if err != nil {
		return err
	}
	o := r.Observed
	xr := o.Composite
	f.log.Debug("Composing", "kind", xr.Kind, "namespace", xr.Namespace, "name", xr.Name, "tag", req.GetMeta().GetTag())

	p, err := compose.Compose(r)
	rsp.Requirements = requirements(o.Required())
	if o.Pending() {
		// Crossplane asks again with the answers, so what was decided without them is of no use.
		writeUndecided(req, rsp, o)
		return nil
	}
	if err = errors.Join(o.Err(), err); err != nil {
		return err
	}
	switch responsive := o.Conditions.Get("Responsive"); {
	case responsive.Type != "" && !responsive.True:
		rsp.Meta.Ttl = durationpb.New(ttlUnresponsive)
	case !p.AtRest():
		rsp.Meta.Ttl = durationpb.New(ttlInMotion)
	case o.Unwatched():
		rsp.Meta.Ttl = durationpb.New(ttlUnwatched)
	}
	return writePlan(req, rsp, p, o.Conditions)
}

// writeUndecided is a response that harms nothing if a caller takes it as final.
func writeUndecided(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, o *observed.State) {
	for _, key := range o.Keys {
		rsp.Desired.Resources[key] = &fnv1.Resource{Resource: asItIs(req.GetObserved().GetResources()[key].GetResource())}
	}
	rsp.Desired.Composite.Ready = fnv1.Ready_READY_FALSE
}

// passThrough returns a response with what earlier steps made, which it shares but never changes.
func passThrough(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	xr := req.GetDesired().GetComposite()
	rsp := &fnv1.RunFunctionResponse{
		Meta:    &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag(), Ttl: durationpb.New(ttlAtRest)},
		Context: req.GetContext(),
		Desired: &fnv1.State{
			Composite: &fnv1.Resource{Resource: xr.GetResource(), ConnectionDetails: xr.GetConnectionDetails()},
			Resources: map[string]*fnv1.Resource{},
		},
	}
	rsp.Desired.Composite.Ready = xr.GetReady()
	maps.Copy(rsp.Desired.Resources, req.GetDesired().GetResources())
	return rsp
}
