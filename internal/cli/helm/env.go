package helm

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
)

const (
	envPrimaryURL    = "CODER_PRIMARY_ACCESS_URL"
	envProxyToken    = "CODER_PROXY_SESSION_TOKEN"
	envDefaultGitHub = "CODER_OAUTH2_GITHUB_DEFAULT_PROVIDER_ENABLE"
	envPSK           = "CODER_PROVISIONER_DAEMON_PSK"
	envPprofAddress  = "CODER_PPROF_ADDRESS"
	envPprofEnable   = "CODER_PPROF_ENABLE"

	chartPprofAddress = "0.0.0.0:6060"
)

// sets reports whether a variable, or its flag, is among the values.
func (c *converter) sets(name string) bool {
	_, given := env.Read(corev1.Container{Args: c.Coder.CommandArgs}, nil).Given(name)
	e := c.variable(name)
	return given || e.Value != "" || e.ValueFrom != nil
}

// maySet is sets, but counts envFrom, which can hold anything.
func (c *converter) maySet(name string) bool { return c.sets(name) || len(c.Coder.EnvFrom) > 0 }

// variable returns the entry of coder.env that counts, or one with no name.
func (c *converter) variable(name string) corev1.EnvVar {
	for _, e := range slices.Backward(c.Coder.Env) {
		if e.Name == name {
			return e
		}
	}
	return corev1.EnvVar{}
}

func (c *converter) removeVariable(name string) {
	c.Coder.Env = slices.DeleteFunc(c.Coder.Env, func(e corev1.EnvVar) bool { return e.Name == name })
}

// variables returns the user's, after those of the chart that the function doesn't set.
func (c *converter) variables() []corev1.EnvVar {
	var chart []corev1.EnvVar
	switch {
	case c.sets(envPprofAddress), c.chart == ChartProvisioner:
	case c.sets(envPprofEnable):
		chart = append(chart, env.Text(envPprofAddress, chartPprofAddress))
	case c.maySet(envPprofEnable):
		c.notes.add("coder.envFrom", msgPprofLoopback, envPprofEnable, envPprofAddress, chartPprofAddress)
	}
	return append(chart, c.Coder.Env...)
}

// takeURL moves a variable to a field of the spec, where that means the same. It doesn't beside
// envFrom, which outranks a field but not a variable.
func (c *converter) takeURL(name string) v1alpha1.URL {
	url, checker := v1alpha1.URL(c.variable(name).Value), &check.Checker{}
	if !hasVariable(url) {
		checker.URL(name, url)
	}
	// Kubernetes expands $(NAME) and $$ in a variable.
	expands := strings.Contains(string(url), "$(") || strings.Contains(string(url), "$$")
	if url == "" || checker.Err() != nil || expands || len(c.Coder.EnvFrom) > 0 {
		return ""
	}
	c.removeVariable(name)
	return url
}

// takeToken returns the Secret with a proxy's token, or one for the user to make.
func (c *converter) takeToken() *v1alpha1.SecretKeyRef {
	e := c.variable(envProxyToken)
	c.removeVariable(envProxyToken)
	if use, ok := env.UseOf(e); ok && !use.ConfigMap {
		return &v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(use.Name), Key: use.Key}
	}
	ref := &v1alpha1.SecretKeyRef{Name: serverName + "-proxy-token", Key: "token"}
	c.notes.add("coder.env", msgNoProxyToken, envProxyToken, ref.Key, ref.Name)
	return ref
}

// checkDatabase reports whether the release may have a database that outlives its pod.
func (c *converter) checkDatabase() bool {
	switch {
	case c.sets(env.DatabaseURL):
	case c.maySet(env.DatabaseURL):
		c.notes.add("coder.envFrom", msgDatabaseAssumed, env.DatabaseURL, msgDataInPod)
	default:
		c.notes.add("coder.env", msgNoDatabase, env.DatabaseURL, msgDataInPod)
	}
	return c.maySet(env.DatabaseURL)
}

// keepSignIn leaves Coder's default GitHub sign-in on for the users who may have no other. On an
// empty database it would make the first visitor an owner.
func (c *converter) keepSignIn(hasUsers bool) {
	switch {
	case !hasUsers, c.sets(envDefaultGitHub), c.sets("CODER_OAUTH2_GITHUB_CLIENT_ID"):
	case c.maySet(envDefaultGitHub):
		c.notes.add("coder.envFrom", msgGitHubOff, envDefaultGitHub)
	default:
		c.Coder.Env = append(c.Coder.Env, env.Text(envDefaultGitHub, "true"))
	}
}
