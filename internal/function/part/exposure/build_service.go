package exposure

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// labelOfNoPod is on no pod, so a Service that selects it leads nowhere.
const labelOfNoPod = "coder.com/waiting-for-owner"

func buildService(spec Spec, decision *Decision, pods *metav1.LabelSelector) plan.Desired {
	serviceType := spec.serviceType()
	selector := pods.MatchLabels
	if decision.KeepsAddress {
		// To change the type would give up the load balancer's address.
		selector = k8s.Merge(selector, map[string]string{labelOfNoPod: "true"})
	} else if decision.Closed != nil {
		serviceType = corev1.ServiceTypeClusterIP
	}
	ports := withFormer(servicePorts(spec, serviceType), decision.FormerPorts)
	return plan.Desired{
		Key:    keyService,
		Object: serviceOf(spec, serviceType, selector, ports),
		Annotations: k8s.Merge(
			annotation.LoadBalancerAddress.With(decision.Address.LoadBalancer),
			annotation.OpenFor.With(decision.OpenFor),
			recordExtraPorts(extraPorts(spec, serviceType)),
		),
	}
}

// withFormer returns the wanted ports and then the former ones, which keep their names. kube-proxy finds a port's
// endpoints by name, so one that is in use refuses connections for a second if it gets a name that is new.
func withFormer(wanted, former []corev1.ServicePort) []corev1.ServicePort {
	var all []corev1.ServicePort
	for _, port := range wanted {
		if hasPortName(former, port.Name) {
			port.Name += suffixNext
		}
		all = append(all, port)
	}
	return append(all, former...)
}

// serviceOf returns the Service with those of the spec's fields that its type allows.
func serviceOf(
	spec Spec, serviceType corev1.ServiceType, selector map[string]string, ports []corev1.ServicePort,
) *corev1.Service {
	fields := spec.service()
	service := &corev1.Service{
		TypeMeta:   k8s.Services.TypeMeta,
		ObjectMeta: spec.Workload.Meta(spec.name(), fields.Labels, fields.Annotations),
		Spec: corev1.ServiceSpec{
			Type:            serviceType,
			Selector:        selector,
			Ports:           ports,
			SessionAffinity: fields.SessionAffinity,
		},
	}
	if serviceType != corev1.ServiceTypeClusterIP {
		service.Spec.ExternalTrafficPolicy = fields.ExternalTrafficPolicy
	}
	if serviceType == corev1.ServiceTypeLoadBalancer {
		service.Spec.LoadBalancerIP = fields.LoadBalancerIP
		service.Spec.LoadBalancerSourceRanges = fields.LoadBalancerSourceRanges
		if fields.LoadBalancerClass != "" {
			service.Spec.LoadBalancerClass = &fields.LoadBalancerClass
		}
	}
	return service
}

// buildBootstrapService leads the provider to the pods while the other Service leads nowhere.
func buildBootstrapService(spec Spec, pods *metav1.LabelSelector) plan.Desired {
	service := &corev1.Service{
		TypeMeta:   k8s.Services.TypeMeta,
		ObjectMeta: spec.Workload.Meta(spec.bootstrapName(), nil, nil),
		Spec:       corev1.ServiceSpec{Selector: pods.MatchLabels, Ports: coderPorts(spec, corev1.ServiceTypeClusterIP)},
	}
	return plan.Desired{Key: keyBootstrapService, Object: service}
}

// servicePorts returns the ports that the spec asks for, as a Service of some type may have them.
func servicePorts(spec Spec, serviceType corev1.ServiceType) []corev1.ServicePort {
	return append(coderPorts(spec, serviceType), extraPorts(spec, serviceType)...)
}

// coderPorts returns the port for HTTP, and that for HTTPS if the pods serve it.
func coderPorts(spec Spec, serviceType corev1.ServiceType) []corev1.ServicePort {
	portOf := func(name string, number int32, nodePort *v1alpha1.Port) corev1.ServicePort {
		port := corev1.ServicePort{
			Name:       name,
			Port:       number,
			TargetPort: intstr.FromString(name),
			Protocol:   corev1.ProtocolTCP,
		}
		if serviceType != corev1.ServiceTypeClusterIP {
			port.NodePort = int32(ptr.Deref(nodePort, 0))
		}
		return port
	}
	ports := []corev1.ServicePort{portOf(portHTTP, spec.httpPort(), spec.service().HTTPNodePort)}
	if spec.servesTLS() {
		ports = append(ports, portOf(portHTTPS, httpsPort, spec.service().HTTPSNodePort))
	}
	return ports
}
