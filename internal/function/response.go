package function

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const msgKeyTaken = "cannot compose %q: an earlier step uses that resource name, " +
	"but those that start with %q are coderplane's"

// compositeAndClaim makes a condition or an event reach the claim too.
var compositeAndClaim = fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum()

// newResponse returns one that passes on what earlier steps made. It shares their objects, so nothing may change those.
func newResponse(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	xr := req.GetDesired().GetComposite()
	resources := map[string]*fnv1.Resource{}
	maps.Copy(resources, req.GetDesired().GetResources())

	return &fnv1.RunFunctionResponse{
		Meta:    &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag(), Ttl: durationpb.New(ttlAtRest)},
		Context: req.GetContext(),
		Desired: &fnv1.State{
			Composite: &fnv1.Resource{
				Resource:          xr.GetResource(),
				ConnectionDetails: xr.GetConnectionDetails(),
				Ready:             xr.GetReady(),
			},
			Resources: resources,
		},
	}
}

// fatalResponse stops the pipeline, so that Crossplane applies and deletes nothing. It writes no status either, so a
// refusal is told in the condition SpecValid.
func fatalResponse(req *fnv1.RunFunctionRequest, err error) *fnv1.RunFunctionResponse {
	rsp := newResponse(req)
	reason := v1alpha1.ReasonInternalError
	if refusal, refused := errors.AsType[*plan.Refusal](err); refused {
		reason = refusal.Reason
		rsp.Conditions = append(rsp.Conditions, encodeCondition(refusal.Condition(v1alpha1.TypeSpecValid)))
	}
	rsp.Results = append(rsp.Results, newResult(fnv1.Severity_SEVERITY_FATAL, reason, err.Error()))
	return rsp
}

// writeUnchanged desires the composed resources with some keys as they are. It is for a response that only asks for
// more objects, which must harm nothing if a caller takes it as final.
func writeUnchanged(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, keys plan.Keys) {
	for _, key := range keys {
		rsp.Desired.Resources[key] = &fnv1.Resource{Resource: unchanged(observedObject(req, key))}
	}
	rsp.Desired.Composite.Ready = fnv1.Ready_READY_FALSE
}

// writePlan adds a plan to the response. lastConditions are those that the composite has.
func writePlan(
	req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, planned *plan.Plan, lastConditions plan.Conditions,
) error {
	allReady, err := writeResources(req, rsp, planned)
	if err != nil {
		return err
	}

	// The composite is never declared ready, so that other steps' resources count too. It is declared unready only
	// where Crossplane would otherwise find it ready, since Crossplane's own message names the unready resources.
	xr := rsp.Desired.Composite
	wouldPassForReady := allReady || xr.Ready == fnv1.Ready_READY_TRUE
	if wouldPassForReady && !planned.Ready() {
		xr.Ready = fnv1.Ready_READY_FALSE
	}

	if err := writeStatus(xr, planned.Status); err != nil {
		return err
	}
	for _, condition := range planned.Conditions(lastConditions) {
		rsp.Conditions = append(rsp.Conditions, encodeCondition(condition))
	}
	for _, message := range planned.Events(lastConditions) {
		rsp.Results = append(rsp.Results, newResult(fnv1.Severity_SEVERITY_WARNING, v1alpha1.ReasonAdvice, message))
	}
	return nil
}

// writeResources adds a plan's objects to the response, and reports whether it has marked all of them ready.
func writeResources(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, planned *plan.Plan) (bool, error) {
	allReady := true
	for key, composed := range planned.Objects.ToApply() {
		if rsp.Desired.Resources[key] != nil {
			return false, fmt.Errorf(msgKeyTaken, key, plan.KeyPrefix)
		}
		object, err := encodeComposed(composed, observedObject(req, key))
		if err != nil {
			return false, fmt.Errorf("cannot encode %q: %w", key, err)
		}

		resource := &fnv1.Resource{Resource: object, Ready: fnv1.Ready_READY_TRUE}
		if planned.Awaited(key) {
			resource.Ready = fnv1.Ready_READY_FALSE
			allReady = false
		}
		rsp.Desired.Resources[key] = resource
	}
	return allReady, nil
}

