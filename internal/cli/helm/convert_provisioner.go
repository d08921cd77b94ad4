package helm

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/names"
)

const envCoderURL = "CODER_URL"

// provisioner returns the composite for a release of the chart coder-provisioner, and then the objects for its rights.
// It has no data, and adopts nothing.
func (c *converter) provisioner() []metav1.Object {
	name := cmp.Or(c.NameOverride, ChartProvisioner)
	c.notes.add("values", msgProvisionerNotAdopted, names.Provisioner(name))
	c.noteDropped("coder.tls", c.Coder.TLS, whyProvisionerHasNoTLS)
	c.dropTags()

	xr := &v1alpha1.CoderProvisioner{
		TypeMeta:   typeMeta(v1alpha1.KindProvisioner),
		ObjectMeta: objectMeta(c.namespace, name),
	}
	xr.Spec.Key = c.takeProvisionerKey(name)
	xr.Spec.CoderURL = c.takeCoderURL()
	xr.Spec.Workload = c.workload("provisionerd")

	// Unlike the server's chart, this one grants nothing to a ServiceAccount that it didn't make.
	if account := c.Coder.ServiceAccount; account.DisableCreate {
		c.noteDropped(pathExtraRules, account.ExtraRules, whyDisableCreate)
		c.noteDropped(pathNamespaces, account.WorkspaceNamespaces, whyDisableCreate)
		xr.Spec.RBAC = &v1alpha1.RBAC{WorkspacePerms: new(false)}
		return []metav1.Object{xr}
	}
	xr.Spec.RBAC = c.rbac()
	return append([]metav1.Object{xr}, c.rbacObjects(name)...)
}

// takeProvisionerKey returns the Secret with the key of the provisioner of that name, or one for the user to make.
func (c *converter) takeProvisionerKey(name string) *v1alpha1.ProvisionerKey {
	// Our provisioners always use a key, and never the pre-shared one.
	c.removeEnv(envPSK)

	// The chart lists the user's variables after its own, so one in coder.env wins.
	if ref := c.takeSecretRef(env.ProvisionerKey); ref != nil {
		return &v1alpha1.ProvisionerKey{SecretName: ref.Name, SecretKey: ref.Key}
	}
	if daemon := c.ProvisionerDaemon; daemon.KeySecretName != "" && daemon.KeySecretKey != "" {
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
		if _, listed := c.findEnv(name); listed {
			c.notes.add("coder.env."+name, msgTags)
			c.removeEnv(name)
		}
	}
}

// takeCoderURL returns where the provisioner finds Coder. The spec demands a URL, so if the variable can't be moved, it
// returns the chart's default.
func (c *converter) takeCoderURL() v1alpha1.URL {
	if url := c.takeURL(envCoderURL); url != "" {
		return url
	}
	if c.setsEnv(envCoderURL) {
		c.notes.add("coder.env", msgURLStaysVariable, envCoderURL)
	}
	return v1alpha1.URL(c.clusterURL())
}
