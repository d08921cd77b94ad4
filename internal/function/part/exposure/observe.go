package exposure

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Facts are what is known of how a workload is reached. Nothing changes them once Observe has returned.
type Facts struct {
	Workload  *workload.Facts
	Entrances Entrances

	// Published is true if there is a route, or a Service with an address outside the cluster.
	Published bool
	// BootstrapServiceTaken is true if the name of the provider's own Service is someone else's.
	BootstrapServiceTaken bool
	// LastURL is the access URL that has been in use, and LastServiceURL the in-cluster URL that the status shows.
	LastURL, LastServiceURL string
	// PodsMoved is true if no pod is left that may use a port which the spec has dropped.
	PodsMoved bool
	// IPv6 is true if that is the cluster's first address family.
	IPv6 bool

	ServiceFacts
	RouteFacts

	// KeyPairs are the user's own certificates, by the name of their Secret.
	KeyPairs map[string]KeyPair
	// Issued are cert-manager's, by the key of their Certificate.
	Issued map[string]Issued
}

// ServiceFacts are what is known of the Service that has our name.
type ServiceFacts struct {
	// ServiceTaken is true if it is someone else's.
	ServiceTaken bool
	// LeadsNowhere is true while it selects no pod, because it waits for an owner.
	LeadsNowhere bool
	// OpenFor is the database on which the workload has been reachable from outside.
	OpenFor annotation.DatabaseID
	// AdoptedType and AdoptedPorts are its type and its ports, if it is about to be adopted.
	AdoptedType  corev1.ServiceType
	AdoptedPorts []corev1.ServicePort
	// Offered are the load balancer's host names, and then its IP addresses. LastAddress is the one in use.
	Offered     []string
	LastAddress string
}

// RouteFacts are what the controllers of routes have said of ours.
type RouteFacts struct {
	// IngressAddressed is true if a controller has given the Ingress an address.
	IngressAddressed bool
	// RouteAccepted is true if any Gateway has accepted the HTTPRoute as it now is.
	RouteAccepted bool
	// RefusingGateway is the first that refuses the HTTPRoute, and RefusalReason says why.
	RefusingGateway, RefusalReason string
	// ListenersProgrammed is true once the Gateway serves the ListenerSet as it now is. ListenersRefused is why it won't.
	ListenersProgrammed bool
	ListenersRefused    string
}

// Observe gathers the facts of a Service, its routes and its certificates. last is from the composite's status.
func Observe(state *observed.State, spec Spec, coder *workload.Facts, last v1alpha1.AddressStatus) *Facts {
	entrances := ObserveEntrances(state)
	service, existingService := observed.Ours(state, k8s.Services, spec.name())
	ingress, _ := observed.ByKey(state, ingresses, keyIngress)
	route, _ := observed.ByKey(state, httpRoutes, keyHTTPRoute)
	listeners, _ := observed.ByKey(state, listenerSets, keyListenerSet)

	serviceIsPublic := service != nil && isPublic(service.Spec.Type)
	published := serviceIsPublic || ingress != nil || route != nil
	// Only a workload that is closed again after it was published gets a second Service.
	mayNeedBootstrapService := spec.MayClose && published

	return &Facts{
		Workload:              coder,
		Entrances:             entrances,
		Published:             published,
		BootstrapServiceTaken: mayNeedBootstrapService && state.Existing(k8s.Services.TypeMeta, spec.bootstrapName()).Taken(),
		LastURL:               observeLastURL(state, coder, last),
		LastServiceURL:        last.URL,
		PodsMoved:             observePodsMoved(state, spec, coder, entrances.Service),
		IPv6:                  observeIPv6(state, service),
		ServiceFacts:          readService(service, existingService, state.Composite.Adopt),
		RouteFacts:            readRoutes(ingress, route, listeners),
		KeyPairs:              observeKeyPairs(state, spec),
		Issued:                observeRequests(state, spec),
	}
}

// ObserveEntrances looks only at composed objects, so it asks Crossplane for nothing, and works for a refused spec.
func ObserveEntrances(state *observed.State) Entrances {
	entrances := Entrances{
		Ingress:   slices.Contains(state.Keys, keyIngress),
		HTTPRoute: slices.Contains(state.Keys, keyHTTPRoute),
	}
	if service, _ := observed.ByKey(state, k8s.Services, keyService); service != nil {
		entrances.Service = &ComposedService{
			Spec:                service.Spec,
			ExtraPorts:          readExtraPorts(service),
			LoadBalancerAddress: annotation.LoadBalancerAddress.Read(service),
			OpenFor:             annotation.OpenFor.Read(service),
		}
	}
	return entrances
}

func isPublic(serviceType corev1.ServiceType) bool {
	return serviceType != "" && serviceType != corev1.ServiceTypeClusterIP
}