// writeStatus adds our fields to those that earlier steps have put in the composite's status.
func writeStatus(xr *fnv1.Resource, status any) error {
	ours, err := encode(status)
	if err != nil {
		return fmt.Errorf("cannot encode the status: %w", err)
	}
	merged := shallowCopy(child(xr.Resource, "status"))
	maps.Copy(merged.Fields, ours.Fields)
	xr.Resource = withChild(xr.Resource, "status", merged)
	return nil
}

func observedObject(req *fnv1.RunFunctionRequest, key string) *structpb.Struct {
	return req.GetObserved().GetResources()[key].GetResource()
}

// encodeComposed returns the object to desire: the one that was built, or else the observed one.
func encodeComposed(composed plan.Composed, observed *structpb.Struct) (*structpb.Struct, error) {
	if composed.Object != nil {
		built, err := encode(composed.Object)
		if err != nil {
			return nil, err
		}
		delete(built.Fields, "status")
		return built, nil
	}

	kept := unchanged(observed)
	if composed.Owners == nil {
		return kept, nil
	}
	owners, err := encode(metav1.ObjectMeta{OwnerReferences: *composed.Owners})
	if err != nil {
		return nil, err
	}
	metadata := child(kept, "metadata")
	delete(metadata.Fields, "ownerReferences")
	maps.Copy(metadata.Fields, owners.Fields)
	return kept, nil
}

// unchanged returns an observed object as a desired one, without what the API server and controllers own.
func unchanged(observed *structpb.Struct) *structpb.Struct {
	from := child(observed, "metadata")
	metadata := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, key := range []string{"name", "namespace", "labels"} {
		if value, ok := from.GetFields()[key]; ok {
			metadata.Fields[key] = value
		}
	}

	annotations := shallowCopy(child(from, "annotations"))
	maps.DeleteFunc(annotations.Fields, func(key string, _ *structpb.Value) bool { return setByController(key) })
	metadata.Fields["annotations"] = structpb.NewStructValue(annotations)

	// Crossplane adds the composite as an owner itself. The Namespace is one that we add, to retain the object.
	for _, owner := range from.GetFields()["ownerReferences"].GetListValue().GetValues() {
		if stringField(owner.GetStructValue(), "kind") == k8s.Namespaces.Kind {
			metadata.Fields["ownerReferences"] = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{owner}})
		}
	}

	object := withChild(observed, "metadata", metadata)
	delete(object.Fields, "status")
	return object
}

// setByController reports whether an annotation is one that a controller keeps up to date. To desire it would put
// back the value that it had when it was observed.
func setByController(annotation string) bool {
	switch {
	case annotation == "deployment.kubernetes.io/revision", strings.HasPrefix(annotation, "crossplane.io/external-"):
		return true
	case annotation == provider.AnnotationRegenerateToken:
		// This one has the provider's prefix, but the provider only reads it.
		return false
	}
	return strings.HasPrefix(annotation, provider.GroupName+"/")
}

func encodeCondition(condition plan.Condition) *fnv1.Condition {
	out := &fnv1.Condition{
		Type:   string(condition.Type),
		Status: fnv1.Status_STATUS_CONDITION_FALSE,
		Reason: string(condition.Reason),
		Target: compositeAndClaim,
	}
	if condition.True {
		out.Status = fnv1.Status_STATUS_CONDITION_TRUE
	}
	if condition.Message != "" {
		out.Message = new(condition.Message)
	}
	return out
}

func newResult(severity fnv1.Severity, reason v1alpha1.Reason, message string) *fnv1.Result {
	return &fnv1.Result{Severity: severity, Reason: new(string(reason)), Message: message, Target: compositeAndClaim}
}
