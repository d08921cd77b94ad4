package function

import (
	"errors"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/compose"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// A composite has the fields that Crossplane gives an XR of any kind.
type composite struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ClaimRef *struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"claimRef"`

		// The XR of a claim has the choice of its Composition at the top, and a namespaced XR under spec.crossplane.
		compose.Choice `json:",inline"`
		Crossplane     *compose.Choice `json:"crossplane"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func readComposite(req *fnv1.RunFunctionRequest) (composite, error) {
	raw := req.GetObserved().GetComposite().GetResource()
	if raw == nil {
		return composite{}, errors.New("cannot compose: the request has no composite resource")
	}
	var xr composite
	if err := decode(raw, &xr); err != nil {
		return composite{}, fmt.Errorf("cannot read the composite resource: %w", err)
	}
	return xr, nil
}

// readRequest returns what Crossplane has sent, without protobuf.
func readRequest(req *fnv1.RunFunctionRequest, xr composite, fetch observed.Fetcher) (compose.Request, error) {
	identity, err := xr.identity()
	if err != nil {
		return compose.Request{}, err
	}

	cluster := observed.New(identity, readComposed(req), fetch)
	cluster.Annotations = xr.Annotations
	cluster.Conditions = xr.conditions()
	cluster.Failure = xr.lastFailure()

	raw := req.GetObserved().GetComposite().GetResource()
	request := compose.Request{
		Observed: cluster,
		Claimed:  xr.Kind != identity.Kind,
		Choice:   ptr.Deref(xr.Spec.Crossplane, xr.Spec.Choice),
		Spec:     child(raw, "spec").AsMap(),
		Status:   func(into any) error { return decode(child(raw, "status"), into) },
	}
	if req.GetInput() != nil {
		request.Settings = req.GetInput().AsMap()
	}
	return request, nil
}

// identity returns the resource that the user applied. For a cluster-scoped XR that is its claim, so that both ways to
// ask for a Coder give the same objects.
func (xr composite) identity() (plan.Composite, error) {
	if xr.APIVersion != v1alpha1.APIVersion {
		const message = "cannot compose %s %s: use this function for the kinds of %s"
		return plan.Composite{}, fmt.Errorf(message, xr.APIVersion, xr.Kind, v1alpha1.APIVersion)
	}

	kind, clusterScoped := strings.CutPrefix(xr.Kind, "X")
	identity := plan.Composite{Kind: kind, Name: xr.Name, Namespace: xr.Namespace, UID: xr.UID, Generation: xr.Generation}
	if clusterScoped {
		claim := xr.Spec.ClaimRef
		if claim == nil {
			const message = "an %s needs a claim: apply a %s or a %[2]sClaim in a namespace"
			return plan.Composite{}, plan.Invalid("spec.claimRef", message, xr.Kind, kind)
		}
		identity.Name = claim.Name
		identity.Namespace = claim.Namespace
	}

	if identity.Name == "" || identity.Namespace == "" {
		return plan.Composite{}, plan.Invalid("metadata", "give the %s a name and a namespace", kind)
	}
	return identity, nil
}

// conditions returns those that Crossplane and earlier passes have set. One that is Unknown counts as false.
func (xr composite) conditions() plan.Conditions {
	var all plan.Conditions
	for _, condition := range xr.Status.Conditions {
		all = append(all, plan.Condition{
			Type:  v1alpha1.ConditionType(condition.Type),
			True:  condition.Status == metav1.ConditionTrue,
			Cause: plan.Cause{Reason: v1alpha1.Reason(condition.Reason), Message: condition.Message},
		})
	}
	return all
}

// lastFailure returns the error of Crossplane's last pass, or "". One from before the latest edit doesn't count, since
// that edit may be its cure.
func (xr composite) lastFailure() string {
	synced := meta.FindStatusCondition(xr.Status.Conditions, "Synced")
	if synced == nil || synced.Status != metav1.ConditionFalse || synced.ObservedGeneration != xr.Generation {
		return ""
	}
	return synced.Message
}

// readComposed returns our own composed resources by key. Those of other steps of the pipeline are looked up like any
// other object, so they are never taken for ours.
func readComposed(req *fnv1.RunFunctionRequest) map[string]observed.Resource {
	all := req.GetObserved().GetResources()
	ours := make(map[string]observed.Resource, len(all))
	for key, resource := range all {
		desiredByEarlierStep := req.GetDesired().GetResources()[key] != nil
		if strings.HasPrefix(key, plan.KeyPrefix) && !desiredByEarlierStep {
			ours[key] = readResource(resource)
		}
	}
	return ours
}

func readResource(resource *fnv1.Resource) observed.Resource {
	object := resource.GetResource()
	return observed.Resource{
		TypeMeta:          metav1.TypeMeta{APIVersion: stringField(object, "apiVersion"), Kind: stringField(object, "kind")},
		Name:              stringField(child(object, "metadata"), "name"),
		ConnectionDetails: resource.GetConnectionDetails(),
		Decode:            func(into any) error { return decode(object, into) },
	}
}
