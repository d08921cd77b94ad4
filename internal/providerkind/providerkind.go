// Package providerkind has the provider's kinds as the function and the command see them: what to ask the cluster for,
// and how to read what the provider has made of a managed resource.
package providerkind

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

// The kinds that composites compose.
var (
	Configs            = k8s.NewKind[provider.ProviderConfig](provider.APIVersion, provider.KindProviderConfig)
	OperatorAccesses   = k8s.NewKind[provider.OperatorAccess](provider.APIVersion, provider.KindOperatorAccess)
	FirstUsers         = k8s.NewKind[provider.FirstUser](provider.APIVersion, provider.KindFirstUser)
	Users              = k8s.NewKind[provider.User](provider.APIVersion, provider.KindUser)
	Licenses           = k8s.NewKind[provider.License](provider.APIVersion, provider.KindLicense)
	Templates          = k8s.NewKind[provider.Template](provider.APIVersion, provider.KindTemplate)
	ProxyRegistrations = k8s.NewKind[provider.ProxyRegistration](provider.APIVersion, provider.KindProxyRegistration)
	ProvisionerKeys    = k8s.NewKind[provider.ProvisionerKey](provider.APIVersion, provider.KindProvisionerKey)
)

// Conditioned is a managed resource of any kind.
type Conditioned interface {
	metav1.Object
	GetCondition(xpv2.ConditionType) xpv2.Condition
}

// A Resource is a pointer to a managed resource whose type is T.
type Resource[T any] interface {
	*T
	Conditioned
	ManagedStatus() *xpv2.ManagedResourceStatus
}

// Ready returns a resource's condition Ready, and whether that speaks of the spec that the resource has now. After an
// edit it doesn't, until the provider has looked again.
func Ready(resource Conditioned) (ready xpv2.Condition, current bool) {
	ready = resource.GetCondition(xpv2.TypeReady)
	return ready, ready.ObservedGeneration >= resource.GetGeneration()
}
