package exposure

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

const labelOfNoPod = "coder.com/waiting-for-owner"

func service(s Spec, d *Decision, pods *metav1.LabelSelector) plan.Desired {
	serviceType, selector := s.serviceType(), pods.MatchLabels
	if d.KeepsAddress {
		selector = k8s.Merge(selector, map[string]string{labelOfNoPod: "true"})
	} else if d.Closed != nil {
		serviceType = corev1.ServiceTypeClusterIP
	}
	address := annotation.LoadBalancerAddress.With(d.Address.LoadBalancer)
	return plan.Desired{
		Key:         keyService,
		Object:      serviceOf(s, serviceType, selector, withFormer(servicePorts(s, serviceType), d.FormerPorts)),
		Annotations: k8s.Merge(address, annotation.OpenFor.With(d.OpenFor)),
	}
}

// withFormer leaves each former port its name. kube-proxy finds a port's endpoints by name, so one that is in use
// refuses connections for a second if it gets a name that is new.
func withFormer(ports, former []corev1.ServicePort) []corev1.ServicePort {
	for i, port := range ports {
		if slices.ContainsFunc(former, func(p corev1.ServicePort) bool { return p.Name == port.Name }) {
			ports[i].Name += suffixNext
		}
	}
	return append(ports, former...)
}

// serviceOf returns the Service with those of the spec's fields that its type allows.
func serviceOf(s Spec, t corev1.ServiceType, selector map[string]string, ports []corev1.ServicePort) *corev1.Service {
	in := s.service()
	spec := corev1.ServiceSpec{Type: t, Selector: selector, Ports: ports, SessionAffinity: in.SessionAffinity}
	if t != corev1.ServiceTypeClusterIP {
		spec.ExternalTrafficPolicy = in.ExternalTrafficPolicy
	}
	if t == corev1.ServiceTypeLoadBalancer {
		spec.LoadBalancerIP, spec.LoadBalancerSourceRanges = in.LoadBalancerIP, in.LoadBalancerSourceRanges
		if in.LoadBalancerClass != "" {
			spec.LoadBalancerClass = &in.LoadBalancerClass
		}
	}
	meta := s.Workload.Meta(s.name(), in.Labels, in.Annotations)
	return &corev1.Service{TypeMeta: k8s.Services.TypeMeta, ObjectMeta: meta, Spec: spec}
}

// bootstrapService leads the provider to the pods while the other Service leads nowhere.
func bootstrapService(s Spec, pods *metav1.LabelSelector) plan.Desired {
	return plan.Desired{Key: keyBootstrapService, Object: &corev1.Service{
		TypeMeta: k8s.Services.TypeMeta, ObjectMeta: s.Workload.Meta(s.bootstrapName(), nil, nil),
		Spec: corev1.ServiceSpec{Selector: pods.MatchLabels, Ports: servicePorts(s, corev1.ServiceTypeClusterIP)},
	}}
}

func servicePorts(s Spec, t corev1.ServiceType) (ports []corev1.ServicePort) {
	add := func(name string, port int32, nodePort *v1alpha1.Port) {
		p := corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromString(name), Protocol: corev1.ProtocolTCP}
		if t != corev1.ServiceTypeClusterIP {
			p.NodePort = int32(ptr.Deref(nodePort, 0))
		}
		ports = append(ports, p)
	}
	add(portHTTP, s.httpPort(), s.service().HTTPNodePort)
	if s.servesTLS() {
		add(portHTTPS, httpsPort, s.service().HTTPSNodePort)
	}
	return ports
}
