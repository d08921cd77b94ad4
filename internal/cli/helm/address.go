package helm

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
)

func (c *converter) address() v1alpha1.Address {
	a := v1alpha1.Address{
		Service:        c.service(),
		Expose:         c.expose(),
		TLS:            ifSet(v1alpha1.PodTLS{SecretNames: c.Coder.TLS.SecretNames}),
		ReadinessProbe: probe(c.Coder.ReadinessProbe),
		LivenessProbe:  probe(c.Coder.LivenessProbe),
	}
	a.AccessURL = c.accessURL()
	return a
}

// accessURL states the chart's in-cluster default too, or the function would move on to the address
// of the Ingress or the load balancer. A proxy's default names a Service that goes with the release.
func (c *converter) accessURL() v1alpha1.URL {
	switch {
	case c.sets(env.AccessURL):
	case c.Coder.EnvUseClusterAccessURL && !c.Coder.WorkspaceProxy && c.variable(env.AccessURL).Name == "":
		c.Coder.Env = append([]corev1.EnvVar{env.Text(env.AccessURL, c.clusterURL())}, c.Coder.Env...)
	case !c.maySet(env.AccessURL):
		c.notes.add("coder.envUseClusterAccessURL", msgNoAccessURL, env.AccessURL)
	}
	return c.takeURL(env.AccessURL)
}

// clusterURL is where both charts look for Coder by default.
func (c *converter) clusterURL() string {
	scheme := "http"
	if len(c.Coder.TLS.SecretNames) > 0 {
		scheme = "https"
	}
	return scheme + "://" + serverName + "." + c.namespace + ".svc.cluster.local"
}

func (c *converter) service() *v1alpha1.Service {
	v := c.Coder.Service
	if !v.Enable {
		c.notes.add("coder.service", msgAlwaysService, serverName)
		return nil
	}
	s := &v1alpha1.Service{
		Type:            v.Type,
		SessionAffinity: unless(v.SessionAffinity, corev1.ServiceAffinityNone),
		Annotations:     c.annotations("coder.service.annotations", v.Annotations),
	}

	why := "the chart ignores it for a Service of type " + string(v.Type)
	policy := unless(v.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	if v.Type == corev1.ServiceTypeLoadBalancer || hasVariable(v.Type) {
		s.ExternalTrafficPolicy, s.LoadBalancerIP, s.LoadBalancerClass = policy, v.LoadBalancerIP, v.LoadBalancerClass
	} else {
		c.skip("coder.service.externalTrafficPolicy", policy, why)
		c.skip("coder.service.loadBalancerIP", v.LoadBalancerIP, why)
		c.skip("coder.service.loadBalancerClass", v.LoadBalancerClass, why)
	}
	// The function ignores node ports where the chart does.
	s.HTTPNodePort, s.HTTPSNodePort = port(v.HTTPNodePort), port(v.HTTPSNodePort)
	return s
}

func port(n number) *v1alpha1.Port { return ifSet(v1alpha1.Port(ptr.Deref(n.Value, 0))) }

// probe leaves out the switch unless the values turn the probe off, since ours are on by default.
func probe(p v1alpha1.Probe) *v1alpha1.Probe {
	if ptr.Deref(p.Enabled, true) {
		p.Enabled = nil
	}
	return ifSet(p)
}
