package helm

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/xrd"
)

const (
	envPSK          = "CODER_PROVISIONER_DAEMON_PSK"
	envPprofAddress = "CODER_PPROF_ADDRESS"
	envPprofEnable  = "CODER_PPROF_ENABLE"

	// chartPprofAddress is what the server's chart sets. The function leaves Coder's default, which is loopback.
	chartPprofAddress = "0.0.0.0:6060"
)

// findEnv returns the entry of coder.env with a name. Of several, Kubernetes uses the last.
func (c *converter) findEnv(name string) (variable corev1.EnvVar, listed bool) {
	for _, variable := range slices.Backward(c.Coder.Env) {
		if variable.Name == name {
			return variable, true
		}
	}
	return corev1.EnvVar{}, false
}

// setsEnv reports whether the values are sure to give Coder a setting, in coder.env or as a flag in coder.commandArgs.
func (c *converter) setsEnv(name string) bool {
	_, hasFlag := env.Read(corev1.Container{Args: c.Coder.CommandArgs}, nil).Given(name)
	variable, _ := c.findEnv(name)
	return hasFlag || variable.Value != "" || variable.ValueFrom != nil
}

// hasEnvFrom reports whether the pod also gets variables from Secrets or ConfigMaps, which the import can't see.
func (c *converter) hasEnvFrom() bool { return len(c.Coder.EnvFrom) > 0 }

// maySetEnv is like setsEnv, but assumes that envFrom holds the variable.
func (c *converter) maySetEnv(name string) bool { return c.setsEnv(name) || c.hasEnvFrom() }

// prependEnv adds a variable where the chart has its own: before the user's, which outrank it.
func (c *converter) prependEnv(variable corev1.EnvVar) {
	c.Coder.Env = append([]corev1.EnvVar{variable}, c.Coder.Env...)
}

func (c *converter) removeEnv(name string) {
	c.Coder.Env = slices.DeleteFunc(c.Coder.Env, func(variable corev1.EnvVar) bool { return variable.Name == name })
}

// takeURL removes a variable and returns its URL, if a field of the spec would mean the same. If not, it leaves the
// variable and returns "".
func (c *converter) takeURL(name string) v1alpha1.URL {
	// envFrom outranks a field of the spec, but not a variable.
	if c.hasEnvFrom() {
		return ""
	}
	variable, _ := c.findEnv(name)
	if !fitsURLField(variable.Value) {
		return ""
	}
	c.removeEnv(name)
	return v1alpha1.URL(variable.Value)
}

// fitsURLField reports whether the function would take the value of a variable as a URL in a spec.
func fitsURLField(value string) bool {
	// Kubernetes expands $(NAME) and $$ in a variable, and nothing does in a field.
	expands := strings.Contains(value, "$(") || strings.Contains(value, "$$")
	if value == "" || expands {
		return false
	}
	if hasFluxVariable(value) {
		return true
	}
	// All fields for a URL have one schema.
	definition, err := xrd.Define(v1alpha1.KindControlPlane)
	if err != nil {
		return false
	}
	object := map[string]any{"spec": map[string]any{"accessURL": value}}
	faults, err := definition.Validate(context.Background(), object, nil)
	return err == nil && len(faults.Invalid) == 0
}

// takeSecretRef removes a variable, and returns the key of a Secret that it came from. It returns nil for any other.
func (c *converter) takeSecretRef(name string) *v1alpha1.SecretKeyRef {
	variable, _ := c.findEnv(name)
	c.removeEnv(name)
	use, ok := env.UseOf(variable)
	if !ok || use.ConfigMap {
		return nil
	}
	return &v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(use.Name), Key: use.Key}
}

// addPreSharedKey adds the variable by which the server's chart lets in provisioners that have no key of their own.
func (c *converter) addPreSharedKey() {
	if secret := c.ProvisionerDaemon.PSKSecretName; secret != "" {
		c.prependEnv(env.Secret(envPSK, secret, "psk"))
	}
}

// keepPprofAddress states the chart's address for pprof, if the values turn pprof on and name no other.
func (c *converter) keepPprofAddress() {
	if c.plain || c.chart == ChartProvisioner || c.setsEnv(envPprofAddress) {
		return
	}
	if c.setsEnv(envPprofEnable) {
		c.prependEnv(env.Text(envPprofAddress, chartPprofAddress))
		return
	}
	if c.hasEnvFrom() {
		c.notes.add("coder.envFrom", msgPprofLoopback, envPprofEnable, envPprofAddress, chartPprofAddress)
	}
}

// extraEnv returns the variables that no field of the spec has taken.
func (c *converter) extraEnv() []corev1.EnvVar {
	c.keepPprofAddress()
	return c.Coder.Env
}
