package function

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// everyone makes conditions and events reach the claim too.
var everyone = fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum()

func writePlan(req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, p *plan.Plan, last plan.Conditions) error {
	allReady := true
	for key, d := range p.Objects.ToApply() {
		if rsp.Desired.Resources[key] != nil {
			return fmt.Errorf("cannot compose %q: an earlier step uses that resource name, "+
				"but those that start with %q are coderplane's", key, plan.KeyPrefix)
		}
		r := &fnv1.Resource{Ready: fnv1.Ready_READY_TRUE}
		if p.Awaited(key) {
			r.Ready, allReady = fnv1.Ready_READY_FALSE, false
		}
		var err error
		if r.Resource, err = desired(d, req.GetObserved().GetResources()[key].GetResource()); err != nil {
			return fmt.Errorf("cannot encode %q: %w", key, err)
		}
		rsp.Desired.Resources[key] = r
	}

	// The composite is never declared ready, so that other steps' resources count too. It is declared
	// unready only if no resource shows it, since Crossplane's own message names those that do.
	xr := rsp.Desired.Composite
	if !p.Ready() && (allReady || xr.Ready == fnv1.Ready_READY_TRUE) {
		xr.Ready = fnv1.Ready_READY_FALSE
	}
	status, err := encode(p.Status)
	if err != nil {
		return fmt.Errorf("cannot encode the status: %w", err)
	}
	status = with(child(xr.Resource, "status"), status.Fields)
	xr.Resource = with(xr.Resource, map[string]*structpb.Value{"status": structpb.NewStructValue(status)})

	for _, c := range p.Conditions(last) {
		rsp.Conditions = append(rsp.Conditions, condition(c))
	}
	for _, message := range p.Events(last) {
		rsp.Results = append(rsp.Results, result(fnv1.Severity_SEVERITY_WARNING, v1alpha1.ReasonAdvice, message))
	}
	return nil
}

func desired(d plan.Composed, observed *structpb.Struct) (*structpb.Struct, error) {
	if d.Object != nil {
		s, err := encode(d.Object)
		delete(s.GetFields(), "status")
		return s, err
	}
	s := asItIs(observed)
	if d.Owners == nil {
		return s, nil
	}
	meta := child(s, "metadata")
	delete(meta.Fields, "ownerReferences")
	owners, err := encode(metav1.ObjectMeta{OwnerReferences: *d.Owners})
	maps.Copy(meta.Fields, owners.GetFields())
	return s, err
}

// fail stops the pipeline, so that Crossplane applies and deletes nothing.
func fail(rsp *fnv1.RunFunctionResponse, err error) {
	reason := v1alpha1.ReasonInternalError
	if refusal := (*plan.Refusal)(nil); errors.As(err, &refusal) {
		reason = refusal.Reason
		rsp.Conditions = append(rsp.Conditions, condition(refusal.Condition(v1alpha1.TypeSpecValid)))
	}
	rsp.Results = append(rsp.Results, result(fnv1.Severity_SEVERITY_FATAL, reason, err.Error()))
}

func condition(c plan.Condition) *fnv1.Condition {
	out := &fnv1.Condition{Type: string(c.Type), Reason: string(c.Reason), Target: everyone}
	out.Status = fnv1.Status_STATUS_CONDITION_FALSE
	if c.True {
		out.Status = fnv1.Status_STATUS_CONDITION_TRUE
	}
	if c.Message != "" {
		out.Message = &c.Message
	}
	return out
}

func result(s fnv1.Severity, r v1alpha1.Reason, message string) *fnv1.Result {
	return &fnv1.Result{Severity: s, Reason: new(string(r)), Message: message, Target: everyone}
}

// asItIs returns an observed object as a desired one, without what the API server and controllers own.
func asItIs(observed *structpb.Struct) *structpb.Struct {
	from := child(observed, "metadata")
	meta := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for _, key := range []string{"name", "namespace", "labels"} {
		if v, ok := from.GetFields()[key]; ok {
			meta.Fields[key] = v
		}
	}

	annotations := with(child(from, "annotations"), nil)
	maps.DeleteFunc(annotations.Fields, func(key string, _ *structpb.Value) bool {
		return key == "deployment.kubernetes.io/revision" || strings.HasPrefix(key, "crossplane.io/external-") ||
			strings.HasPrefix(key, provider.GroupName+"/") && key != provider.AnnotationRegenerateToken
	})
	meta.Fields["annotations"] = structpb.NewStructValue(annotations)

	for _, owner := range from.GetFields()["ownerReferences"].GetListValue().GetValues() {
		if text(owner.GetStructValue(), "kind") == k8s.Namespaces.Kind {
			meta.Fields["ownerReferences"] = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{owner}})
		}
	}

	kept := with(observed, map[string]*structpb.Value{"metadata": structpb.NewStructValue(meta)})
	delete(kept.Fields, "status")
	return kept
}

// with returns a shallow copy of s with more fields.
func with(s *structpb.Struct, fields map[string]*structpb.Value) *structpb.Struct {
	merged := &structpb.Struct{Fields: make(map[string]*structpb.Value, len(s.GetFields())+len(fields))}
	maps.Copy(merged.Fields, s.GetFields())
	maps.Copy(merged.Fields, fields)
	return merged
}
