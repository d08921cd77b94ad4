package helm

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/k8s"
)

// These are the ports of the chart's Service and of its pods. Ours have the same names and numbers.
const (
	portHTTP    = "http"
	portHTTPS   = "https"
	portMetrics = "prometheus-http"

	serviceHTTP  = 80
	serviceHTTPS = 443
	podHTTP      = 8080
	podHTTPS     = 8443
	podMetrics   = 2112
)

const labelName = "app.kubernetes.io/name"

// annotationTLSPorts lists the ports on which a load balancer of AWS ends TLS, by their names or numbers.
const annotationTLSPorts = "service.beta.kubernetes.io/aws-load-balancer-ssl-ports"

// service always states the type, since the chart's default is a LoadBalancer and ours is not.
func (c *converter) service() *v1alpha1.Service {
	if c.ownService != nil {
		return c.serviceFromObject(c.ownService)
	}
	values := c.Coder.Service
	if !values.Enable {
		c.notes.add("coder.service", msgServiceUnseen, c.name, c.namespace)
		return nil
	}

	trafficPolicy := omitDefault(values.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	if !c.mayHaveLoadBalancer() {
		why := fmt.Sprintf(whyServiceType, values.Type)
		c.noteDropped("coder.service.externalTrafficPolicy", trafficPolicy, why)
		c.noteDropped("coder.service.loadBalancerIP", values.LoadBalancerIP, why)
		c.noteDropped("coder.service.loadBalancerClass", values.LoadBalancerClass, why)
	}
	c.annotations("coder.service.annotations", values.Annotations)
	return c.serviceFromObject(c.chartService())
}

func (c *converter) mayHaveLoadBalancer() bool {
	return c.Coder.Service.Type == corev1.ServiceTypeLoadBalancer || hasFluxVariable(c.Coder.Service.Type)
}

func (c *converter) servesTLS() bool { return len(c.Coder.TLS.SecretNames) > 0 }

// chartService returns the Service that the chart makes of the values, without its labels and its selector.
func (c *converter) chartService() *corev1.Service {
	values := c.Coder.Service
	port := func(name string, port int32, nodePort number) corev1.ServicePort {
		return corev1.ServicePort{
			Name:       name,
			Port:       port,
			Protocol:   corev1.ProtocolTCP,
			TargetPort: intstr.FromString(name),
			// The function ignores node ports where the chart does.
			NodePort: int32(nodePort.port()),
		}
	}
	service := &corev1.Service{ObjectMeta: objectMeta(c.namespace, c.name)}
	service.Annotations = values.Annotations
	service.Spec.Type = values.Type
	service.Spec.SessionAffinity = values.SessionAffinity
	service.Spec.Ports = []corev1.ServicePort{port(portHTTP, serviceHTTP, values.HTTPNodePort)}
	if c.servesTLS() {
		service.Spec.Ports = append(service.Spec.Ports, port(portHTTPS, serviceHTTPS, values.HTTPSNodePort))
	}
	if c.mayHaveLoadBalancer() {
		service.Spec.ExternalTrafficPolicy = values.ExternalTrafficPolicy
		service.Spec.LoadBalancerIP = values.LoadBalancerIP
		service.Spec.LoadBalancerClass = omitEmpty(values.LoadBalancerClass)
	}
	return service
}

// releaseNamespace is all of Helm's templating that an extra template needs to name its namespace.
var releaseNamespace = regexp.MustCompile(`\{\{-? *\$?\.Release\.Namespace( *\| *quote)? *-?\}\}`)

// findOwnService looks for the Service that the user has in the place of the chart's, since ours will take it over. It
// is among the objects beside the release, or among the extraTemplates.
func (c *converter) findOwnService(beside []*manifest.Object) error {
	found := lookUp(beside, "Service", c.namespace, c.name)
	for i := 0; found == nil && i < len(c.ExtraTemplates); i++ {
		text, _ := c.ExtraTemplates[i].(string)
		objects, err := manifest.Parse([]byte(releaseNamespace.ReplaceAllLiteralString(text, c.namespace)))
		if err != nil || len(objects) != 1 {
			continue // It takes Helm to read it, and it keeps its note.
		}
		found = lookUp(objects, "Service", c.namespace, c.name)
		if found != nil {
			c.ExtraTemplates[i] = nil
		}
	}
	if found == nil {
		return nil
	}
	c.ownService = &corev1.Service{}
	if err := decodeObject(c, found, c.ownService); err != nil {
		return err
	}
	dropToolKeys(&c.ownService.ObjectMeta)
	c.notes.add(manifest.Name(found), msgServiceCarried)
	return nil
}

// serviceFromObject returns the fields that keep a Service as it is, and notes what they can't keep.
func (c *converter) serviceFromObject(object *corev1.Service) *v1alpha1.Service {
	path := fmt.Sprintf("Service %q", c.name)
	spec := object.Spec
	service := &v1alpha1.Service{
		Type:                     cmp.Or(spec.Type, corev1.ServiceTypeClusterIP),
		Labels:                   c.labels(path+" labels", object.Labels),
		Annotations:              c.annotations(path+" annotations", object.Annotations),
		SessionAffinity:          omitDefault(spec.SessionAffinity, corev1.ServiceAffinityNone),
		ExternalTrafficPolicy:    omitDefault(spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster),
		LoadBalancerIP:           spec.LoadBalancerIP,
		LoadBalancerClass:        ptr.Deref(spec.LoadBalancerClass, ""),
		LoadBalancerSourceRanges: spec.LoadBalancerSourceRanges,
	}
	c.carryPorts(path, spec.Ports, service)

	// Each of these is true if the field differs from what the API server gives any Service.
	for _, field := range []struct {
		name string
		set  bool
	}{
		{"allocateLoadBalancerNodePorts", !ptr.Deref(spec.AllocateLoadBalancerNodePorts, true)},
		{"clusterIP", spec.ClusterIP == corev1.ClusterIPNone},
		{"externalIPs", len(spec.ExternalIPs) > 0},
		{"internalTrafficPolicy", ptr.Deref(spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal},
		{"ipFamilyPolicy", spec.IPFamilyPolicy != nil && *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack},
		{"publishNotReadyAddresses", spec.PublishNotReadyAddresses},
		{"sessionAffinityConfig", spec.SessionAffinityConfig != nil},
		{"trafficDistribution", spec.TrafficDistribution != nil},
	} {
		if field.set {
			c.notes.add(path, msgNoField, "spec."+field.name)
		}
	}
	return service
}

// carryPorts gives each port its place: as that for HTTP, as that for HTTPS, or as a further one.
func (c *converter) carryPorts(path string, ports []corev1.ServicePort, service *v1alpha1.Service) {
	http := c.findHTTPPort(ports)
	if http < 0 {
		c.notes.add(path, msgPortAdded, serviceHTTP, "HTTP")
	}
	hasHTTPS := false
	for i, port := range ports {
		field := check.Item(path+" spec.ports", i)
		switch {
		case i == http:
			service.Port = omitEmpty(v1alpha1.Port(omitDefault(port.Port, serviceHTTP)))
			service.HTTPNodePort = omitEmpty(v1alpha1.Port(port.NodePort))
			c.renamePort(field, port, portHTTP, service)
		case c.isHTTPSPort(port):
			hasHTTPS = true
			service.HTTPSNodePort = omitEmpty(v1alpha1.Port(port.NodePort))
			c.renamePort(field, port, portHTTPS, service)
			if c.podPort(port) != podHTTPS {
				c.notes.add(field, msgPortBecomesHTTPS)
			}
		default:
			service.ExtraPorts = append(service.ExtraPorts, c.extraPort(field, port, service))
		}
	}
	if c.servesTLS() && !hasHTTPS {
		c.notes.add(path, msgPortAdded, serviceHTTPS, "HTTPS")
	}
}

func isTCP(port corev1.ServicePort) bool {
	return cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP
}

// isHTTPSPort reports whether a port has the number that the function gives to the pods' own HTTPS.
func (c *converter) isHTTPSPort(port corev1.ServicePort) bool {
	return c.servesTLS() && port.Port == serviceHTTPS && isTCP(port)
}

// findHTTPPort returns the index of a port that leads to Coder's plain HTTP, or -1. It prefers one that can keep its
// name.
func (c *converter) findHTTPPort(ports []corev1.ServicePort) int {
	found := -1
	for i, port := range ports {
		leadsToHTTP := isTCP(port) && c.podPort(port) == c.podHTTPPort() && !c.isHTTPSPort(port)
		isBetter := found < 0 || port.Name == portHTTP || (port.Port == serviceHTTP && ports[found].Name != portHTTP)
		if leadsToHTTP && isBetter {
			found = i
		}
	}
	return found
}

// podHTTPPort returns the port on which Coder listens.
func (c *converter) podHTTPPort() int32 {
	settings := env.Read(corev1.Container{Args: c.Coder.CommandArgs, Env: c.Coder.Env}, nil)
	for _, name := range []string{"CODER_HTTP_ADDRESS", "CODER_ADDRESS"} {
		address, _ := settings.Given(name)
		_, text, _ := net.SplitHostPort(address.Text) // What is no address has no port either.
		if port, err := strconv.ParseInt(text, 10, 32); err == nil {
			return int32(port)
		}
	}
	return podHTTP
}

// podPort returns the number of the pods' port to which a port of the Service leads, or 0 if it names an unknown one.
func (c *converter) podPort(port corev1.ServicePort) int32 {
	target := port.TargetPort
	if target.Type == intstr.Int {
		return cmp.Or(target.IntVal, port.Port)
	}
	for _, declared := range c.containerPorts {
		if declared.Name == target.StrVal {
			return declared.ContainerPort
		}
	}
	return map[string]int32{portHTTP: c.podHTTPPort(), portHTTPS: podHTTPS, portMetrics: podMetrics}[target.StrVal]
}

func (c *converter) extraPort(field string, port corev1.ServicePort, service *v1alpha1.Service) v1alpha1.ServicePort {
	extra := v1alpha1.ServicePort{
		Name:        port.Name,
		Port:        v1alpha1.Port(port.Port),
		Protocol:    omitDefault(port.Protocol, corev1.ProtocolTCP),
		AppProtocol: ptr.Deref(port.AppProtocol, ""),
		NodePort:    omitEmpty(v1alpha1.Port(port.NodePort)),
	}
	isTaken := port.Name == portHTTP || (port.Name == portHTTPS && c.servesTLS())
	if port.Name == "" || isTaken {
		extra.Name = fmt.Sprint("port-", port.Port)
		c.renamePort(field, port, extra.Name, service)
	}

	// Our pods lack the names that the user gave to ports, so a number is safer.
	target := c.podPort(port)
	switch target {
	case 0:
		extra.TargetPort = &port.TargetPort
	case c.podHTTPPort():
		extra.TargetPort = new(intstr.FromString(portHTTP))
	default:
		extra.TargetPort = omitEmpty(intstr.FromInt32(omitDefault(target, port.Port)))
	}
	if target == podMetrics {
		c.notes.add(field, msgMetricsPort)
		if !c.plain {
			// A ServiceMonitor finds the Service by this label, for which the function has another value.
			service.Labels = k8s.Merge(map[string]string{labelName: c.deploymentName()}, service.Labels)
		}
	}
	return extra
}

// renamePort notes that a port gets another name. A load balancer of AWS would stop ending TLS on it, so its annotation
// gets the port's number instead.
func (c *converter) renamePort(field string, port corev1.ServicePort, name string, service *v1alpha1.Service) {
	if port.Name == name || port.Name == "" {
		return
	}
	c.notes.add(field, msgPortRenamed, name, port.Name)

	tlsPorts := strings.Split(strings.ReplaceAll(service.Annotations[annotationTLSPorts], " ", ""), ",")
	if i := slices.Index(tlsPorts, port.Name); i >= 0 {
		tlsPorts[i] = fmt.Sprint(port.Port)
		service.Annotations[annotationTLSPorts] = strings.Join(tlsPorts, ",")
	}
}
