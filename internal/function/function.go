package function

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/coderplane/coderplane/internal/function/compose"
)

// Function composes coderplane's kinds.
type Function struct {
	fnv1.UnimplementedFunctionRunnerServiceServer

	log logging.Logger
	// answer is nil unless the function runs inside the command. See [NewAnswered].
	answer func(Selector) *fnv1.Resources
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
			rsp = fatalResponse(req, errors.New("internal error: the function's log has the details"))
		}
	}()

	rsp, err := f.run(req)
	if err != nil {
		return fatalResponse(req, err), nil
	}
	return rsp, nil
}

func (f *Function) run(req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	xr, err := readComposite(req)
	if err != nil {
		return nil, err
	}
	request, err := readRequest(req, xr, f.fetcher(req))
	if err != nil {
		return nil, err
	}
	cluster := request.Observed
	f.log.Debug("Composing", "kind", xr.Kind, "namespace", xr.Namespace, "name", xr.Name, "tag", req.GetMeta().GetTag())

	planned, composeErr := compose.Compose(request)

	rsp := newResponse(req)
	rsp.Requirements = requirements(cluster.Required())
	if cluster.Pending() {
		// Crossplane asks again with the answers, so what was decided without them is of no use. Nor is its error.
		writeUnchanged(req, rsp, cluster.Keys)
		return rsp, nil
	}
	if err := errors.Join(cluster.Err(), composeErr); err != nil {
		return nil, err
	}

	rsp.Meta.Ttl = durationpb.New(ttl(xr, cluster, planned))
	return rsp, writePlan(req, rsp, planned, cluster.Conditions)
}
