// Package managed composes the provider's resources, and reads how they fare.
package managed

import (
	"cmp"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// KeyConfig is the key of a composite's ProviderConfig.
const KeyConfig = plan.KeyPrefix + "provider-config"

// The managed kinds.
var (
	OperatorAccesses   = plan.NewKind[provider.OperatorAccess](provider.APIVersion, provider.KindOperatorAccess)
	Users              = plan.NewKind[provider.User](provider.APIVersion, provider.KindUser)
	Licenses           = plan.NewKind[provider.License](provider.APIVersion, provider.KindLicense)
	Templates          = plan.NewKind[provider.Template](provider.APIVersion, provider.KindTemplate)
	ProxyRegistrations = plan.NewKind[provider.ProxyRegistration](provider.APIVersion, provider.KindProxyRegistration)
	ProvisionerKeys    = plan.NewKind[provider.ProvisionerKey](provider.APIVersion, provider.KindProvisionerKey)
)

// PutConfig puts the ProviderConfig through which a workload's managed resources reach Coder, and
// reports whether they may use it.
func PutConfig(w *workload.Workload, url string, token v1alpha1.SecretKeyRef) bool {
	return !w.Put(KeyConfig, &provider.ProviderConfig{
		TypeMeta:   metav1.TypeMeta{APIVersion: provider.APIVersion, Kind: provider.KindProviderConfig},
		ObjectMeta: w.Meta(w.DeploymentName, nil, nil),
		Spec: provider.ProviderConfigSpec{
			URL:            url,
			TokenSecretRef: provider.SecretKeyReference{Name: string(token.Name), Key: token.KeyOr(provider.KeyToken)},
		},
	}).Taken
}

// Spec returns the common spec of a workload's managed resource. With no policies, it has all.
func Spec(w *workload.Workload, policies ...xpv2.ManagementAction) xpv2.ManagedResourceSpec {
	return xpv2.ManagedResourceSpec{
		ProviderConfigReference: &xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: w.DeploymentName},
		ManagementPolicies:      policies,
	}
}

// A Resource is a managed resource of any kind.
type Resource interface {
	metav1.Object
	GetCondition(xpv2.ConditionType) xpv2.Condition
}

// State is how a managed resource fares under its current spec. It is zero while that is unknown.
type State struct {
	Ready   bool
	Reason  v1alpha1.Reason
	Message string
}

// StateOf returns the State of a desired resource, given the one that exists or nil.
func StateOf[T any, R interface {
	*T
	Resource
}](d *plan.Desired, existing R,
) State {
	if existing == nil || !d.Applied {
		return State{}
	}
	c := existing.GetCondition(xpv2.TypeReady)
	if c.ObservedGeneration < existing.GetGeneration() {
		return State{}
	}
	return State{Ready: c.Status == corev1.ConditionTrue, Reason: v1alpha1.Reason(c.Reason), Message: c.Message}
}

// Failing reports whether the resource needs more than time.
func (s State) Failing() bool {
	return !s.Ready && s.Message != "" && s.Reason != provider.ReasonUpdating && s.Reason != provider.ReasonImporting && s.Reason != provider.ReasonRateLimited
}

// Condition passes a failure on, with what failed. Otherwise it says that the resource is awaited.
func (s State) Condition(t v1alpha1.ConditionType, waiting v1alpha1.Reason, what string) plan.Condition {
	switch {
	case s.Ready:
		return plan.Met(t)
	case s.Failing():
		return plan.Unmet(t, cmp.Or(s.Reason, waiting), "%s: %s", what, s.Message)
	}
	return plan.Unmet(t, waiting, "Waiting for %s. If this lasts, check that the provider is healthy.", what)
}

// Synced is the condition of a resource that has done its job once, and only informs from then on.
func (s State) Synced(what string) plan.Condition {
	s.Ready = !s.Failing()
	return s.Condition(v1alpha1.TypeCoderSynced, v1alpha1.ReasonWaiting, what)
}
