package exposure

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyService = plan.KeyPrefix + "service"
	// noteAddress remembers the load balancer's address, so that a gap in its status rolls no pod.
	noteAddress = "coder.com/load-balancer-address"

	portHTTP, portHTTPS = "http", "https"
	httpPort, httpsPort = 80, 443
)

func (e *Exposure) putService() {
	s := e.service
	spec := corev1.ServiceSpec{
		Type:            cmp.Or(s.Type, corev1.ServiceTypeClusterIP),
		Selector:        e.w.Selector().MatchLabels,
		SessionAffinity: s.SessionAffinity,
	}
	if e.options.Closed != nil {
		spec.Type = corev1.ServiceTypeClusterIP
	}

	addPort := func(name string, port int32, nodePort *v1alpha1.Port) {
		p := corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromString(name), Protocol: corev1.ProtocolTCP}
		if spec.Type != corev1.ServiceTypeClusterIP {
			p.NodePort = int32(ptr.Deref(nodePort, 0))
		}
		spec.Ports = append(spec.Ports, p)
	}
	addPort(portHTTP, e.httpPort(), s.HTTPNodePort)
	if e.servesTLS() {
		addPort(portHTTPS, httpsPort, s.HTTPSNodePort)
	}

	if spec.Type != corev1.ServiceTypeClusterIP {
		spec.ExternalTrafficPolicy = s.ExternalTrafficPolicy
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		spec.LoadBalancerIP = s.LoadBalancerIP
		spec.LoadBalancerSourceRanges = s.LoadBalancerSourceRanges
		if s.LoadBalancerClass != "" {
			spec.LoadBalancerClass = &s.LoadBalancerClass
		}
	}

	e.Service = e.w.Put(keyService, &corev1.Service{
		TypeMeta:   plan.Services.TypeMeta,
		ObjectMeta: e.w.Meta(e.name, s.Labels, s.Annotations),
		Spec:       spec,
	})
	e.Service.Note(noteAddress, e.loadBalancerAddress())
}

func (e *Exposure) httpPort() int32 {
	port := int32(ptr.Deref(e.service.Port, httpPort))
	if port == httpsPort && e.servesTLS() {
		return httpPort
	}
	return port
}

// loadBalancerAddress returns the address in use while it is still offered, else the first offered.
func (e *Exposure) loadBalancerAddress() string {
	if e.service.Type != corev1.ServiceTypeLoadBalancer || e.existing == nil || e.options.Closed != nil {
		return ""
	}
	last, offered := e.existing.Annotations[noteAddress], e.offeredAddresses()
	if len(offered) == 0 || slices.Contains(offered, last) {
		return last
	}
	return offered[0]
}

// offeredAddresses returns the load balancer's host names, then its IP addresses.
func (e *Exposure) offeredAddresses() []string {
	if e.existing == nil {
		return nil
	}
	var hosts, ips []string
	for _, in := range e.existing.Status.LoadBalancer.Ingress {
		hosts, ips = append(hosts, in.Hostname), append(ips, in.IP)
	}
	return slices.DeleteFunc(slices.Concat(hosts, ips), func(s string) bool { return s == "" })
}
