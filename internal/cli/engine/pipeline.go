package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/coderplane/coderplane/internal/function"
)

// maxCalls is how often Crossplane calls a step whose requirements keep changing.
const maxCalls = 6

// MsgOtherFunction takes the names of a step, its Composition and its function.
const MsgOtherFunction = "cannot run step %q of Composition %q: function %q is not part of coderplane: " +
	"use `crossplane render` for this Composition"

// A pipelineOutput is what the steps of a pipeline have returned between them.
type pipelineOutput struct {
	// desired is that of the last step, since each step passes on what it was given.
	desired    *fnv1.State
	conditions []*fnv1.Condition
	warnings   []string
}

// A fatalError is the Refusal of one step. It reads as the function's own message, which is what a user must see.
type fatalError struct {
	Refusal

	step string
}

func (e fatalError) Unwrap() error { return e.Refusal }

// runPipeline runs each step on the output of the one before. With an error it returns what was reported until then.
func (p pass) runPipeline(ctx context.Context, observed objectsByKey) (pipelineOutput, error) {
	var output pipelineOutput
	state, err := p.observedState(observed)
	if err != nil {
		return output, err
	}

	var pipelineContext *structpb.Struct
	for _, step := range p.req.Composition.Spec.Pipeline {
		if name := step.FunctionRef.Name; name != FunctionName {
			return output, fmt.Errorf(MsgOtherFunction, step.Step, p.req.Composition.Name, name)
		}
		input, err := stepInput(step)
		if err != nil {
			return output, err
		}

		call := &fnv1.RunFunctionRequest{Observed: state, Desired: output.desired, Context: pipelineContext, Input: input}
		rsp, err := p.runStep(ctx, p.req, call)
		if err != nil {
			return output, fmt.Errorf("cannot run step %q: %w", step.Step, err)
		}

		output.conditions = append(output.conditions, rsp.GetConditions()...)
		output.warnings = append(output.warnings, warnings(step, rsp)...)
		if fatal := fatalResult(rsp); fatal != nil {
			return output, fatalError{Refusal: Refusal(fatal.GetMessage()), step: step.Step}
		}
		output.desired = rsp.GetDesired()
		pipelineContext = rsp.GetContext()
	}
	return output, nil
}

func stepInput(step xpextv1.PipelineStep) (*structpb.Struct, error) {
	if step.Input == nil {
		return nil, nil
	}
	input := &structpb.Struct{}
	if err := input.UnmarshalJSON(step.Input.Raw); err != nil {
		return nil, fmt.Errorf("cannot read the input of step %q: %w", step.Step, err)
	}
	return input, nil
}

// RunFunction runs one step of a pipeline. It calls the function, adds to the call what the function requires of the
// objects in req, and repeats that until the requirements stop changing or the result is Fatal.
func (e InProcess) RunFunction(
	ctx context.Context, req Request, call *fnv1.RunFunctionRequest,
) (*fnv1.RunFunctionResponse, error) {
	fn := function.New(logging.NewNopLogger())
	var fetched *fnv1.Requirements
	for range maxCalls {
		rsp, err := fn.RunFunction(ctx, call)
		if err != nil {
			return nil, err
		}
		if e.OnCall != nil {
			e.OnCall(call, rsp)
		}
		if fatalResult(rsp) != nil || proto.Equal(rsp.GetRequirements(), fetched) {
			return rsp, nil
		}

		call.RequiredResources, err = e.fetchRequired(req, rsp.GetRequirements())
		if err != nil {
			return nil, err
		}
		call.Context = rsp.GetContext()
		fetched = rsp.GetRequirements()
	}
	return nil, fmt.Errorf("its requirements still change after %d calls", maxCalls)
}

// runAnswered gives the response of RunFunction with a single call, since it answers each requirement as it arises.
func (e InProcess) runAnswered(
	ctx context.Context, req Request, call *fnv1.RunFunctionRequest,
) (*fnv1.RunFunctionResponse, error) {
	var answerErr error
	answers := map[Selector]*fnv1.Resources{}
	fn := function.NewAnswered(func(selector Selector) *fnv1.Resources {
		if answers[selector] == nil {
			answer, err := e.answer(req, selector)
			answers[selector] = answer
			answerErr = cmp.Or(answerErr, err)
		}
		return answers[selector]
	})

	rsp, err := fn.RunFunction(ctx, call)
	// The function never waits, so it doesn't notice an interrupt by itself.
	return rsp, cmp.Or(context.Cause(ctx), answerErr, err)
}

// fatalResult returns the result that stops the pipeline, or nil.
func fatalResult(rsp *fnv1.RunFunctionResponse) *fnv1.Result {
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return result
		}
	}
	return nil
}

// warnings returns those of a step, worded as Crossplane's events are.
func warnings(step xpextv1.PipelineStep, rsp *fnv1.RunFunctionResponse) []string {
	var all []string
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_WARNING {
			all = append(all, fmt.Sprintf("Pipeline step %q: %s", step.Step, result.GetMessage()))
		}
	}
	return all
}
