package helm

import (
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
	if c.servesTLS() {
		scheme = "https"
	}
	return scheme + "://" + serverName + "." + c.namespace + ".svc.cluster.local"
}

// probe leaves out the switch unless the values turn the probe off, since ours are on by default.
func probe(values v1alpha1.Probe) *v1alpha1.Probe {
	if ptr.Deref(values.Enabled, true) {
		values.Enabled = nil
	}
	return omitEmpty(values)
}
