package function

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/compose"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
)

type composite struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ClaimRef *struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"claimRef"`

		// A claim's XR has these at the top, and a namespaced XR below Crossplane.
		compose.Choice `json:",inline"`
		Crossplane     *compose.Choice `json:"crossplane"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func readRequest(req *fnv1.RunFunctionRequest) (r compose.Request, err error) {
	raw := req.GetObserved().GetComposite().GetResource()
	if raw == nil {
		return r, errors.New("cannot compose: the request has no composite resource")
	}
	var xr composite
	if err := decode(raw, &xr); err != nil {
		return r, fmt.Errorf("cannot read the composite resource: %w", err)
	}
	c, err := xr.identity()
	if err != nil {
		return r, err
	}

	composed := make(map[string]observed.Resource, len(req.GetObserved().GetResources()))
	for key, r := range req.GetObserved().GetResources() {
		// Those of other steps are looked up like any other object, so they are never taken for ours.
		if strings.HasPrefix(key, plan.KeyPrefix) && req.GetDesired().GetResources()[key] == nil {
			composed[key] = readResource(r)
		}
	}
	r.Observed, r.Spec = observed.New(c, composed, fetcher(req)), child(raw, "spec").AsMap()
	r.Observed.Annotations = xr.Annotations
	r.Claimed, r.Choice = xr.Kind != c.Kind, ptr.Deref(xr.Spec.Crossplane, xr.Spec.Choice)
	if synced := meta.FindStatusCondition(xr.Status.Conditions, "Synced"); synced != nil {
		if synced.Status == metav1.ConditionFalse && synced.ObservedGeneration == xr.Generation {
			r.Observed.Failure = synced.Message
		}
	}
	for _, last := range xr.Status.Conditions {
		r.Observed.Conditions = append(r.Observed.Conditions, plan.Condition{
			Type: v1alpha1.ConditionType(last.Type), True: last.Status == metav1.ConditionTrue,
			Cause: plan.Cause{Reason: v1alpha1.Reason(last.Reason), Message: last.Message},
		})
	}
	r.Status = func(into any) error { return decode(child(raw, "status"), into) }
	if req.GetInput() != nil {
		r.Settings = req.GetInput().AsMap()
	}
	return r, nil
}

func (xr composite) identity() (plan.Composite, error) {
	kind, clusterScoped := strings.CutPrefix(xr.Kind, "X")
	c := plan.Composite{Kind: kind, Name: xr.Name, Namespace: xr.Namespace, UID: xr.UID, Generation: xr.Generation}
	switch claim := xr.Spec.ClaimRef; {
	case xr.APIVersion != v1alpha1.APIVersion:
		const message = "cannot compose %s %s: use this function for the kinds of %s"
		return c, fmt.Errorf(message, xr.APIVersion, xr.Kind, v1alpha1.APIVersion)
	case clusterScoped && claim == nil:
		const message = "an %s needs a claim: apply a %s or a %[2]sClaim in a namespace"
		return c, plan.Invalid("spec.claimRef", message, xr.Kind, kind)
	case clusterScoped:
		c.Name, c.Namespace = claim.Name, claim.Namespace
	}
	if c.Name == "" || c.Namespace == "" {
		return c, plan.Invalid("metadata", "give the %s a name and a namespace", kind)
	}
	return c, nil
}

func readResource(r *fnv1.Resource) observed.Resource {
	s := r.GetResource()
	return observed.Resource{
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
