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

func (e *Exposure) putService() error {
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

	if err := e.checkAdoptedPorts(spec.Ports); err != nil {
		return err
	}
	e.Service = e.w.Put(keyService, &corev1.Service{
		TypeMeta:   plan.Services.TypeMeta,
		ObjectMeta: e.w.Meta(e.name, s.Labels, s.Annotations),
		Spec:       spec,
	})
	e.Service.Note(noteAddress, e.loadBalancerAddress())
	return nil
}

// checkAdoptedPorts refuses what the API server would: ports merge by number, so a name would appear twice.
func (e *Exposure) checkAdoptedPorts(ours []corev1.ServicePort) error {
	if e.existing == nil || e.existing.Annotations[plan.AnnotationHash] != "" || !e.w.Adopt {
		return nil
	}
	for _, theirs := range e.existing.Spec.Ports {
		sameName := func(p corev1.ServicePort) bool { return theirs.Name == "" || p.Name == theirs.Name }
		sameNumber := func(p corev1.ServicePort) bool { return p.Port == theirs.Port }
		if slices.ContainsFunc(ours, sameName) && !slices.ContainsFunc(ours, sameNumber) {
			return plan.Invalid("spec.service.port", "Service %q serves on port %d: use that until it has been adopted", e.name, theirs.Port)
		}
	}
	return nil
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
