package main

import (
	"errors"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/compose"
	"github.com/coderplane/coderplane/internal/plan"
)

// crossplaneFields are Crossplane's own in the spec of an XR, and of a claim's XR.
var crossplaneFields = []string{
	"crossplane", "claimRef", "compositionRef", "compositionSelector", "compositionRevisionRef",
	"compositionRevisionSelector", "compositionUpdatePolicy", "resourceRefs", "writeConnectionSecretToRef",
}

type composite struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ClaimRef *struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"claimRef"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func readRequest(req *fnv1.RunFunctionRequest) (compose.Request, error) {
	raw := req.GetObserved().GetComposite().GetResource()
	xr, err := readComposite(raw)
	if err != nil {
		return compose.Request{}, err
	}

	composed := make(map[string]plan.Resource, len(req.GetObserved().GetResources()))
	for key, r := range req.GetObserved().GetResources() {
		// Those of other steps are looked up like any other object, so they are never taken for ours.
		if strings.HasPrefix(key, plan.KeyPrefix) && req.GetDesired().GetResources()[key] == nil {
			composed[key] = readResource(r)
		}
	}

	r := compose.Request{
		Observed: plan.NewObserved(xr, composed, fetcher(req)),
		Spec:     child(raw, "spec").AsMap(),
		Status:   func(into any) error { return decode(child(raw, "status"), into) },
	}
	for _, field := range crossplaneFields {
		delete(r.Spec, field)
	}
	if req.GetInput() != nil {
		r.Settings = req.GetInput().AsMap()
	}
	return r, nil
}

func readComposite(raw *structpb.Struct) (plan.Composite, error) {
	if raw == nil {
		return plan.Composite{}, errors.New("cannot compose: the request has no composite resource")
	}
	var xr composite
	if err := decode(raw, &xr); err != nil {
		return plan.Composite{}, fmt.Errorf("cannot read the composite resource: %w", err)
	}
	if xr.APIVersion != v1alpha1.APIVersion {
		return plan.Composite{}, fmt.Errorf("cannot compose %s %s: use this function for the kinds of %s", xr.APIVersion, xr.Kind, v1alpha1.APIVersion)
	}

	c := plan.Composite{Name: xr.Name, Namespace: xr.Namespace, UID: xr.UID, Generation: xr.Generation, Annotations: xr.Annotations}
	var clusterScoped bool
	if c.Kind, clusterScoped = strings.CutPrefix(xr.Kind, "X"); clusterScoped {
		claim := xr.Spec.ClaimRef
		if claim == nil {
			return c, plan.Invalid("spec.claimRef", "an %s needs a claim: apply a %s or a %[2]sClaim in a namespace", xr.Kind, c.Kind)
		}
		c.Name, c.Namespace = claim.Name, claim.Namespace
	}
	if c.Name == "" || c.Namespace == "" {
		return c, plan.Invalid("metadata", "give the %s a name and a namespace", c.Kind)
	}

	for _, last := range xr.Status.Conditions {
		c.Conditions = append(c.Conditions, plan.Condition{
			Type: v1alpha1.ConditionType(last.Type), True: last.Status == metav1.ConditionTrue,
			Reason: v1alpha1.Reason(last.Reason), Message: last.Message,
		})
	}
	return c, nil
}

func readResource(r *fnv1.Resource) plan.Resource {
	s := r.GetResource()
	return plan.Resource{
		TypeMeta:          metav1.TypeMeta{APIVersion: text(s, "apiVersion"), Kind: text(s, "kind")},
		Name:              text(child(s, "metadata"), "name"),
		ConnectionDetails: r.GetConnectionDetails(),
		Decode:            func(into any) error { return decode(s, into) },
	}
}

func child(s *structpb.Struct, key string) *structpb.Struct {
	return s.GetFields()[key].GetStructValue()
}

func text(s *structpb.Struct, key string) string { return s.GetFields()[key].GetStringValue() }
