package helm

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
)

// address returns how a control plane or a proxy is reached.
func (c *converter) address() v1alpha1.Address {
	address := v1alpha1.Address{
		Service:        c.service(),
		Expose:         c.expose(),
		TLS:            omitEmpty(v1alpha1.PodTLS{SecretNames: c.Coder.TLS.SecretNames}),
		ReadinessProbe: probe(c.Coder.ReadinessProbe),
		LivenessProbe:  probe(c.Coder.LivenessProbe),
	}
	// This comes last, since expose looks at the variable that it adds or takes.
	address.AccessURL = c.takeAccessURL()
	return address
}

// takeAccessURL returns the URL that Coder has under the chart, or "" if that stays a variable or is unknown.
func (c *converter) takeAccessURL() v1alpha1.URL {
	if c.setsEnv(env.AccessURL) {
		return c.takeURL(env.AccessURL)
	}

	// The chart's default is stated, or the function would move on to the address of the Ingress or the load balancer.
	// An entry in coder.env turns that default off, even an empty one. A proxy's default names a Service that goes with
	// the release, and so can't be kept.
	_, listed := c.findEnv(env.AccessURL)
	usesChartDefault := c.Coder.EnvUseClusterAccessURL && !listed
	if usesChartDefault && !c.Coder.WorkspaceProxy {
		c.prependEnv(env.Text(env.AccessURL, c.clusterURL()))
		return c.takeURL(env.AccessURL)
	}

	if !c.hasEnvFrom() {
		c.notes.add("coder.envUseClusterAccessURL", msgNoAccessURL, env.AccessURL)
	}
	return ""
}

// clusterURL is where both charts look for Coder by default.
func (c *converter) clusterURL() string {
	scheme := "http"
	if len(c.Coder.TLS.SecretNames) > 0 {
		scheme = "https"
	}
	return scheme + "://" + serverName + "." + c.namespace + ".svc.cluster.local"
}

// service always states the type, since the chart's default is a LoadBalancer and ours is not.
func (c *converter) service() *v1alpha1.Service {
	values := c.Coder.Service
	if !values.Enable {
		c.notes.add("coder.service", msgAlwaysService, serverName)
		return nil
	}
	service := &v1alpha1.Service{
		Type:            values.Type,
		SessionAffinity: omitDefault(values.SessionAffinity, corev1.ServiceAffinityNone),
		Annotations:     c.annotations("coder.service.annotations", values.Annotations),
		// The function ignores node ports where the chart does.
		HTTPNodePort:  omitEmpty(values.HTTPNodePort.port()),
		HTTPSNodePort: omitEmpty(values.HTTPSNodePort.port()),
	}

	trafficPolicy := omitDefault(values.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	mayBeLoadBalancer := values.Type == corev1.ServiceTypeLoadBalancer || hasFluxVariable(values.Type)
	if !mayBeLoadBalancer {
		why := fmt.Sprintf(whyServiceType, values.Type)
		c.noteDropped("coder.service.externalTrafficPolicy", trafficPolicy, why)
		c.noteDropped("coder.service.loadBalancerIP", values.LoadBalancerIP, why)
		c.noteDropped("coder.service.loadBalancerClass", values.LoadBalancerClass, why)
		return service
	}
	service.ExternalTrafficPolicy = trafficPolicy
	service.LoadBalancerIP = values.LoadBalancerIP
	service.LoadBalancerClass = values.LoadBalancerClass
	return service
}

// probe leaves out the switch unless the values turn the probe off, since ours are on by default.
func probe(values v1alpha1.Probe) *v1alpha1.Probe {
	if ptr.Deref(values.Enabled, true) {
		values.Enabled = nil
	}
	return omitEmpty(values)
}
