package helm

import (
	"cmp"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/names"
)

const envCoderURL = "CODER_URL"

func (c *converter) provisioner() []any {
	name := cmp.Or(c.NameOverride, ChartProvisioner)
	xr := &v1alpha1.CoderProvisioner{TypeMeta: kind(v1alpha1.KindProvisioner), ObjectMeta: meta(c.namespace, name)}
	c.notes.add("values", msgProvisionerNotAdopted, names.Provisioner(name))
	c.skip("coder.tls", c.Coder.TLS, "a provisioner serves nothing: use coder.volumes for any file that it needs")
	c.dropTags()
	xr.Spec.Key = c.takeKey(name)
	xr.Spec.CoderURL = c.takeCoderURL()
	xr.Spec.Workload = c.workload("provisionerd", "provisionerd", "start")
	if grace := c.ProvisionerDaemon.TerminationGracePeriodSeconds.Value; grace != nil {
		xr.Spec.TerminationGracePeriodSeconds = new(int64(*grace))
	}

	if sa := c.Coder.ServiceAccount; sa.DisableCreate {
		const why = "with disableCreate this chart grants nothing"
		c.skip(pathExtraRules, sa.ExtraRules, why)
		c.skip(pathNamespaces, sa.WorkspaceNamespaces, why)
		xr.Spec.RBAC = &v1alpha1.RBAC{WorkspacePerms: new(false)}
		return []any{xr}
	}
	xr.Spec.RBAC = c.ownRights()
	return append([]any{xr}, c.otherRights(name)...)
}

// takeKey returns the Secret with the provisioner's key, or one for the user to make.
func (c *converter) takeKey(name string) *v1alpha1.ProvisionerKey {
	daemon := c.ProvisionerDaemon
	use, given := env.UseOf(c.variable(env.ProvisionerKey))
	c.removeVariable(env.ProvisionerKey)
	c.removeVariable(envPSK)
	switch {
	case given && !use.ConfigMap:
		return &v1alpha1.ProvisionerKey{SecretName: v1alpha1.ObjectName(use.Name), SecretKey: use.Key}
	case daemon.KeySecretName != "" && daemon.KeySecretKey != "":
		return &v1alpha1.ProvisionerKey{SecretName: daemon.KeySecretName, SecretKey: daemon.KeySecretKey}
	}
	key := &v1alpha1.ProvisionerKey{SecretName: v1alpha1.ObjectName(name + "-key"), SecretKey: "key"}
	c.notes.add("provisionerDaemon.keySecretName", msgNoKey, name, key.SecretKey, key.SecretName)
	return key
}

// dropTags removes what would stop the pods at their start: Coder refuses tags together with a key.
func (c *converter) dropTags() {
	if len(c.ProvisionerDaemon.Tags) > 0 {
		c.notes.add("provisionerDaemon.tags", msgTags)
	}
	for _, name := range []string{"CODER_PROVISIONERD_TAGS", "CODER_TAG"} {
		if c.variable(name).Name != "" {
			c.notes.add("coder.env."+name, msgTags)
			c.removeVariable(name)
		}
	}
}

// takeCoderURL always returns one, since the spec demands it.
func (c *converter) takeCoderURL() v1alpha1.URL {
	url := c.takeURL(envCoderURL)
	if url == "" && c.sets(envCoderURL) {
		c.notes.add("coder.env", msgURLStaysVariable, envCoderURL)
	}
	return cmp.Or(url, v1alpha1.URL(c.clusterURL()))
}