func observeLastURL(state *observed.State, coder *workload.Facts, last v1alpha1.AddressStatus) string {
	if last.AccessURL != "" || !coder.EverUnpaused() {
		return last.AccessURL
	}
	// Pods that were adopted or restored have no status to tell of theirs.
	current, _ := workload.ObserveCurrentEnv(state, coder).Given(env.AccessURL)
	return current.Text
}

// observePodsMoved lists the pods only while the Service has a port that the spec has dropped.
func observePodsMoved(state *observed.State, spec Spec, coder *workload.Facts, service *ComposedService) bool {
	if service == nil || len(droppedPorts(spec, service.Spec.Ports)) == 0 {
		return false
	}
	if coder.OldPodsServe() || workload.ObserveEarlierPods(state, spec.Workload, coder) {
		return false
	}
	// All pods are of the current template, but that may have yet to give up HTTPS.
	ports := coderpod.Container(&coder.Deployment.Spec.Template).Ports
	isHTTPS := func(port corev1.ContainerPort) bool { return port.Name == portHTTPS }
	return spec.servesTLS() || !slices.ContainsFunc(ports, isHTTPS)
}

// observeIPv6 takes our own Service, which may be nil.
func observeIPv6(state *observed.State, service *corev1.Service) bool {
	showsFamily := service != nil && len(service.Spec.IPFamilies) > 0
	if showsFamily || isIPv6(service) {
		return isIPv6(service)
	}
	// Until our own Service shows the family, the API server's does, so that the first pod is right.
	return isIPv6(observed.GetIn(state, k8s.Services, metav1.NamespaceDefault, "kubernetes"))
}

func isIPv6(service *corev1.Service) bool {
	if service == nil {
		return false
	}
	if len(service.Spec.IPFamilies) > 0 {
		return service.Spec.IPFamilies[0] == corev1.IPv6Protocol
	}
	return strings.Contains(service.Spec.ClusterIP, ":")
}

func readService(service *corev1.Service, existing plan.Existing, adopts bool) ServiceFacts {
	if service == nil {
		return ServiceFacts{ServiceTaken: existing.Taken()}
	}
	facts := ServiceFacts{
		LeadsNowhere: service.Spec.Selector[labelOfNoPod] != "",
		OpenFor:      annotation.OpenFor.Read(service),
		Offered:      offeredAddresses(service.Status.LoadBalancer),
		LastAddress:  annotation.LoadBalancerAddress.Read(service),
	}
	// A Service that we have applied has our hash.
	if adopts && annotation.SpecHash.Read(service) == "" {
		facts.AdoptedType = service.Spec.Type
		facts.AdoptedPorts = service.Spec.Ports
	}
	return facts
}

func offeredAddresses(balancer corev1.LoadBalancerStatus) []string {
	var hosts, ips []string
	for _, address := range balancer.Ingress {
		if address.Hostname != "" {
			hosts = append(hosts, address.Hostname)
		}
		if address.IP != "" {
			ips = append(ips, address.IP)
		}
	}
	return slices.Concat(hosts, ips)
}

// readRoutes takes objects that may each be nil. A condition about an earlier generation counts for nothing.
func readRoutes(ingress *networkingv1.Ingress, route *httpRouteObject, listeners *listenerSetObject) RouteFacts {
	facts := RouteFacts{IngressAddressed: ingress != nil && len(ingress.Status.LoadBalancer.Ingress) > 0}
	if route != nil {
		for _, parent := range route.Status.Parents {
			accepted := currentCondition(parent.Conditions, "Accepted", route.Generation)
			if accepted.Status == metav1.ConditionTrue {
				facts.RouteAccepted = true
			}
			if accepted.Status == metav1.ConditionFalse && facts.RefusingGateway == "" {
				facts.RefusingGateway = string(parent.ParentRef.Name)
				facts.RefusalReason = accepted.Reason
			}
		}
	}
	if listeners != nil {
		programmed := currentCondition(listeners.Status.Conditions, "Programmed", listeners.Generation)
		accepted := currentCondition(listeners.Status.Conditions, "Accepted", listeners.Generation)
		facts.ListenersProgrammed = programmed.Status == metav1.ConditionTrue
		if accepted.Status == metav1.ConditionFalse && accepted.Reason != "Pending" {
			facts.ListenersRefused = accepted.Reason
		}
	}
	return facts
}

// currentCondition returns the condition of a type if it is about an object's present generation, or else the zero one.
func currentCondition(conditions []metav1.Condition, conditionType string, generation int64) metav1.Condition {
	condition := meta.FindStatusCondition(conditions, conditionType)
	if condition == nil || condition.ObservedGeneration < generation {
		return metav1.Condition{}
	}
	return *condition
}

// readExtraPorts returns the ports of a Service that came from extraPorts.
func readExtraPorts(service *corev1.Service) []corev1.ServicePort {
	recorded := strings.Fields(annotation.ExtraPorts.Read(service))
	return slices.DeleteFunc(slices.Clone(service.Spec.Ports), func(port corev1.ServicePort) bool {
		return !slices.Contains(recorded, portKey(port))
	})
}
